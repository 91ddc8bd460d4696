"""Agents of other shapes than Tiny's, each on the public seam alone."""

import json
import shutil

import pytest

from tests.plugins.tiny import broken, copy_of_tiny
from tests.support import ROOT, faultlab, faultlab_json, write_files

# It reads a message from each line, asks the model in a thread, and turns a message away while it does.
ON_A_PIPE = {
    "agent.py": """
        import json, os, sys, threading, urllib.request

        def answer(text):
            body = json.dumps({"model": "m", "messages": [{"role": "user", "content": text}]}).encode()
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['KEY']}"}
            urllib.request.urlopen(urllib.request.Request(os.environ["URL"], body, headers)).read()
            working.release()
            print("done", flush=True)

        working = threading.Lock()
        for line in map(str.strip, sys.stdin):
            word = "refused" if line == "Rude" else "accepted" if working.acquire(blocking=False) else "busy"
            print(word, flush=True)
            if word == "accepted":
                threading.Thread(target=answer, args=[line]).start()
    """,
    "adapter.py": """
        import sys
        from pathlib import Path

        import faultlab as fl

        class Lines(fl.Decoder):
            def __init__(self):
                self.words = []

            def read(self, raw):
                if raw.kind == "followed":
                    yield fl.SeenStatus("main", "idle")
                elif raw.kind == "heard" and raw.text == "done":
                    yield fl.SeenStatus("main", "finished")
                elif raw.kind == "heard":
                    self.words.append(raw.text)
                    if raw.text == "accepted":
                        yield fl.SeenStatus("main", "running")

        class Typing(fl.Session):
            async def perform(self, ask, wire):
                async def say():
                    words, before = self.io.decoder.words, len(self.io.decoder.words)
                    self.io.pipe.write(ask.text)
                    await self.io.until(lambda: words[before:])
                    return fl.Result(words[before], words[before])

                await wire.call("a line", say)

        class Piped(fl.Agent):
            name, data, default_target = "piped", Path(__file__).parent, "local"
            capabilities = fl.Capabilities(ops=("send",), speaks="pipe", send_while_running="reject")

            def install(self, target, how):
                return fl.Target(label=target)

            def launch(self, target, site):
                env = {"URL": f"{site.provider_url}/v1/chat/completions", "KEY": site.model_key}
                return fl.Command(argv=[sys.executable, str(self.data / "agent.py")], env=env)

            def tool_call(self, effect, offered):
                raise fl.Blocked("it has no tool")

            def connect(self, io):
                return Typing(io)

            def decoder(self):
                return Lines()

        adapter = Piped()
    """,
    "s.yaml": """
        conversations: {main: {replies: [{text: One., hold: thinking}]}}
        steps: [send: Rude, send: First, reach: thinking, send: Second, release: thinking, settle]
    """,
}


def notifier(folder, *edits):
    shutil.copytree(ROOT / "examples/notifier", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1))
    return folder


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    project = notifier(tmp_path_factory.mktemp("notifier"))
    portable = [f"portable/{name}" for name in ("kill-in-command", "provider-refuses", "restart-at-rest")]
    _, document = faultlab_json("run", "schedules", *portable, cwd=project)
    return project, {run["scenario"]: run for run in document["runs"]}, document["guarantees"]


def test_an_agent_that_streams_its_answer_to_a_post_conforms(tmp_path):
    code, document = faultlab_json("conform", cwd=notifier(tmp_path))
    passed = {each["name"].split("/")[-1] for each in document["checks"] if each["verdict"] == "pass"}
    assert (code, passed) == (0, {"effect", "restart", "turn", "two-conversations", "reader"})


def test_a_tool_that_is_no_shell_is_seen_to_act_twice_after_a_crash(played):
    verdicts = {name: (run["verdict"], broken(run)) for name, run in played[1].items()}
    assert verdicts.pop("portable/kill-in-command") == ("fail", {"EFFECT-ONCE-001/repeated-by-model"})
    assert list(verdicts.values()) == [("pass", set())] * 4


def test_what_it_lacks_is_not_tested_and_never_held(played):
    standing = {each["id"]: each for each in played[2]}
    assert (standing["hears"]["state"], "its history" in standing["hears"]["summary"]) == ("not-tested", True)
    for name in ("true-status", "tells-model", "remembers"):  # its prompts show these
        assert standing[name]["state"] == "held"


def test_a_stored_run_is_read_again_by_the_decoder_of_the_day(played, tmp_path):
    project, runs, _ = played
    run = project / runs["portable/provider-refuses"]["dir"]
    blind = notifier(tmp_path, ("adapter.py", '"error", str)', '"mistake", str)'))
    assert faultlab("check", run, cwd=project).returncode == 0
    assert "RUN-SUCCEEDS-001/failure-called-finished" in broken(faultlab_json("check", run, cwd=blind)[1]["runs"][0])


def test_its_own_controls_are_caught(tmp_path):
    code, document = faultlab_json("controls", cwd=notifier(tmp_path))
    caught = {each["name"] for each in document["proofs"] if each["verdict"] == "pass"}
    assert (code, caught) == (0, {"call-twice", "one-step-more"})


@pytest.mark.slow
def test_a_step_limit_mcp_and_hooks_are_judged_for_any_adapter_that_declares_them(tmp_path):
    code, document = faultlab_json("controls", "--adapter", ROOT / "tests/plugins/desk/adapter.py", cwd=tmp_path)
    caught = {each["contract"] for each in document["proofs"] if each["verdict"] == "pass"}
    assert (code, caught) == (0, {"HOOK-001", "MCP-TOOLS-001", "LOOP-END-001"})
    assert [run["verdict"] for run in document["runs"] if not run["control"]] == ["pass"]


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (("controls.yaml", "call-twice", "call-thrice"), "did you mean 'call-twice'"),
        (("controls.yaml", "duplicated", "duplicate"), "did you mean 'duplicated'"),
        (("controls.yaml", "ONCE", "ONZE"), "did you mean 'EFFECT-ONCE-001'"),
        (("adapter.py", "def decoder(", "def decodes("), "lacks decoder"),
        (("adapter.py", "def tool_call(", "def tool_calls("), "add `effect_call` for an agent with a shell"),
        (("adapter.py", '("send",)', '("chat",)'), "`ops` cannot be 'chat'; use create, send, queue, run, approve"),
        (("adapter.py", '"reject"', '"refuse"'), "use join, enqueue, reject, unknown"),
        (("adapter.py", "ops=", 'dialects=("openai",), ops='), "one or more of openai-chat, openai-responses"),
    ],
)
def test_a_mistake_is_refused_with_what_is_valid(tmp_path, edit, said):
    done = faultlab("controls", cwd=notifier(tmp_path, edit))
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


def test_conform_finds_a_decoder_that_trusts_its_input_and_says_what_to_do(tmp_path):
    trusting = ('fl.field_of(fl.load_json(raw.text.removeprefix("data:")), "error", str)', "raw.text.split()[1][:0]")
    edits = ("adapter.py", *trusting), ("adapter.py", "survives_restart=True", "survives_restart=False")
    code, document = faultlab_json("conform", cwd=notifier(tmp_path, *edits))
    [failed] = [each for each in document["checks"] if each["verdict"] == "fail"]
    assert (code, failed["name"], "the decoder must still return" in failed["reasons"][0]) == (1, "reader", True)
    assert failed["advice"].startswith("Return an empty result")


def test_an_agent_with_no_http_is_accepted_busy_or_refused(tmp_path):
    project, adapter = write_files(tmp_path, ON_A_PIPE), ("--adapter", "adapter.py")
    code, document = faultlab_json("run", "s.yaml", *adapter, cwd=project)
    assert code == 0, json.dumps(document["runs"])
    query = "SELECT text, outcome, busy, status FROM calls WHERE op = 'send' ORDER BY seq"
    rows = [tuple(each.values()) for each in faultlab_json("sql", query, *adapter, cwd=project)[1]]
    assert rows == [("Rude", "fail", False, None), ("First", "ok", False, None), ("Second", "fail", True, None)]


def test_an_agent_that_always_asks_conforms_and_is_spared_what_it_cannot_do(tmp_path):
    always = ("adapter.py", '"ask_first": ask.conversation.confirm', '"ask_first": True')
    few = ("adapter.py", '"reject", "interrupt", "history", "status"),', "), always_asks=False,")
    project = copy_of_tiny(tmp_path, always, few, ("adapter.py", "survives_restart=True", "survives_restart=False"))
    assert faultlab("conform", cwd=project).returncode == 0
    copy_of_tiny(tmp_path, always, (*few[:2], "), always_asks=True,"))
    done = faultlab("run", "schedules/deploy.yaml", cwd=project)
    assert (done.returncode, "tools that run with no approval" in done.stdout) == (3, True), done.stdout


def test_an_adapter_need_not_inherit_from_the_kit(tmp_path):
    project = copy_of_tiny(tmp_path, ("adapter.py", "class Tiny(Adapter):", "class Tiny:"))
    assert faultlab("run", "schedules/reconnect.yaml", cwd=project).returncode == 0


def test_a_status_for_no_conversation_blocks_the_run_and_names_it(tmp_path):
    files = ON_A_PIPE | {"adapter.py": ON_A_PIPE["adapter.py"].replace('"main"', '"mian"')}
    done = faultlab("run", "s.yaml", "--adapter", "adapter.py", cwd=write_files(tmp_path, files))
    assert (done.returncode, "unknown conversation 'mian'; did you mean 'main'?" in done.stdout) == (3, True), done
