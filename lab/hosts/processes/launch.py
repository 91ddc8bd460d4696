"""How to start a server, and how to call up a keeper for it."""

import json
import os
import re
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.hosts.confining.sandbox import Sandbox
from lab.hosts.layout import SCRIPTS
from lab.hosts.scratch import MARKER
from lab.hosts.scripts.guard_main import Rules

KEEPER_SCRIPT = SCRIPTS / "keeper_main.py"


@dataclass(frozen=True, kw_only=True)
class Launch:
    argv: Sequence[str]  # a Python, then `-m MODULE` or a script, then arguments; for an image, only arguments
    env: Mapping[str, str]  # all of it: nothing is inherited, but what an image sets
    cwd: Path
    log: Path
    pid1: bool = False
    group: bool = False  # each signal goes to its children too
    port: int = 0  # where it will listen
    pipe: str = ""  # a Unix socket, which becomes its standard input and output
    user: int | None = None  # to run as, for a lab that is root
    rules: Rules | None = None  # of its guard, if it is contained; a keeper keeps the first that it is given
    forks: bool = False  # it is a fork server

    def order(self, scratch: Path, *, warm: bool) -> bytes:
        return order(
            argv=list(self.argv),
            env={**self.env, MARKER: str(scratch)},
            cwd=str(self.cwd),
            log=str(self.log),
            pid1=self.pid1,
            pipe=self.pipe,
            user=self.user,
            rules=self.rules,
            forks=self.forks,
            warm=warm,
            scratch=str(scratch),
        )


def order(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"


def spawn_keeper() -> tuple["subprocess.Popen[bytes]", socket.socket]:
    process, [connection] = spawn_keepers(1)
    return process, connection


def spawn_keepers(count: int, sandbox: Sandbox | None = None) -> tuple["subprocess.Popen[bytes]", list[socket.socket]]:
    """Start keepers in a session of their own, so that what kills the lab's process group spares them."""
    ours, theirs = zip(*(socket.socketpair() for _ in range(count)), strict=True)
    passed = [each.fileno() for each in theirs]
    argv = [os.path.realpath(sys.executable), "-IS", str(KEEPER_SCRIPT), "keep", *map(str, passed)]
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            sandbox.wrap(argv) if sandbox else argv,
            env={} if sandbox else None,
            pass_fds=passed,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            start_new_session=True,
        )
    finally:
        for each in theirs:
            each.close()
    return process, list(ours)


def log_tail(log: Path) -> str:
    """Return the last error in a log, or else its last line."""
    try:
        lines = log.read_bytes()[-8000:].decode(errors="replace").strip().splitlines()
    except OSError:
        lines = []
    errors = [line for line in lines if re.match(r"[\w.]+(Error|Exception)\b", line)]
    return (errors or lines or ["its log is empty"])[-1][:400]
