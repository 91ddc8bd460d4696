"""The private databases of one run."""

import signal
from collections.abc import Callable
from pathlib import Path

import trio

from lab.conductor.waiting.clock import PATIENCE_S, Clock
from lab.errors import Blocked
from lab.history.records import Obstructed
from lab.hosts.processes.databases import DATABASES
from lab.hosts.processes.launch import log_tail
from lab.hosts.processes.process import ProcessHost

_READY_WITHIN_S = 60


class RunningDatabase:
    """One database. It has a keeper of its own, so it outlives a server's crash, and is in no census."""

    def __init__(self, name: str, port: int, scratch: Path, log: Callable[[str], Path], clock: Clock) -> None:
        self.port, self._name, self._clock, self._log = port, name, clock, log(name)
        self._launch = DATABASES[name].launch(scratch / name, port, self._log)
        self._host = ProcessHost(scratch=scratch, fork_server=None, on_exit=self._exited)
        self._alive = False

    async def start(self, nursery: trio.Nursery) -> None:
        await nursery.start(self._host.run)
        self._alive = True
        await self._host.start(self._launch, fork=False)

    async def wait_until_ready(self) -> None:
        def ready() -> bool:
            return self._log.exists() and DATABASES[self._name].ready in self._log.read_text(errors="replace")

        async def decided() -> bool:
            return ready() or not self._alive

        with trio.move_on_after(_READY_WITHIN_S):
            await self._clock.poll(decided, every_s=0.05)
        if not ready():
            raise Blocked(f"{self._name} did not start: {log_tail(self._log)}")

    async def stop(self) -> None:
        """Shut PostgreSQL down, since one that is killed leaves shared memory behind."""
        if self._alive and self._name == "postgres":
            await self._host.signal(signal.SIGQUIT)
            await self._clock.until(lambda: not self._alive, PATIENCE_S)

    def _exited(self, code: int | None) -> None:
        self._alive = False
        self._clock.record(Obstructed(f"{self._name} ended by itself: {log_tail(self._log)}", voids=True))
        self._clock.pulse()
