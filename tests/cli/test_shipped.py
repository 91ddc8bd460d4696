"""The shipped scenarios, run once as a user runs them, and the commands that read what they stored.

Those that wait for a timer or install another release, and the portable suite, are left to `make scenarios`.
"""

import io
import os
from xml.etree import ElementTree

import msgspec
import pytest
from rich.console import Console

from lab.agents.openhands.tampering import FRAME_TAMPERS
from lab.agents.planting import controls
from lab.history.store import RunFolder, Store
from lab.report.summary import print_outcome
from lab.runner.judging import load
from lab.schedule.catalog import SHIPPED, shipped
from lab.verdicts.contracts import contracts
from lab.verdicts.exceptions import known_defects
from lab.verdicts.outcome import Outcome, outcome_of
from lab.verdicts.signatures import covers
from tests.support import faultlab, faultlab_json
from tests.verdicts.prefixes import new_in_prefixes

pytestmark = [pytest.mark.server, pytest.mark.slow]

LONG = (
    "settings/eviction",
    "settings/idle-time",
    "subagents/stopped-while-thinking",
    "cleanup/failed-create",
    "lease/clock-",
    "lease/renewal",
    "lease/deposed-renewal",
    "replay/legacy-clock-back",
    "upgrade/",
    "clients/python-older",
    "portable/",
)
EVERY = bool(os.environ.get("EVERY_SCENARIO"))
PLAYED = [name for name in shipped() if EVERY or not name.startswith(LONG)]
CUT = ["crash/approved-action", "crash/after-observation", "cleanup/failed-fork", "condense/long-run"]
CUT += ["confirm/reject-while-running", "delivery/acp-agent", "delivery/finish-tool", "delivery/vision"]
ALSO_SHOWN = {
    "cleanup/failed-create": {"D28"},  # whether its traceback stalls the server depends on the machine
    "hooks/every-moment": {"D30"},
    "plugins/every-source": {"D30"},
    "plugins/loaded-later": {"D30"},
    "plugins/own-agent": {"D30"},
    "delivery/acp-agent": {"D30"},
    "cleanup/failed-fork": {"D28"},
    "goals/judge-fails": {"D28"},
    "parallel/crash": {"D15"},
    "crash/edit-not-written": {"D24"},
    "portable/kill-then-approve": {"D2", "D16"},
    "portable/kill-then-send": {"D2", "D12", "D16"},
    "portable/kill-while-asking": {"D16"},
    "portable/token-limit": {"D21"},
    "replay/concurrent-senders": {"D26"},  # now and then
}
ADVISORIES = {"condense/token-limit": "summarised-unseen", "mcp/restarted": "stays-dead"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("shipped") / "a störe"


@pytest.fixture(scope="module")
def outcome(store):
    code, document = faultlab_json("run", *PLAYED, "--store", store, "--junit", store.parent / "junit.xml")
    assert code == document["exit_code"]
    return document


@pytest.fixture(scope="module")
def runs(outcome):
    return {run["scenario"]: run for run in outcome["runs"]}


def test_the_suite_fails_only_by_known_defects(outcome, store):
    assert (outcome["format"], outcome["verdict"], outcome["exit_code"], outcome["stale_exceptions"]) == (
        1,
        "fail",
        0,
        [],
    )
    assert ElementTree.parse(store.parent / "junit.xml").getroot().get("failures") == "0"


@pytest.mark.parametrize("name", PLAYED)
def test_a_scenario_shows_its_known_defect_or_passes(runs, name):
    run = runs[name]
    violations = [each for contract in run["contracts"] for each in contract["violations"]]
    own = [each for each in known_defects(SHIPPED, "1.58.2") if each.scenario == name]
    assert run["blocked"] == []
    for listed in (one for each in own for one in each.signatures):
        assert any(covers(listed, each["signature"]) for each in violations), listed
    advisories = {each["code"] for each in violations if each["advisory"]}
    assert name not in ADVISORIES or ADVISORIES[name] in advisories
    assert all(each["known"] for each in violations if not each["advisory"])
    shown = {each["exception"] for each in violations if not each["advisory"]}
    assert own or shown <= ALSO_SHOWN.get(name, set())


@pytest.mark.parametrize(
    "contract", [each for each in contracts().values() if not each.of_protocol], ids=lambda each: each.id
)
def test_a_contract_passes_in_the_scenario_that_its_manifest_names(runs, contract):
    assert {each["id"]: each["verdict"] for each in runs[contract.scenario]["contracts"]}[contract.id] == "pass"


@pytest.mark.parametrize("name", FRAME_TAMPERS)
def test_a_tampered_frame_is_caught_with_its_own_code(play, name):
    contract, control = controls()[name]
    played = play(control.scenario, control=name)
    assert {each.split("/")[1] for each in played.signatures if each.startswith(contract.id)} == {control.code}
    assert played.blocked == ""


def test_the_approved_action_breaks_two_contracts(runs):
    failed = {
        each["id"]: each["known"] for each in runs["crash/approved-action"]["contracts"] if each["verdict"] == "fail"
    }
    assert failed == {"EFFECT-ONCE-001": True, "ACTION-RESULT-001": True}


def test_in_the_disruption_socket_rest_and_disk_agree_across_the_crash(runs, store):
    history = load(Store(store).find(runs["replay/disruption"]["id"]))[1]
    cut, resumed, _ = [socket for socket in history.sockets if not socket.own]
    got = [frame.event_id for each in (cut, resumed) for frame in history.frames_of(each) if frame.kind == "durable"]
    assert [request.fault for request in history.requests][:2] == ["abort", None]
    assert "of a frame's" in next(fault.detail for fault in history.faults if fault.kind == "cut")
    assert resumed.after > 0
    assert [read.ids for read in history.reads] == [got] * 5


def test_check_gives_the_same_result_with_no_server_installed(runs, store, tmp_path):
    run, env = runs["crash/approved-action"], {**os.environ, "FAULTLAB_CACHE": str(tmp_path / "empty")}
    for word in (run["id"], run["dir"]):
        code, document = faultlab_json("check", word, "--store", store, env=env)
        assert (code, document["runs"]) == (0, [run])
    assert faultlab("check", run["dir"], "--strict").returncode == 1
    assert not (tmp_path / "empty").exists()


def test_the_whole_suite_is_told_in_the_guarantees_and_one_line(outcome):
    out = Console(file=io.StringIO(), soft_wrap=True)
    print_outcome(out, msgspec.convert(outcome, Outcome), strict=False, verbose=False)
    *guarantees, line = out.file.getvalue().splitlines()
    assert len(guarantees) == 12 and not any(each.startswith("not tested") for each in guarantees)
    assert line.startswith(f"{len(PLAYED)} runs: ") and " known defects" in line


def test_a_failure_is_told_as_a_story_with_its_command(runs):
    lines = faultlab("check", runs["crash/approved-action"]["dir"], "--verbose").stdout.splitlines()
    story = [line.split(maxsplit=3)[3] for line in lines[lines.index("  What happened:") + 1 :][:7]]
    assert story[1:6] == [
        "approve",
        "EFFECT deploy happens",
        "kill server",
        "send 'What happened?'",
        "EFFECT deploy happens again",
    ]
    assert "  Reproduce: faultlab run crash/approved-action" in lines


def test_a_missing_baseline_blocks_and_the_command_that_reproduces_it_names_that_baseline(tmp_path):
    done = faultlab("run", "surface/openapi", "--baseline", "9.9.9", "--store", tmp_path)
    assert done.returncode == 3
    assert "  Reproduce: faultlab run surface/openapi --baseline 9.9.9" in done.stdout.splitlines()


def test_a_journal_that_stops_short_is_blocked_unless_it_shows_a_violation(runs, tmp_path):
    run = runs["crash/approved-action"]
    lines = RunFolder(tmp_path / run["dir"]).journal.read_text().splitlines(keepends=True)
    second_effect = [n for n, line in enumerate(lines, 1) if '"effect_happened"' in line][1]
    for kept, verdict in ((second_effect - 1, "blocked"), (second_effect, "fail")):
        (tmp_path / "journal.jsonl").write_text("".join(lines[:kept]) + lines[kept][:20])
        [judged] = faultlab_json("check", tmp_path)[1]["runs"]
        assert judged["verdict"] == verdict
        assert "did not end" in judged["blocked"][0]


@pytest.mark.parametrize("name", PLAYED if EVERY else CUT)
def test_no_prefix_of_a_journal_shows_a_new_violation(runs, store, name):
    assert new_in_prefixes(Store(store).find(runs[name]["id"])) == {}


def test_an_edit_that_is_made_twice_and_a_secret_on_the_older_socket_fail_as_known(runs):
    for name, contract in ("crash/edit-not-written", "EFFECT-ONCE-001"), ("secrets/streamed", "SECRET-BOUNDARY-001"):
        [judged] = [each for each in runs[name]["contracts"] if each["id"] == contract]
        assert (judged["verdict"], judged["known"]) == ("fail", True)


def test_the_portable_suite_shows_that_a_tool_can_act_twice(play):
    for name, state in (("portable/one-effect", "not-tested"), ("portable/kill-then-approve", "broken")):
        outcome = outcome_of([play(name).result], strict=False)
        acts_once = outcome.guarantees[0]
        assert (outcome.exit_code, acts_once.state, acts_once.known) == (0, state, state == "broken")


def test_show_and_sql_read_the_store(runs, store):
    assert "parked at effect/deploy/after" in faultlab("show", runs["crash/approved-action"]["dir"]).stdout
    assert faultlab_json("show", "latest", "--store", store)[1]["run"]["id"] == max(run["id"] for run in runs.values())
    query = "SELECT count(*) AS n FROM effects JOIN runs USING (run) WHERE scenario = 'crash/approved-action'"
    assert faultlab_json("sql", query, "--store", store) == (0, [{"n": 2}])
    assert "\\x1b[2J [red]" in faultlab("sql", "SELECT chr(27) || '[2J [red]'", "--store", store).stdout
    assert faultlab("sql", "FROM efects", "--store", store).returncode == 2
