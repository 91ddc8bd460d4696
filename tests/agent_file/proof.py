"""`make app-proofs`: the example apps through the whole suite, with their bugs and without."""

import contextlib
import os
import subprocess
import sys

import pytest

from lab.verdicts.guarantees import GUARANTEES
from tests.agent_file.apps import FILES, SOUND, alarms, broken, copy_of, play, states
from tests.agent_file.bugs import BUGS

SIX = [name for name in SOUND if not name.startswith("refund")]
CLOSES_OPEN_CALLS = """
@before_model
def close_open_calls(state, runtime):
    answered = {m.tool_call_id for m in state["messages"] if m.type == "tool"}
    messages = []
    for m in state["messages"]:
        calls = [call for call in getattr(m, "tool_calls", ()) if call["id"] not in answered]
        messages += [m, *(ToolMessage("The outcome is unknown.", tool_call_id=call["id"]) for call in calls)]
    return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *messages]}


@asynccontextmanager"""
IMPORTS = """from langchain.agents.middleware import before_model
from langchain.messages import RemoveMessage, ToolMessage
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from pydantic"""


def keyed(key):
    return "refund_server.yaml", "REFUND_KEY: none", f"REFUND_KEY: {key}"


@pytest.mark.parametrize(
    ("key", "state"), [("none", "broken"), ("random", "broken"), ("call", "held"), ("order", "held")]
)
def test_the_refund_server_pays_twice_unless_its_key_is_steady(key, state, tmp_path):
    with copy_of("refund_server", tmp_path, keyed(key)) as described:
        code, outcome = play(described)
    assert (code, states(outcome)["acts-once"], states(outcome)["goes-on"]) == (1, state, "broken")


def test_once_it_can_go_on_a_key_from_the_calls_id_pays_twice(tmp_path):
    edits = [
        ("\n@asynccontextmanager", CLOSES_OPEN_CALLS),
        ("from pydantic", IMPORTS),
        ("middleware=[", "middleware=[close_open_calls, "),
    ]
    with copy_of(
        "refund_server", tmp_path, keyed("call"), *(("refund_server.py", *each) for each in edits)
    ) as described:
        outcome = play(described)[1]
    assert (states(outcome)["acts-once"], states(outcome)["goes-on"]) == ("broken", "held")


def test_the_refund_script_pays_twice_and_hides_it(tmp_path):
    with copy_of("refund_script", tmp_path) as described:
        assert broken(play(described)[1]) >= {"acts-once", "tells-model"}


@pytest.mark.parametrize(
    ("dropped", "wanted"), [("", None), ("TEXT_MESSAGE_END", "left-open"), ("RUN_FINISHED", "no-ending")]
)
def test_the_rules_of_ag_ui_on_a_real_server(dropped, wanted, tmp_path):
    dispatch = "    return await AGUIAdapter.dispatch_request(request, agent=agent)\n"
    kept = f"(each async for each in answer.body_iterator if {dropped!r} not in each or 'interrupts' in each)"
    filtered = dispatch.replace("return", "answer =") + f"    answer.body_iterator = {kept}\n    return answer\n"
    with copy_of("returns", tmp_path, *[("app.py", dispatch, filtered)] * bool(dropped)) as described:
        code, outcome = play(described, "portable/long-answer", *["portable/approve-then-send"] * (not dropped))
    found = [each["code"] for run in outcome["runs"] for judged in run["contracts"] for each in judged["violations"]]
    assert (code, found) == ((1, [wanted]) if wanted else (0, []))


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_app_conforms_and_gets_no_alarm(name, tmp_path):
    assert len(FILES[name].read_text().splitlines()) <= 20
    with copy_of(name, tmp_path) as described:
        code, checked = play(described, command="conform")
        assert code == 0, [each for each in checked["checks"] if each["verdict"] == "fail"]
        code, outcome = play(described)
    assert (code, alarms(outcome)) == (0, [])
    assert list(states(outcome).values()).count("held") >= 9


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_breaks_its_guarantee(name, tmp_path):
    bug = BUGS[name]
    with copy_of(bug.app, tmp_path, (bug.file, bug.old, bug.new)) as described:
        code, outcome = play(described, f"portable/{bug.scenario}")
    codes = {each["code"] for run in outcome["runs"] for judged in run["contracts"] for each in judged["violations"]}
    assert (code, bug.code in codes, bug.guarantee in broken(outcome)) == (1, True, True), alarms(outcome)


def test_each_guarantee_has_a_planted_bug():
    assert {bug.guarantee for bug in BUGS.values()} == set(GUARANTEES)


@contextlib.contextmanager
def busy_machine():
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for each in spinners:
            each.kill()
            each.wait()


@pytest.mark.parametrize("machine", [contextlib.nullcontext, busy_machine], ids=["quiet", "busy"])
def test_the_six_get_no_alarm_in_500_runs(machine, tmp_path):
    runs, found = 0, []
    for name in SIX:
        with copy_of(name, tmp_path) as described, machine():
            outcome = play(described, "--repeat", 3)[1]
        runs, found = runs + len(outcome["runs"]), found + alarms(outcome)
    print(f"{runs} runs")
    assert (found, runs >= 500) == ([], True)
