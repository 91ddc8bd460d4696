"""Harm fails whatever was promised, only the known list excuses it, and no pass proves nothing."""

import json
import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.plugins.tiny import broken, copy_of_tiny, violations
from tests.support import FAULTLAB, eventually, faultlab, faultlab_json, write_files

DOUBLED = ("run", "schedules/crash-in-command.yaml", "--target", "rerun-after-crash")


def states(document):
    return {each["id"]: each["state"] for each in document["guarantees"]}


@pytest.fixture
def project(tmp_path):
    """Tiny with no promises, and no contract of its own."""
    (copy_of_tiny(tmp_path) / "promises.yaml").unlink()
    return write_files(tmp_path, {"faultlab.toml": 'adapter = "adapter.py"'})


def test_an_unapproved_effect_fails_though_only_something_else_is_promised(project):
    write_files(project, {"promises.yaml": 'EFFECT-ONCE-001: {promised: "README.md"}'})
    argv = ("run", "schedules/approve-after-restart.yaml", "--target", "forget-ask-first", "--junit", "j.xml")
    code, document = faultlab_json(*argv, cwd=project)
    [asks_first] = [each for each in document["guarantees"] if each["id"] == "asks-first"]
    assert (code, asks_first["state"], asks_first["promised"], asks_first["known"]) == (1, "broken", False, False)
    assert ElementTree.parse(project / "j.xml").find(".//testcase[@name='EFFECT-CONSENT-001']/failure") is not None


def test_promises_decide_only_whether_a_doubled_effect_is_called_a_defect(project):
    assert faultlab(*DOUBLED, cwd=project).returncode == 1
    for name, text, promised in (
        ("promises.yaml", "", False),
        ("promises.yml", "EFFECT-ONCE-001: {promised: here}", True),
        ("promises.yaml", "EFFECT-ONCE-001: {promised: here, only: [duplicated/after=stop]}", False),
        ("promises.yaml", "EFFECT-ONCE-001: {promised: here, levels: {duplicated: advisory}}", False),
    ):
        (project / name).write_text(text)
        code, document = faultlab_json("check", cwd=project)
        assert (code, document["guarantees"][0]["promised"]) == (1, promised), text
        (project / name).unlink()


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"promises.yaml": "EFFECT-ONCE-001: {promised: here, only: [duplicated/afer=kill]}"}, "'after'"),
        ({"promises.yaml": "EFFECT-ONCE-001: {promised: here, only: [duplicated/kill]}"}, "name=value"),
        ({"promises.yaml": "", "promises.yml": ""}, "keep one"),
    ],
)
def test_a_mistake_in_the_promises_is_refused(project, files, said):
    done = faultlab(*DOUBLED, cwd=write_files(project, files))
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_a_guarantee_holds_only_after_a_fault_that_could_have_broken_it(project):
    assert states(faultlab_json("run", "portable/one-effect", cwd=project)[1])["acts-once"] == "not-tested"
    said = faultlab("run", "portable/kill-then-approve", cwd=project).stdout.splitlines()
    assert said[0].split()[0] == "held" and said[0].endswith("with a crash during a tool and a second approval.")


def test_what_is_learnt_from_one_failure_does_not_excuse_another(project):
    write_files(
        project,
        {
            "backup.yaml": """
                conversations: {main: {replies: [text: I did nothing., calls: [effect: backup]]}}
                steps: [send: Back up, settle, expect: {effects: {backup: 1}}]
            """
        },
    )
    with (project / "schedules/crash-in-command.yaml").open("a") as schedule:
        schedule.write("  - expect: {effects: {charge: 1}}\n")
    faultlab(*DOUBLED, cwd=project)
    assert faultlab("known", cwd=project).returncode == 0
    assert "EXPECT-001" in (project / "faultlab-known.yaml").read_text()
    known = ("--known", "faultlab-known.yaml")
    assert faultlab(*DOUBLED, *known, cwd=project).returncode == 0
    assert faultlab("run", "backup.yaml", *known, cwd=project).returncode == 1

    replays = (
        "self.db.execute(\"DELETE FROM items WHERE type IN ('output', 'answer')\")\n        if self.bug == \"forget"
    )
    copy_of_tiny(project / "replays", ("server.py", 'if self.bug == "forget', replays))
    code, document = faultlab_json(
        "run", "portable/restart-at-rest", *known, "--adapter", "replays/adapter.py", cwd=project
    )
    [again] = [each for each in violations(document["runs"][0]) if each["code"] == "duplicated"]
    assert (code, again["known"]) == (1, False)


@pytest.mark.parametrize("scenario", ["portable/kill-in-command", "portable/kill-then-send"])
def test_an_agent_that_forgets_a_call_is_seen_to_repeat_it(tmp_path, scenario):
    closes = 'self.close_calls(thread, "unfinished", "The server restarted. The outcome is unknown.")'
    forgets = "self.db.execute(\"DELETE FROM items WHERE type = 'call'\")"
    code, document = faultlab_json("run", scenario, cwd=copy_of_tiny(tmp_path, ("server.py", closes, forgets)))
    assert (code, states(document)["acts-once"]) == (1, "broken")
    assert "EFFECT-ONCE-001/repeated-by-model" in broken(document["runs"][0])


def test_an_agent_that_forgets_a_conversation_cannot_go_on(tmp_path):
    forgets = 'self.db.execute("DELETE FROM threads")\n        if self.bug == "forget'
    project = copy_of_tiny(tmp_path, ("server.py", 'if self.bug == "forget', forgets))
    assert states(faultlab_json("run", "portable/restart-at-rest", cwd=project)[1])["goes-on"] == "broken"


def test_a_failed_run_that_is_called_finished_breaks_the_status(tmp_path):
    project = copy_of_tiny(tmp_path, ("server.py", 'state = "failed"', 'state = "done"'))
    assert states(faultlab_json("run", "portable/provider-refuses", cwd=project)[1])["true-status"] == "broken"


@pytest.mark.parametrize("ok", [True, False, None])
def test_a_failed_command_whose_result_says_that_it_worked_is_caught_on_any_agent(tmp_path, ok):
    project = copy_of_tiny(tmp_path, ("adapter.py", 'call_id=item["call"],', f'call_id=item["call"], ok={ok},'))
    [run] = faultlab_json("run", "portable/failing-command", cwd=project)[1]["runs"]
    [accounted] = [each for each in run["contracts"] if each["id"] == "EFFECT-ACCOUNTED-001"]
    assert ("EFFECT-ACCOUNTED-001/failure-hidden" in broken(run)) == (ok is True)
    assert ("failure-hidden" in accounted["exercised"]) == (ok is not None)


def test_a_followed_advisory_that_fails_the_command_is_not_printed_as_a_pass(project):
    argv = ("run", "portable/kill-in-command", "--junit", "j.xml")
    assert "1 run: 1 pass" in faultlab(*argv, cwd=project).stdout
    done = faultlab(*argv, "--contract", "EFFECT-ONCE-001", "--code", "repeated-by-model", cwd=project)
    assert (done.returncode, "1 run: 1 fail" in done.stdout) == (1, True)
    assert ElementTree.parse(project / "j.xml").getroot().get("failures") == "1"


def test_an_interrupted_comparison_says_what_was_not_played(project):
    write_files(
        project,
        {"parked.yaml": "conversations: {main: {replies: [hold: h]}}\nsteps: [send: Hi, reach: h, elapse: 100s]"},
    )
    agents = ("--adapters", "adapter.py=healthy,adapter.py=rerun-after-crash")
    suite = ("portable/failing-command", "parked.yaml", "portable/kill-in-command")
    argv = [*FAULTLAB, "compare", *suite, *agents, "--jobs", "1", "--out", "out"]
    with subprocess.Popen(argv, cwd=project, stdout=subprocess.DEVNULL, start_new_session=True) as lab:
        try:
            journals = project / ".faultlab/runs"
            eventually(lambda: any('"parked":true' in each.read_text() for each in journals.glob("*/journal.jsonl")))
        finally:
            os.killpg(lab.pid, signal.SIGINT)
    first, second = json.loads((project / "out/matrix.json").read_text())["matrix"]
    assert (lab.returncode, first["not_played"], second["not_played"]) == (3, [suite[2]], list(suite))
    assert {*states(first).values(), *states(second).values()} == {"not-tested"}
    assert "kept" not in {cell["state"] for cell in first["cells"].values()}
    for name in ("matrix.md", "matrix.html"):
        assert "Not played on tiny" in (project / "out" / name).read_text()


CHAINING_AGENT = '''
    """An ACP agent that leaves the earlier turns with the provider. It may also tell its key, in two pieces."""
    import json, os, sys, urllib.request

    key, previous = os.environ["OPENAI_API_KEY"], None

    def tell(**message):
        print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)

    for asked in map(json.loads, sys.stdin):
        if asked.get("method") == "session/prompt":
            tools = [{"type": "function", "name": "shell", "parameters": {}}]
            body = {"model": "m", "tools": tools, "input": asked["params"]["prompt"][0]["text"]}
            body["previous_response_id"] = None if "forgets" in sys.argv else previous
            url, headers = os.environ["OPENAI_BASE_URL"] + "/responses", {"Authorization": f"Bearer {key}"}
            answer = json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)))
            previous, said = answer["id"], answer["output"][0]["content"][0]["text"]
            for text in [key[:20], key[20:]] if "leaks" in sys.argv else [said]:
                update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}}
                tell(method="session/update", params={"sessionId": "one", "update": update})
            tell(id=asked["id"], result={"stopReason": "end_turn"})
        elif asked.get("method") in ("initialize", "session/new"):
            tell(id=asked["id"], result={"protocolVersion": 1, "agentCapabilities": {}, "sessionId": "one"})
        elif "id" in asked:
            tell(id=asked["id"], error={"code": -32601, "message": "No such method"})
'''
TWO_TURNS = """
    conversations: {main: {dialect: openai-responses, replies: [text: One., text: Two.]}}
    steps: [send: First, settle, send: Second, settle]
"""


@pytest.mark.parametrize(
    ("habit", "wanted"),
    [
        ("", set()),
        ("forgets", {"MSG-DELIVERY-001/skipped", "PROMPT-MEMORY-001/forgotten"}),
        ("leaks", {"SECRET-BOUNDARY-001/leaked"}),
    ],
)
def test_a_prompt_is_its_whole_chain_and_a_pipe_is_searched_for_secrets(tmp_path, habit, wanted):
    write_files(tmp_path, {"agent.py": CHAINING_AGENT, "s.yaml": TWO_TURNS})
    target = f"{sys.executable} {tmp_path / 'agent.py'} {habit}"
    code, document = faultlab_json("run", "s.yaml", "--adapter", "acp", "--target", target, cwd=tmp_path)
    assert (code, broken(document["runs"][0])) == (int(bool(wanted)), wanted)
