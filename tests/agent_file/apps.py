"""The example apps: their packages, their database, and copies of them with a line changed."""

import contextlib
import hashlib
import json
import shutil
import signal
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from lab.hosts.installing.cache import cached
from lab.hosts.installing.environment import make_environment
from lab.hosts.installing.npm import npm_install
from lab.hosts.processes.databases import DATABASES
from lab.hosts.scratch import reserved_port
from tests.support import ROOT, eventually, faultlab_json

APPS = ROOT / "examples/apps"
FILES = {path.stem: path for path in sorted(APPS.glob("*/*.yaml"))}
SOUND = [name for name in FILES if name not in ("refund_server", "refund_script", "returns")]


def _entry(name, packages, build):
    return cached(f"example-apps/{name}-{hashlib.sha256(repr(packages).encode()).hexdigest()[:8]}", build)


@cache
def python():
    """One environment for all the apps, with nothing of the lab's in it."""
    packages = sorted({line for file in APPS.glob("*/requirements.txt") for line in file.read_text().split()})

    def build(folder):
        make_environment(folder / "venv", Path(sys.executable).resolve(), ["--compile-bytecode", *packages])

    return _entry("python", packages, build) / "venv/bin/python"


@cache
def node_modules():
    wanted = json.loads((APPS / "tickets/package.json").read_text())["dependencies"]
    packages = [f"{name}@{version}" for name, version in wanted.items()]
    return _entry("node", packages, lambda folder: npm_install(folder, packages)) / "node_modules"


@contextlib.contextmanager
def postgres():
    """Yields the port of a new PostgreSQL."""
    with tempfile.TemporaryDirectory() as folder, reserved_port() as port:
        log = Path(folder, "log")
        launch = DATABASES["postgres"].launch(Path(folder, "postgres"), port, log)
        how = {"cwd": launch.cwd, "env": launch.env, "user": launch.user, "group": launch.user}
        with log.open("w") as said, subprocess.Popen(launch.argv, stdout=said, stderr=said, **how) as process:
            try:
                eventually(lambda: DATABASES["postgres"].ready in log.read_text())
                yield port
            finally:
                process.send_signal(signal.SIGQUIT)


@contextlib.contextmanager
def copy_of(name, folder, *edits):
    """Yields the agent file of a copy of an app. Each edit is a file, a text that it holds once, and its new text."""
    copy = shutil.copytree(FILES[name].parent, folder / name, ignore=shutil.ignore_patterns("node_modules", ".*"))
    for file, old, new in edits:
        text = (copy / file).read_text()
        assert text.count(old) == 1, old
        (copy / file).write_text(text.replace(old, new))
    described = copy / FILES[name].name
    if name == "tickets":
        (copy / "node_modules").symlink_to(node_modules())
    with contextlib.ExitStack() as stack:
        if name == "shipping":
            described.write_text(described.read_text().replace("5432", str(stack.enter_context(postgres()))))
        yield described


def play(described, *arguments, command="run"):
    return faultlab_json(command, *arguments, "--adapter", described, "--python", python(), cwd=described.parent)


def states(outcome):
    return {each["id"]: each["state"] for each in outcome["guarantees"]}


def broken(outcome):
    return {name for name, state in states(outcome).items() if state == "broken"}


def alarms(outcome):
    """All that a sound agent must not get."""
    found = [*outcome["blocked"]]
    for run in outcome["runs"]:
        said = [*run["blocked"], *(reason for each in run["contracts"] for reason in each["blocked"])]
        said += [f"{e['signature']}: {e['message']}" for each in run["contracts"] for e in each["violations"]]
        found += [f"{run['scenario']} ({run['id']}): {each}" for each in said]
    return found
