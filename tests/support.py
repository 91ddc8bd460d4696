import contextlib
import json
import subprocess
import sys
import textwrap
import time
from functools import cached_property
from pathlib import Path

from lab.history import facts
from lab.history.history import History
from lab.history.store import RunFolder
from lab.runner.judging import load
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts
from lab.verdicts.results import ContractResult, RunResult, ViolationResult, verdict_of

ROOT = Path(__file__).resolve().parents[1]
FAULTLAB = [sys.executable, str(ROOT / "faultlab.py")]


def parse(text):
    return parse_schedule(text, origin="s.yaml", contracts=contracts())


def faultlab(*arguments, **options):
    return subprocess.run([*FAULTLAB, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options)


def faultlab_json(*arguments, **options):
    done = faultlab(*arguments, "--json", **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, json.loads(done.stdout)


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text))
    return folder


def git(folder, *arguments):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", "-C", folder, *settings, *arguments], text=True).strip()


def eventually(condition, within_s=120):
    """For what another process does and does not announce."""
    deadline = time.monotonic() + within_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


@contextlib.contextmanager
def serving(file, schedule, *options, **popen):
    """`faultlab serve` on a free port. Yields its URL and its process."""
    file.write_text(schedule if isinstance(schedule, str) else json.dumps(schedule))
    argv = [*FAULTLAB, "serve", str(file), *map(str, options)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen) as process:
        try:
            said = process.stderr.readline()
            assert said.startswith("Serving on"), said
            yield said.split()[2], process
        finally:
            process.terminate()


class Played:
    def __init__(self, result):
        self.result, self.folder = result, RunFolder(Path(result.dir))
        self.verdicts = {each.id: each.verdict for each in result.contracts}
        self.blocked = " / ".join([*result.blocked, *(reason for each in result.contracts for reason in each.blocked)])
        self.violations = [violation for each in result.contracts for violation in each.violations]
        self.signatures = {each.signature for each in self.violations if not each.advisory}

    @cached_property
    def history(self):
        return load(self.folder)[1]

    def passed(self):
        assert (self.result.verdict, self.blocked, self.signatures) == ("pass", "", set())
        return self.history


class Story:
    """Writes a small history by hand, one record a second, for the conversation `main`."""

    def __init__(self, **conversation):
        self.history, self.seq, self.logs = History(), 0, {}
        self.add(facts.Conversation, name="main", **conversation)
        self.add(facts.ServerLife, server="server", ready_seq=2)

    def add(self, kind_of_fact, **fields):
        self.seq += 1
        if "conversation" in kind_of_fact.__struct_fields__:
            fields.setdefault("conversation", "main")
        fact = kind_of_fact(seq=self.seq, t=float(self.seq), **fields)
        self.history.add(fact)
        return fact

    def end(self, span, **fields):
        self.seq += 1
        for name, value in {"end_seq": self.seq, "end_t": float(self.seq), **fields}.items():
            setattr(span, name, value)
        return span

    def span(self, kind_of_fact, **fields):
        return self.end(self.add(kind_of_fact, **fields))

    def idle(self, seconds):
        self.seq += seconds

    def call(self, op, text="", **fields):
        return self.span(facts.Call, op=op, text=text, **{"outcome": "ok", "status": 200} | fields)

    def event(self, kind, text="", conversation="main", **fields):
        log = self.logs.setdefault(conversation, [])
        fields = {"id": f"e{self.seq}", "position": len(log), "parent": log[-1].id if log else None} | fields
        log.append(self.add(facts.Event, kind=kind, text=text, conversation=conversation, **fields))
        return log[-1]

    def send(self, text, op="send", **fields):
        call = self.add(facts.Call, op=op, text=text, **fields)
        self.event("user_message", text, fields.get("conversation", "main"))
        return self.end(call, outcome="ok", status=200)

    def status(self, status, **fields):
        return self.add(facts.Status, status=status, **fields)

    def request(self, *shown, **fields):
        """`shown` are the user's texts, and ("result", call id) for a tool's result."""
        request = self.add(facts.Request, number=len(self.history.requests) + 1, **fields)
        for each in shown:
            message = (
                {"role": "user", "text": each} if isinstance(each, str) else {"role": "tool", "result_of": each[1]}
            )
            self.history.add(facts.PromptMessage(seq=request.seq, **message))
        return self.end(request)

    def action(self, call_id="c1", **fields):
        self.add(facts.ToolCall, call_id=call_id)
        return self.event("action", call_id=call_id, **fields)

    def effect(self, call_id="c1", **fields):
        effect = self.add(facts.Effect, **{"name": "deploy", "token": f"t-{call_id}", "call_id": call_id} | fields)
        return self.end(effect, happened_seq=effect.seq)

    def restart(self, fault="kill"):
        self.span(facts.Fault, kind=fault, subject="server", conversation=None)
        self.end(self.history.servers[-1])
        self.add(facts.ServerLife, server="server", ready_seq=self.seq + 1)

    def read(self, via, events=None, conversation="main", **fields):
        events = self.logs.get(conversation, []) if events is None else events
        ids, positions = [each.id for each in events], [each.position for each in events]
        fields = {"ids": ids, "digests": list(ids), "positions": positions, "server": "server"} | fields
        return self.span(facts.Read, via=via, conversation=conversation, **fields)

    def wait(self, what, subject="", met=True, **fields):
        return self.add(facts.Wait, what=what, subject=subject, met=met, **{"began_seq": self.seq} | fields)

    def socket(self, **fields):
        return self.add(facts.Socket, **{"observer": "ui", "opened_seq": self.seq + 1} | fields)

    def frame(self, socket, kind, event=None, **fields):
        if event:
            position = event.position if socket.transport == "session" else None
            fields = {"event_id": event.id, "digest": event.id, "position": position} | fields
        return self.add(facts.Frame, socket=socket.seq, kind=kind, **fields)

    def finish(self):
        for each in self.history.conversations:
            self.wait("settle", conversation=each.name)
            self.read("rest", conversation=each.name)
            self.read("disk", conversation=each.name)
        return self.history


def codes(judgement):
    assert judgement.exercised
    return sorted(violation.code for violation in judgement.violations)


def result(*signatures, passed=(), blocked=(), known=False, **fields):
    """A run's result with these violations."""
    judged = [ContractResult(id=each, verdict="pass", known=False, blocked=(), violations=()) for each in passed]
    for signature in signatures:
        contract, code, *_ = signature.split("/")
        violation = ViolationResult(
            code=code, signature=signature, known=known, advisory=False, message=code, evidence=()
        )
        judged.append(ContractResult(id=contract, verdict="fail", known=known, blocked=(), violations=(violation,)))
    fields = {
        "id": "1",
        "dir": "",
        "scenario": "s",
        "target": "t",
        "baseline": "",
        "fingerprint": "",
        "seconds": 1,
    } | fields
    verdict = verdict_of(failed=bool(signatures), blocked=bool(blocked))
    return RunResult(
        verdict=verdict, blocked=tuple(blocked), contracts=tuple(judged), control=None, stock=False, **fields
    )
