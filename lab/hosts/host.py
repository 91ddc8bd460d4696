"""What the conductor needs from wherever a server runs."""

import signal
from typing import Protocol

import psutil
import trio

from lab.hosts.processes.launch import Launch


class Host(Protocol):
    """Holds one server at a time. It is given a callable, to be told the exit code whenever the server ends."""

    @property
    def can_fork(self) -> bool: ...

    async def run(self, *, task_status: trio.TaskStatus[None]) -> None:
        """Lasts for the run. When cancelled, it ends the server and all that the server ever started."""

    async def start(self, launch: Launch, *, fork: bool) -> int:
        """Returns the server's process id."""

    async def signal(self, number: signal.Signals) -> None: ...

    def processes(self) -> list[psutil.Process]:
        """The server, and everything alive that it or an earlier one here started."""
