import contextlib
import json
import subprocess
import sys
import textwrap
import threading
import time
from functools import cached_property
from pathlib import Path

import psutil

from lab.history.store import RunFolder
from lab.history.story import Story as Story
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


def running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def workers_of(lab):
    """With their spawner, which comes first."""
    [spawner] = [each for each in lab.children() if "lab.runner.spawner" in " ".join(each.cmdline())]
    assert spawner.children()
    return [spawner, *spawner.children()]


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
    argv = [*FAULTLAB, "serve", str(file), "--store", str(file.parent / "served"), *map(str, options)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen) as process:
        try:
            said = process.stderr.readline()
            assert said.startswith("Serving on"), said
            yield said.split()[2], process
        finally:
            process.terminate()


class Watch:
    def __init__(self, process):
        self.process = process

    def until(self, words):
        """What it prints from now on, up to and with the first line that has the words."""
        said = ""
        for line in self.process.stdout:
            said += line
            if words in line:
                return said
        raise AssertionError(f"it ended without saying {words!r}:\n{said}")


@contextlib.contextmanager
def watching(*arguments, **popen):
    """`faultlab run --watch`, which is ended after ten minutes at the latest."""
    argv = [*FAULTLAB, "run", "--watch", *map(str, arguments)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **popen) as process:
        (limit := threading.Timer(600, process.terminate)).start()
        try:
            yield Watch(process)
        finally:
            limit.cancel()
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
