"""What the conductor needs from wherever a server runs."""

import signal
from typing import Protocol

import psutil
import trio

from lab.hosts.processes.launch import Launch


class Host(Protocol):
    """A place for one server at a time. It is given a callable, to be told the exit code whenever the server ends."""

    @property
    def can_fork(self) -> bool: ...

    async def run(self, *, task_status: trio.TaskStatus[None]) -> None:
        """Host servers for the whole run. When cancelled, end the server and all that it ever started."""

    async def start(self, launch: Launch, *, fork: bool) -> int:
        """Start the server, and return its process id."""

    async def signal(self, number: signal.Signals) -> None: ...

    def processes(self) -> list[psutil.Process]:
        """Return the server, and everything alive that it or an earlier one here started."""
