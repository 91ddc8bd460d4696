"""Waiting for an agent that cannot say when it is done, until it has nothing left to compute."""

import contextlib
from collections.abc import Callable

import psutil
import trio

from lab.conductor.bench import Bench
from lab.conductor.processes.servers import Server
from lab.conductor.waiting.clock import PATIENCE_S
from lab.hosts.confining.containment import SlowDisk
from lab.oracles.shared.stalls import IDLE_CPU_SHARE

_QUIET_S = 0.2
BRIEFLY_S = 0.03


async def until_idle(
    bench: Bench, server: Server, or_else: Callable[[], object] = bool, quiet_s: float = _QUIET_S
) -> None:
    """Return once the agent has used no CPU for a moment and waits for none, or as soon as `or_else` holds."""
    with trio.move_on_after(2 * PATIENCE_S):
        while server.up:
            used_s = server.cpu_s()
            if await bench.clock.until(or_else, quiet_s):
                return
            if abs(server.cpu_s() - used_s) < IDLE_CPU_SHARE * quiet_s and not _is_runnable(server):
                return


async def until_saved(bench: Bench, server: Server) -> None:
    """Let an agent finish saving a question that it has asked. No person would answer it sooner."""

    async def has_no_write_held() -> bool:
        return not SlowDisk(bench.scratch).holds_a_write

    with trio.move_on_after(PATIENCE_S):
        await until_idle(bench, server, quiet_s=BRIEFLY_S)
        if not await has_no_write_held():
            await bench.clock.poll(has_no_write_held)
            await until_idle(bench, server, quiet_s=BRIEFLY_S)


def _is_runnable(server: Server) -> bool:
    for process in server.host.processes():
        with contextlib.suppress(psutil.Error):
            states = [psutil.Process(thread.id).status() for thread in process.threads()]
            if psutil.STATUS_RUNNING in states or psutil.STATUS_DISK_SLEEP in states:
                return True
    return False
