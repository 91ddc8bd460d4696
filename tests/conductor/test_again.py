"""When the scripted model calls again, and which edits of the workspace count as effects. Played on Tiny."""

import json

import pytest

from tests.plugins.tiny import broken, copy_of_tiny
from tests.support import faultlab_json

ASKED = ["send: Ship it", "wait: waiting_for_confirmation"]
RUNNING = ["send: Ship it", "reach: held"]
AFTERWARDS = ["settle", "send: Well?", "settle"]


def played(project, call, steps, *options, confirm="never"):
    """The run, and the model's calls with how often each had its effect."""
    conversation = f"{{confirm: {confirm}, replies: [calls: [{call}], {{text: Done., times: 3}}]}}"
    (project / "s.yaml").write_text(f"conversations: {{main: {conversation}}}\nsteps: [{', '.join(steps)}]")
    [run] = faultlab_json("run", "s.yaml", *options, cwd=project)[1]["runs"]
    query = """
        SELECT arguments, (SELECT count(happened_seq) FROM effects e WHERE e.call_id = c.call_id) AS effects
        FROM tool_calls c ORDER BY seq
    """
    assert run["blocked"] == []
    return run, faultlab_json("sql", query, cwd=project)[1]


@pytest.mark.parametrize(
    ("how", "steps", "confirm", "effects"),
    [
        ("", ["send: Ship it"], "never", [1]),
        ("via: file", ["send: Ship it"], "never", [1]),
        ("fails: true", ["send: Ship it"], "never", [1, 1]),
        ("fails: true, via: file", ["send: Ship it"], "never", [1, 1]),
        ("fails: true", [*ASKED, "approve"], "always", [1, 1]),
        ("", [*ASKED, "reject"], "always", [0]),
        ("hold: held", [*RUNNING, "interrupt"], "never", [1]),
        ("hold: held", [*RUNNING, "kill", "release: held", "start"], "never", [1, 1]),
    ],
)
def test_the_model_calls_once_more_unless_it_saw_a_success_or_was_stopped(tmp_path, how, steps, confirm, effects):
    call = f"{{effect: pay, again: true, {how}}}"
    run, calls = played(copy_of_tiny(tmp_path), call, [*steps, *AFTERWARDS], confirm=confirm)
    assert ([each["effects"] for each in calls], broken(run)) == (effects, set())
    assert len({each["arguments"] for each in calls}) == 1


@pytest.mark.parametrize(
    ("command", "effects"),
    [
        ("echo paid >> ledger.txt", 1),
        ("printf '%s\\n' paid paid >> ledger.txt", 0),
        ("for n in 1 2; do echo paid >> ledger.txt; done", 0),
        ("echo paid >> ledger.txt; cp ledger.txt copy; cat copy >> ledger.txt", 0),
    ],
)
def test_a_line_that_a_plain_command_appends_is_an_effect(tmp_path, command, effects):
    run, calls = played(copy_of_tiny(tmp_path), json.dumps({"shell": command}), ["send: Go", "settle"])
    assert ([each["effects"] for each in calls], broken(run)) == ([effects], set())


def test_a_line_that_is_appended_again_after_a_crash_is_a_duplicate(tmp_path):
    calls = "{shell: echo paid >> ledger.txt}, {effect: wait, hold: held}"
    replays = 'self.db.execute("DELETE FROM items WHERE type = \'output\'")\n        if self.bug == "forget'
    project = copy_of_tiny(tmp_path, ("server.py", 'if self.bug == "forget', replays))
    steps = [*RUNNING, "kill", "release: held", "start", *AFTERWARDS]
    run, _ = played(project, calls, steps, "--target", "rerun-after-crash")
    said = [each["message"] for contract in run["contracts"] for each in contract["violations"]]
    assert "Effect 'ledger.txt' happened twice for one action." in said
