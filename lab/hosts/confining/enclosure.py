"""One sandbox for all the servers of a run. They share its process ids, as servers on one machine do."""

import contextlib
import socket
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

from lab.hosts.confining.sandbox import Sandbox
from lab.hosts.processes.launch import spawn_keepers


class Enclosure:
    def __init__(self, sandbox: Sandbox, process: "subprocess.Popen[bytes]", keepers: Sequence[socket.socket]) -> None:
        self.sandbox, self._process, self._keepers = sandbox, process, list(keepers)

    def keeper(self) -> socket.socket:
        return self._keepers.pop()

    def outside_pid(self, inside: int) -> int:
        """Return the id that a process in the sandbox has outside it, or 0 if it has gone."""
        with contextlib.suppress(psutil.Error):
            for each in psutil.Process(self._process.pid).children(recursive=True):
                if pids_of(each.pid)[len(pids_of(self._process.pid)) :][:1] == [inside]:
                    return each.pid
        return 0


def pids_of(pid: int) -> list[int]:
    """Return a process's id in each namespace that it is in, the outermost first."""
    with contextlib.suppress(OSError):
        for line in Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines():
            if line.startswith("NSpid:"):
                return list(map(int, line.split()[1:]))
    return []


@contextlib.contextmanager
def enclosure(sandbox: Sandbox, servers: int) -> Iterator[Enclosure]:
    process, keepers = spawn_keepers(servers, sandbox)
    try:
        yield Enclosure(sandbox, process, keepers)
    finally:
        for each in keepers:
            each.close()
        process.kill()  # and with it, all in its namespace
        process.wait()
