"""What becomes of a mutant, by the runs in its ledger and on the real server."""

import msgspec
import pytest

from lab.explore.against import evidence
from lab.hosts.processes.tracing import Edit
from lab.mutation.differing import UNCHANGED
from lab.mutation.ledger import Ledger, Seen, Trial, key_of
from lab.mutation.mutants import Mutant, mutants_of
from lab.mutation.ranking import Ranking
from lab.mutation.trials import Trials
from lab.runner.judging import rules_digest
from lab.schedule.catalog import select, shipped
from lab.verdicts.contracts import contracts
from tests.support import faultlab_json

FIRST, SECOND = SCENARIOS = select(["delivery/one-turn", "replay/from-start"], contracts())
EDIT = Edit(file="a.py", function="f", function_line=1, start=0, end=1, text="pass")
MUTANT = Mutant(id="m", kind="dropped-call", line=2, last_line=3, before="g()", edit=EDIT)
TWICE = Seen(contract="EFFECT-ONCE-001", code="duplicated", message="It happened twice.")
LOST = Seen(contract="LOG-DURABLE-001", code="acknowledged-lost", message="It was lost.")


def trial(scenario, *seen, mutant="m", **fields):
    usual = {"rules": rules_digest(), "run": "r", "seconds": 1, "started": True, "blocked": None}
    return Trial(mutant=mutant, scenario=key_of(scenario), seen=list(seen), **(usual | fields))


def standing(folder, *trials, lines=("a.py:3",), usual=()):
    ledger = Ledger(folder / "ledger")
    for each in (*(trial(scenario, *usual, mutant="", lines=list(lines)) for scenario in SCENARIOS), *trials):
        ledger.add(each)
    with (folder / "ledger").open("a") as file:
        file.write('\n{"mutant": "m", "scen')  # a kill tore the last line
    return Trials(Ledger(folder / "ledger"), SCENARIOS, "", root=folder, most=None, minutes=None).standing(MUTANT)


@pytest.mark.parametrize(
    ("trials", "fate"),
    [
        ([], "not-played"),
        ([trial(FIRST)], "not-played"),
        ([trial(FIRST), trial(SECOND, blocked="nothing reached 'x'")], "survived"),
        ([trial(FIRST), trial(SECOND, TWICE)], "not-played"),
        ([trial(FIRST), trial(SECOND, TWICE), trial(SECOND, LOST)], "survived"),
        ([trial(SECOND, TWICE), trial(SECOND, LOST, TWICE)], "caught"),
        ([trial(SECOND, TWICE, rules="older")] * 2, "not-played"),
        ([trial(FIRST, started=False)], "not-started"),
    ],
)
def test_a_catch_needs_the_same_violation_twice_under_todays_rules(tmp_path, trials, fate):
    assert standing(tmp_path, *trials).fate == fate


def test_what_shows_without_the_mutant_catches_nothing(tmp_path):
    assert standing(tmp_path, *[trial(FIRST, TWICE), trial(SECOND, TWICE)] * 2, usual=[TWICE]).fate == "survived"


def test_a_line_that_no_scenario_runs_is_not_reached(tmp_path):
    assert standing(tmp_path, lines=["a.py:1", "b.py:2"]).fate == "not-reached"


@pytest.mark.slow
def test_the_command_catches_a_mutant_keeps_to_its_budget_and_goes_on(runner, tmp_path):
    code = runner.supplies.code("1.58.2")
    listed = mutants_of(code, ["agent_server/session_socket.py"], 0)
    wanted = {
        "subscriber.go_live(through_seq if replayed else None)": "caught",
        "closed_waiter.cancel()": "survived",
        "await _safe_close_websocket(websocket, code=1011, reason='subscribe_failed')": "not-reached",
    }
    only = [each.id for each in listed if each.kind == "dropped-call" and each.before in wanted]
    # The observer leaves before the last turn, so the end of its socket's handler always runs.
    schedule = tmp_path / "leaves.yaml"
    steps = ["disconnect: ui", "send: Goodbye", "settle"]
    schedule.write_text(shipped()["replay/from-start"].read_text() + "".join(f"  - {step}\n" for step in steps))
    argv = ("mutate", schedule, "--only", ",".join(only), "--store", tmp_path)
    status, document = faultlab_json(*argv, "--minutes", "0.00001")
    assert (status, document["counts"], document["rate"]) == (3, {"not-played": 3}, None)
    status, document = faultlab_json(*argv)
    assert (status, {each["before"]: each["fate"] for each in document["mutants"]}) == (0, wanted)
    [catch] = [each for each in document["mutants"] if each["fate"] == "caught"]
    assert (catch["contract"], catch["code"]) == ("WS-REPLAY-001", "missing") and "never got" in catch["observation"]
    runs = sorted(tmp_path.glob("mutation/runs/*"))
    [survivor] = [each["id"] for each in document["mutants"] if each["fate"] == "survived"]
    (tmp_path / "harmless.yaml").write_text(f"{survivor}: The task ends when the writer is closed.")
    document = faultlab_json(*argv, "--harmless", tmp_path / "harmless.yaml")[1]
    assert (document["rate"], document["rate_without_harmless"]) == (1 / 3, 1 / 2)
    assert sorted(tmp_path.glob("mutation/runs/*")) == runs


def test_a_scenario_that_runs_a_rare_line_with_the_mutants_words_comes_first(tmp_path):
    (tmp_path / "b.py").write_text("check_guard()\nsomething_else()\n")
    mutant = msgspec.structs.replace(MUTANT, before="set_guard()")
    for likely, other in (SCENARIOS, SCENARIOS[::-1]):
        surveyed = [
            (likely, trial(likely, lines=["a.py:2", "b.py:1"])),
            (other, trial(other, lines=["a.py:2", "b.py:2"])),
        ]
        assert Ranking(surveyed, tmp_path).order(mutant) == [likely, other]


@pytest.mark.parametrize(("mutated", "fate"), [("other", "caught"), ("usual", "survived"), ("racy", "survived")])
def test_under_against_a_steady_difference_catches_and_noise_does_not(tmp_path, monkeypatch, mutated, fate):
    monkeypatch.setattr(evidence, "view_of", lambda run: {("answers", "steps"): [run.split()[0]]})
    ledger = Ledger(tmp_path / "ledger")
    ledger.add(trial(FIRST, mutant="", lines=["a.py:3"], run="usual"))
    for number in range(evidence.RUNS):
        said = ("other", "usual")[number % 2] if mutated == "racy" else mutated
        ledger.add(trial(FIRST, run=f"{said} {number} with"))
        ledger.add(trial(FIRST, mutant=UNCHANGED, run=f"usual {number} without"))
    found = Trials(ledger, [FIRST], "", root=tmp_path, most=None, minutes=None, against=True).standing(MUTANT)
    assert (found.fate, found.contract, bool(found.difference)) == (fate, None, fate == "caught")
