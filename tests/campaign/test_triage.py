from typing import get_args

import pytest

from lab.campaign.corpus import Reproducer
from lab.campaign.plan import read_plan, shipped_campaigns
from lab.campaign.roster import Item, roster
from lab.campaign.triage import triage
from lab.errors import InputError
from lab.explore.coverage import OPERATIONS
from lab.history.kinds import EffectVia
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts
from lab.verdicts.findings import Reproduction
from tests.support import ROOT, result

DOUBLED, STALLED = "EFFECT-ONCE-001/duplicated/after=x", "ISOLATION-001/call-stalled/by=x"
PASSED = ("EFFECT-ONCE-001", "ISOLATION-001")


def corpus(cause="target"):
    tried = Reproduction(3, 3, 0, cause, "Because.", [])
    return {DOUBLED: Reproducer(signature=DOUBLED, message="", text="repro", run="r", reproduction=tried)}


def campaigns(*each, cause="target"):
    """Each is a list of a schedule's text, its target and its run."""
    earlier, found = [], []
    for number, runs in enumerate(each):
        played = [
            (Item(id="1", kind="scenario", name="s", target=target, text=text), run) for text, target, run in runs
        ]
        found.append(triage(str(number), played, earlier, corpus(cause)))
        earlier += found[-1]
    return found


def bad(target="1.0", *signatures, **fields):
    return "repro", target, result(*(signatures or [DOUBLED]), target=target, **fields)


def good(target="2.0", text="repro", **fields):
    return text, target, result(**{"passed": PASSED, "target": target, "id": "2"} | fields)


def test_a_finding_is_new_then_open_then_fixed_then_regressed():
    found = campaigns([bad()], [bad("1.1")], [good()], [good()], [bad("3.0")])
    assert [[(each.state, each.last_target) for each in one] for one in found] == [
        [("new", "1.0")],
        [("open", "1.1")],
        [("fixed", "1.1")],
        [],
        [("regressed", "3.0")],
    ]
    assert (found[4][0].first_target, found[4][0].next_step) == ("1.0", "repair")
    assert any(each.endswith("fixed in 2.0") for each in found[4][0].similar)
    assert "F4, fixed in 1.12.0" in found[0][0].similar


@pytest.mark.parametrize(
    "later",
    [
        good(text="another"),
        good(blocked=["starved"]),
        good(passed=()),
        ("repro", "2.0", None),
        bad("2.0", "EFFECT-ONCE-001/duplicated/after=y"),
    ],
)
def test_it_is_not_fixed_unless_its_reproducer_ran_and_could_have_shown_it(later):
    assert [each.state for each in campaigns([bad()], [later])[1] if each.signature == DOUBLED] == ["unchecked"]


def test_it_is_flaky_if_some_runs_of_one_schedule_lack_it():
    [flaky] = campaigns([bad()], [bad(), good("1.0"), good("1.0", text="another", id="3")])[1]
    assert (flaky.state, flaky.shown, flaky.attempts) == ("flaky", 1, 2)


def test_harm_ranks_first_and_each_gets_its_step():
    [found] = campaigns([bad("1.0", STALLED, DOUBLED)], cause="harness")
    assert [(each.signature, each.next_step) for each in found] == [(DOUBLED, "harness"), (STALLED, "reproduce")]


@pytest.mark.parametrize("name", ["pull-request", "nightly"])
def test_a_shipped_campaign_has_its_reproducers_first_and_each_control_a_twin(name):
    items = list(roster(read_plan(shipped_campaigns()[name]), ROOT, ["1.58.2"], [("corpus/x", "steps: [run]")]))
    assert items[0].name == "corpus/x" and len({each.id for each in items}) == len(items)
    assert set() < {each.name for each in items if each.control} <= {each.name for each in items if not each.control}
    assert read_plan(shipped_campaigns()["weekly"]).repeat == 5


def test_the_pull_request_roster_has_every_operation_and_kind_of_effect():
    names = read_plan(shipped_campaigns()["pull-request"]).scenarios
    schedules = [each.schedule for each in select(names, contracts())]
    verbs = {step.verb for each in schedules for step in each.all_steps()}
    spelled = {"reconnect": "connect", "restart": "kill", "takeover": "freeze"}
    assert verbs >= {spelled.get(op, op) for op in OPERATIONS}
    uses = [use for each in schedules for spec in each.conversations.values() for use in spec.uses if use.effect]
    assert {use.via or "terminal" for use in uses} == set(get_args(EffectVia))
    assert any(use.fails for use in uses)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("scenario: all", ":1: .*did you mean 'scenarios'"),
        ("about: x", "needs 'scenarios'"),
        ("controls: all\nbudget: 5", ":2: bad duration"),
        ("format: 2", "newer"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, said):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=said):
        read_plan(tmp_path / "c.yaml")
