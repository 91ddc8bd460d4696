"""Steps that start, end and freeze servers."""

import contextlib
import signal

import psutil
import trio

from lab.conductor.bench import Bench
from lab.conductor.processes.servers import Server
from lab.conductor.sessions.aftermath import await_gone
from lab.conductor.sessions.feed import Feed
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.clock import PATIENCE_S
from lab.conductor.waiting.idleness import until_idle
from lab.errors import Blocked
from lab.history.kinds import POWER_LOSS, UNSAVED
from lab.history.records import FaultInjected
from lab.hosts.confining.containment import SlowDisk
from lab.hosts.confining.power import VolatileDisk
from lab.schedule import steps
from peers.clients.socket import Socket

_MOST_PATHS = 3  # that the record of a power loss names


async def control(context: StepContext, step: steps.ProcessStep) -> None:
    bench, server = context.bench, context.server
    if step.verb == "start":
        context.issued.set()
        await start(bench, server, step.within_s)
    elif step.verb == "thaw":
        if server.frozen:
            await server.thaw()
    elif not server.alive:
        raise Blocked(f"`{step.source}` did not land: server {server.name!r} is not running")
    elif step.verb == "freeze":
        bench.clock.record(FaultInjected("freeze", server.name))
        await server.freeze()
    else:
        await _end(context, step)


async def _end(context: StepContext, step: steps.ProcessStep) -> None:
    bench, server, life = context.bench, context.server, context.server.life
    if step.verb == "stop":
        bench.look(server)  # while their parents can still say whose they are
    detail = ""
    if step.verb == "kill" and await _let_it_save(bench, server) and SlowDisk(bench.scratch).holds_a_write:
        detail = UNSAVED
    bench.clock.record(FaultInjected(step.verb, server.name, detail))
    await server.end(signal.SIGKILL if step.verb == "kill" else signal.SIGTERM)
    context.issued.set()
    timer = bench.clock.stopwatch("exit", step.within_s)
    if timer.stop(await bench.clock.until(lambda: not server.alive or server.life != life, step.within_s), server.name):
        context.answered.set()
        await _see_it_gone(bench, server, life)
        if step.verb == "stop" and server.life == life:
            await await_gone(bench, server, "stop", lambda _: True)


async def _let_it_save(bench: Bench, server: Server) -> bool:
    """Wait where a kill would race with what a parked agent saves in the background, and return whether it would."""
    if races := bool(bench.setup.turns_are_calls and bench.points.holding("") and not server.frozen):
        await until_idle(bench, server)
    return races


async def lose_power(context: StepContext, step: steps.PowerLoss) -> None:
    bench = context.bench
    lives = {server: server.life for server in bench.servers.values() if server.alive}
    if not (context.server.alive if step.server else lives):
        raise Blocked(f"`{step.source}` did not land: server {context.server.name!r} is not running")
    if step.server and len(lives) > 1:
        raise Blocked(f"`{step.source}` would take the storage from another server that is running; name no server")
    async with bench.power:
        for server in lives:
            await _let_it_save(bench, server)
        for server in lives:
            bench.clock.record(FaultInjected("kill", server.name, POWER_LOSS))
            await server.end(signal.SIGKILL)
        context.issued.set()
        with trio.move_on_after(step.within_s) as waiting:
            await bench.clock.poll(lambda: _kill_all(bench))
        if waiting.cancelled_caught:
            raise Blocked(f"`{step.source}` did not land: a process of the agent outlived SIGKILL")
        if lost := VolatileDisk(bench.scratch, bench.setup.folder.storage).lose_power(names=step.names):
            more = f" and {len(lost) - _MOST_PATHS} more" if lost[_MOST_PATHS:] else ""
            bench.clock.record(FaultInjected("unsynced", "storage", f"lost in {', '.join(lost[:_MOST_PATHS])}{more}"))
    context.answered.set()
    for server, life in lives.items():
        await _see_it_gone(bench, server, life)


async def _kill_all(bench: Bench) -> bool:
    """Kill all that any server has started, and return whether there was nothing left."""
    left = [process for server in bench.servers.values() for process in server.host.processes()]
    for process in left:
        with contextlib.suppress(psutil.Error):
            process.kill()
    return not left and not any(server.alive for server in bench.servers.values())


async def start(bench: Bench, server: Server, within_s: float) -> None:
    if not await bench.clock.until(lambda: server.state in ("up", "down"), within_s):
        raise Blocked(f"server {server.name!r} cannot be started: it is still {server.state}")
    async with bench.power:  # in another lane, a power loss may not be over
        pass
    if not server.alive:
        conversations = list(bench.conversations.values())
        await bench.leases.let_lapse(conversations)
        for each in conversations:
            bench.note_lease(each)
        await server.start(within_s)
        for each in conversations:
            bench.note_lease(each, claimant=server)


async def _see_it_gone(bench: Bench, server: Server, life: int) -> None:
    """Take in the last that it wrote, so that the next step starts from the same place every time."""
    feeds = [feed for each in bench.conversations.values() for feed in each.feeds.values()]
    sockets: list[Feed | Socket] = [feed for feed in feeds if feed.server is server]
    for each in bench.observers.values():
        held = bench.points.holding(f"frame/{each.name}/") or bench.links[each.name].faulty
        if each.server is server and each.socket and not (each.socket.deaf or each.client or held):
            sockets.append(each.socket)
    await bench.clock.until(lambda: server.life != life or all(socket.closed for socket in sockets), PATIENCE_S)
    bench.read_storage()
    if not any(each.alive for each in bench.servers.values()):
        for conversation in bench.conversations.values():
            conversation.pending.work.clear()
