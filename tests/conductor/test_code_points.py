"""Threads of the real server, parked at its functions; and coverage of them."""

import msgspec
import pytest

from lab.agents.code import Code
from lab.errors import InputError
from lab.explore.code_coverage import changed_functions
from tests.support import faultlab_json, parse, write_files


@pytest.mark.parametrize(
    ("when", "said"),
    [
        ("at: code/A.b", "write code/FUNCTION/enter#N"),
        ("at: 'code/A.b/enter#0'", "counting from 1"),
        ("at: code/A.b(x y)/exit", "bad point"),
        ("at: code/A.b/exit, from: later", "which no step releases"),
        ("at: provider/main/1, from: here", "'from' goes with a code/ point"),
    ],
)
def test_a_mistaken_point_is_refused(when, said):
    with pytest.raises(InputError, match=said):
        parse(f"when: [{{{when}, hold: here}}]\nsteps: [release: here]")


def test_an_unknown_function_blocks_the_run_with_the_nearest_names(play):
    played = play("when: [{at: code/EventService.send_mesage/enter, hold: h}]\nsteps: [send: Hi]")
    assert played.result.verdict == "blocked"
    assert "the nearest are EventService.send_message" in played.blocked


def test_a_crash_lands_before_or_after_a_function(play):
    """Calls count from the first step, and only those with a message."""

    def stored(edge):
        point = f"code/EventLog.append(MessageEvent)/{edge}#2"
        played = play(f"when: [{{at: '{point}', do: [kill]}}]\nsteps: [queue: One, queue: Two]")
        return [event.text for event in played.passed().log("main") if event.kind == "user_message"]

    assert (stored("enter"), stored("exit")) == (["One"], ["One", "Two"])


def test_an_event_loop_that_the_lab_holds_is_no_stall_of_the_servers(play):
    history = play("""
when: [{at: code/EventService.send_message/enter, hold: held}]
steps:
  - {queue: One, background: calls}
  - reach: held
  - {history: , background: read}
  - expect: {pending: read}
  - release: held
  - join: read
  - join: calls
""").passed()
    assert any(wait.what == "answer" and wait.seconds > 1.2 for wait in history.waits)


def test_a_function_that_raises_has_an_exit_too(play):
    played = play("""
conversations: {main: {replies: [{text: Done., hold: thinking}]}}
when: [{at: code/EventService.run/exit, from: second, hold: refused}]
steps: [send: Go, reach: thinking, release: second, release: refused, run, reach: refused, release: thinking]
""")
    assert [call.status for call in played.passed().calls_of("main", "run")] == [409]


def test_only_a_change_of_meaning_makes_a_function_changed(target, tmp_path):
    def code(name, text):
        write_files(tmp_path / name, {"agent/a.py": text})
        return Code(msgspec.structs.replace(target, code=str(tmp_path / name)), ["agent"])

    before = code("before", "def same(): return (1)\ndef edited(): return 1\n")
    after = code("after", "# Moved\ndef same():\n  return 1\ndef edited(): return 2\ndef new[T](): pass\n")
    assert [each.name for each in changed_functions(before, after)] == ["edited", "new"]


@pytest.mark.slow
@pytest.mark.server
def test_coverage_survives_a_kill_and_tells_what_ran_from_what_did_not(tmp_path):
    (tmp_path / "s.yaml").write_text("steps: [queue: Hello, pause, kill]")
    code, document = faultlab_json("run", tmp_path / "s.yaml", "--coverage", "--store", tmp_path)
    coverage = document["code_coverage"]
    service, route = (
        coverage["files"]["openhands/agent_server/event_service.py"],
        "POST /api/conversations/{conversation_id}/",
    )
    assert code == 0 and "EventService.pause" in service["entered"] and "EventService.interrupt" in service["missed"]
    assert route + "pause" in coverage["routes"]["entered"] and route + "interrupt" in coverage["routes"]["missed"]
    assert "create_app" in coverage["files"]["openhands/agent_server/api.py"]["entered"]  # before the fork
    assert "  + EventService.pause\n" in (tmp_path / "coverage.txt").read_text()
