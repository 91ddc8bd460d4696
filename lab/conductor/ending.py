"""After the last step: undo every fault, let things come to rest, and read what is there. Nothing is sent or run."""

import contextlib
import errno
import os

import trio

from lab.conductor.bench import Bench
from lab.conductor.player import Player
from lab.conductor.processes.health import probe
from lab.conductor.sessions.aftermath import after_subagents
from lab.conductor.sessions.calling import invoke
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.step_context import StepContext
from lab.conductor.steps import calls, links, order, processes
from lab.conductor.waiting.settling import ConversationWaiter
from lab.errors import Blocked
from lab.history.records import FaultInjected, FaultLifted, Obstructed, RanShort, StepBegan
from lab.history.room import SHORTAGE_ERRORS
from lab.schedule.model import Schedule
from lab.schedule.points import never_reached
from lab.schedule.steps import ReadHistory, Settle, Step
from peers.provider.script import Hold
from witnesses.records import LogRead

_WITHIN_S = Step(verb="").within_s


async def end(bench: Bench, player: Player) -> None:
    bench.clock.record(StepBegan("ending", 0, "undo the faults, settle and read"))
    fired = -1
    while fired != bench.points.whens_fired:  # a `when` that is reached only now may break things again
        fired = bench.points.whens_fired
        await _restore(bench)
        await player.join_all()
        await _revive(bench)
        async with trio.open_nursery() as nursery:
            for conversation in _remaining(bench):
                step = Settle(verb="settle", source="settle", conversation=conversation.name)
                nursery.start_soon(order.settle, StepContext(bench, step, "ending"), step)
    if not player.obstructed:
        for reason in _never_reached(bench):
            bench.clock.record(Obstructed(reason))
    bench.points.armed.clear()
    for conversation in _remaining(bench):
        await _read(bench, conversation)
        bench.leases.note_if_aged(conversation)
        if conversation.pending.delegated:
            await after_subagents(bench, conversation)
    bench.read_storage()
    for server in filter(lambda each: each.life, bench.servers.values()):
        await probe(bench, server, always_record=True)
        bench.census(server, "end")
        log = bench.setup.folder.server_log(server.name)
        said = log.read_text(errors="replace") if log.exists() else ""
        bench.clock.record(LogRead(server.name, said))
        if lacking := _unplanted_shortage(bench, said):
            bench.clock.record(RanShort(f"server {server.name!r} logged {lacking!r}, which no step had planted"))


def _unplanted_shortage(bench: Bench, log: str) -> str | None:
    """Return a logged shortage that no step planted. The room may be back once a failed write's file is gone."""
    faults = (entry.record for entry in bench.clock.journal.entries if isinstance(entry.record, FaultInjected))
    planted = {getattr(errno, fault.detail) for fault in faults if fault.fault == "disk"}
    errors = (f"OSError: [Errno {number}] {os.strerror(number)}" for number in set(SHORTAGE_ERRORS) - planted)
    return next((error for error in errors if error in log), None)


async def _read(bench: Bench, conversation: Conversation) -> None:
    """Read the history from the server that the lease names, since a deposed owner answers with a stale one."""
    owner = bench.leases.owner(conversation) or bench.home_of(conversation)
    step = ReadHistory(verb="history", source="history", conversation=conversation.name, server=owner.name)
    ops = bench.setup.adapter.capabilities.ops
    if "history" in ops:
        await calls.read_history(StepContext(bench, step, "ending"), step)
    if conversation.spec.secrets and "export" in ops:
        with contextlib.suppress(Blocked):  # a release with no export has one surface fewer
            await invoke(StepContext(bench, step, "ending"), conversation, "export")


async def _restore(bench: Bench) -> None:
    bench.points.release_all()
    bench.provider.end_stalls()
    links.set_receiver(bench, "accept")
    if bench.mcp:
        await links.set_mcp_server(bench, "healthy")
    for server in bench.servers.values():
        if server.frozen:
            await server.thaw()
    deaf = [(each, each.socket) for each in bench.observers.values() if each.socket and each.socket.deaf]
    for conversation in {each.conversation for each, _ in deaf}:
        # the last chance to see whether one starves others
        await ConversationWaiter(bench, conversation).let_observers_catch_up()
    for observer, socket in deaf:
        bench.clock.record(FaultLifted("deafen", observer.name))
        socket.hear()
    if deaf:
        for observer in bench.observers.values():
            observer.gave_up_at = None
    for link in bench.links.values():
        await links.restore(link)


async def _revive(bench: Bench) -> None:
    """If no server is up, start the last declared one that has ever run, so that an upgrade is not undone."""
    servers = list(bench.servers.values())
    timer = bench.clock.stopwatch("exit", _WITHIN_S)
    await bench.clock.until(lambda: all(each.state in ("up", "down") for each in servers), _WITHIN_S)
    for server in servers:
        if server.state == "stopping":  # though the lab holds nothing any more
            timer.stop(False, server.name)
    if not any(each.up for each in servers):
        await processes.start(bench, [each for each in servers if each.life][-1], _WITHIN_S)


def _remaining(bench: Bench) -> list[Conversation]:
    return [each for each in bench.conversations.values() if each.declared and not each.deleted]


def _never_reached(bench: Bench) -> list[str]:
    missed = [point for point, when in bench.points.armed.items() if not when.optional]
    barriers = _scripted_barriers(bench.setup.schedule) - set(bench.points.arrivals)
    return [
        *(f"nothing reached the barrier {name!r}" for name in sorted(barriers)),
        *(never_reached(point) for point in missed),
        *(f"no frame came for {name!r} to inject ahead of" for name, each in bench.observers.items() if each.to_inject),
    ]


def _scripted_barriers(schedule: Schedule) -> set[str]:
    names: set[str | None] = set()
    for reply in (reply for each in schedule.conversations.values() for reply in each.replies):
        names |= {reply.hold, *(part.barrier for part in reply.text if isinstance(part, Hold))}
        names |= {name for call in reply.calls for name in (call.hold, call.hold_before)}
    return set(filter(None, names))
