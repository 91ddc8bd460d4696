"""Sweeps, explorations, findings and relations, through the one fork server that all tests share."""

import json
import shlex
from pathlib import Path

import pytest

from lab.agents.openhands.target import DEFAULT_RELEASE
from lab.errors import Blocked, InputError
from lab.explore import exploration, relations
from lab.explore.findings import Investigator, group
from lab.explore.sweep import Sweep
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts
from tests.support import faultlab, parse

pytestmark = [pytest.mark.server, pytest.mark.slow]

NOISY = """
conversations:
  main:
    confirm: always
    secrets: {TOKEN: tok-5c1e9a7740b2d36f}
    replies:
      - text: Hello.
      - calls: [{effect: deploy}, {effect: other}]
steps:
  - connect: ui
  - send: Hello
  - settle
  - history
  - send: Ship it
  - settle
  - pause
  - send: Do not run that
  - settle
  - queue: Later
"""
APPROVED_BY_MESSAGE = "EFFECT-CONSENT-001/approved-by-message/asked=yes"


def scenario(name):
    return select([name], contracts())[0]


def test_a_sweep_lands_each_fault_at_each_point_where_it_applies(runner):
    sweep = Sweep(runner, scenario("delivery/one-turn"), DEFAULT_RELEASE)
    sweep.play(["restart", "write", "reconnect"], ["effect/*/after", "store/main/user_message"])
    assert {(cell.point, cell.fault) for cell in sweep.cells} == {
        ("effect/deploy/after", "restart"),
        ("store/main/user_message", "restart"),
        ("store/main/user_message", "write"),
    }
    assert {cell.verdict for cell in sweep.cells} <= {"pass", "known"}
    for cell in sweep.cells:
        journal = runner.options.store.find(cell.run).journal.read_text()
        assert journal.index('"fault_injected"') < journal.index("Carry on")


def test_a_pair_has_its_second_fault_after_the_first(runner):
    sweep = Sweep(runner, scenario("delivery/one-turn"), DEFAULT_RELEASE, seed=3)
    sweep.play(["restart"], ["effect/deploy/after"], pairs=1)
    [pair] = sweep.pairs
    assert {pair.first.verdict, pair.second.verdict} <= {"pass", "known"}
    journals = [runner.options.store.find(cell.run).journal.read_text() for cell in (pair.first, pair.second)]
    assert [journal.count('"fault_injected"') for journal in journals] == [1, 2]


def test_a_sweep_of_nothing_is_refused(runner):
    sweep = Sweep(runner, scenario("delivery/one-turn"), DEFAULT_RELEASE)
    with pytest.raises(InputError, match=r"matches no point.*provider/main/1"):
        sweep.play(["restart"], ["frame"])
    with pytest.raises(Blocked, match="none of the chosen faults applies"):
        sweep.play(["write"], ["effect"])


def test_an_exploration_says_what_it_reached_and_what_it_did_not(runner):
    before = len(runner.results)
    exploration.explore(runner, DEFAULT_RELEASE, 1, runs=6, minutes=None)
    results = runner.results[before:]
    assert [run.reasons for run in results] == [[]] * 6
    assert not any(run.fails(strict=False) for run in results)
    assert "send" in exploration.reached(results).pairs["idle"]
    first = [run for run in results if run.scenario == "explore/1/1"]
    assert "the exploration never reached a restart" in exploration.reached(first).shortfall


def test_a_finding_is_reproduced_shrunk_and_briefed(runner, play):
    run = play(NOISY).result
    [finding] = [each for each in group([run]) if each.signature == APPROVED_BY_MESSAGE]
    Investigator(runner, attempts=1, seed=5).investigate(finding, run, reproduce=True)
    assert (finding.reproduction.shown, finding.reproduction.cause, finding.shrunk) == (1, "target", True)
    smallest = parse(Path(finding.schedule).read_text())
    assert [step.verb for step in smallest.steps] == ["send", "settle", "send"]
    assert [len(reply.calls) for reply in smallest.conversations["main"].replies] == [1]
    brief = json.loads(Path(finding.brief).with_suffix(".json").read_text())
    assert (brief["seed"], brief["packages"]["server"]["openhands-sdk"]) == (5, DEFAULT_RELEASE)
    assert any(each["evidence"] and "EFFECT" in each["text"] for each in brief["story"])
    assert brief["verify"] in Path(finding.brief).read_text()
    assert faultlab(*shlex.split(brief["reproduce"])[1:], "--store", runner.options.store.path).returncode == 1


def test_every_relation_applies_and_holds(runner):
    found = relations.compare(
        runner, scenario(relations.SCENARIO), relations.RELATIONS, DEFAULT_RELEASE, controls=False
    )
    assert {each.relation: each.verdict for each in found} == dict.fromkeys(relations.RELATIONS, "pass")


def test_a_relation_fails_where_the_outcome_does_change(runner):
    """A restart drops a policy that was set through its route."""
    text = "conversations: {main: {replies: [calls: [effect: deploy]]}}\nsteps: [confirm: always, settle, send: Go]"
    changed = type(scenario(relations.SCENARIO))("policy", text, parse(text))
    [found] = relations.compare(runner, changed, ["idle-restart"], DEFAULT_RELEASE, controls=False)
    assert found.verdict == "fail"
    assert "was missing, and is observation" in found.detail
