"""Waiting for an agent that cannot say when it is done, until it has nothing left to compute."""

import contextlib
from collections.abc import Callable

import psutil
import trio

from lab.conductor.bench import Bench
from lab.conductor.processes.servers import Server
from lab.conductor.waiting.clock import PATIENCE_S
from lab.oracles.shared.stalls import IDLE_CPU_SHARE

_QUIET_S = 0.2


async def until_idle(bench: Bench, server: Server, or_else: Callable[[], object] = bool) -> None:
    """Return once the agent has used no CPU for a moment and waits for none, or as soon as `or_else` holds."""
    with trio.move_on_after(2 * PATIENCE_S):
        while server.up:
            used_s = server.cpu_s()
            if await bench.clock.until(or_else, _QUIET_S):
                return
            if abs(server.cpu_s() - used_s) < IDLE_CPU_SHARE * _QUIET_S and not _is_runnable(server):
                return


def _is_runnable(server: Server) -> bool:
    for process in server.host.processes():
        with contextlib.suppress(psutil.Error):
            states = [psutil.Process(thread.id).status() for thread in process.threads()]
            if psutil.STATUS_RUNNING in states or psutil.STATUS_DISK_SLEEP in states:
                return True
    return False
