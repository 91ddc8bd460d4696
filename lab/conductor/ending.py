"""After the last step: undo every fault, let things come to rest, and read what is there. Nothing is sent or run."""

import trio

from lab.conductor.bench import Bench
from lab.conductor.conversations import Conversation
from lab.conductor.player import Player
from lab.conductor.servers import Server
from lab.conductor.settling import Watch
from lab.conductor.steps import calls, processes
from lab.conductor.turn import Turn
from lab.history.records import FaultLifted, Obstructed, StepBegan
from lab.schedule.model import Schedule
from lab.schedule.steps import ReadHistory, Step
from lab.targets.openhands import storage
from peers.provider.script import Hold

_WITHIN_S = Step(verb="").within_s


async def end(bench: Bench, player: Player) -> None:
    bench.clock.record(StepBegan("ending", 0, "undo the faults, settle and read"))
    fired = -1
    while fired != bench.whens_fired:  # a `when` that is reached only now may break things again
        fired = bench.whens_fired
        await _restore(bench)
        await player.join_all()
        await _revive(bench)
        async with trio.open_nursery() as nursery:
            for conversation in _remaining(bench):
                nursery.start_soon(_settle, bench, conversation)
    if not player.obstructed:
        for reason in _never_reached(bench):
            bench.clock.record(Obstructed(reason))
    bench.points.armed.clear()
    for conversation in _remaining(bench):
        step = ReadHistory(
            verb="history",
            source="history",
            conversation=conversation.name,
            server=_owner(bench, conversation).name,
        )
        await calls.read_history(Turn(bench, step, "ending"), step)
    bench.read_storage()


async def _restore(bench: Bench) -> None:
    bench.points.release_all()
    bench.provider.end_stalls()
    for observer in bench.observers.values():
        if observer.socket and observer.socket.deaf:
            bench.clock.record(FaultLifted("deafen", observer.name))
            observer.socket.hear()
    for link in bench.links.values():
        if link.faulty:
            await link.heal()


async def _revive(bench: Bench) -> None:
    """The last declared server that has ever run, so that an upgrade is not undone."""
    servers = list(bench.servers.values())
    await bench.clock.until(lambda: all(each.state in ("up", "down") for each in servers), _WITHIN_S)
    if not any(each.up for each in servers):
        await processes.start(bench, [each for each in servers if each.life][-1], _WITHIN_S)


def _remaining(bench: Bench) -> list[Conversation]:
    return [each for each in bench.conversations.values() if each.declared and not each.deleted]


async def _settle(bench: Bench, conversation: Conversation) -> None:
    await Watch(bench, conversation).settle(_WITHIN_S)


def _owner(bench: Bench, conversation: Conversation) -> Server:
    """A deposed owner still answers, with a stale history, so the lease on disk decides."""
    lease = storage.load_lease(bench.folder_of(conversation))
    owners = [each for each in bench.servers.values() if each.up and lease and each.pid == lease.pid]
    return owners[0] if owners else bench.home_of(conversation)


def _never_reached(bench: Bench) -> list[str]:
    barriers = _scripted_barriers(bench.setup.schedule) - set(bench.points.arrivals)
    return [f"nothing reached the barrier {name!r}" for name in sorted(barriers)] + [
        f"nothing reached the point {point.removesuffix('#1')}" for point in bench.points.armed
    ]


def _scripted_barriers(schedule: Schedule) -> set[str]:
    names: set[str | None] = set()
    for reply in (reply for each in schedule.conversations.values() for reply in each.replies):
        names |= {reply.hold, *(part.barrier for part in reply.text if isinstance(part, Hold))}
        names |= {name for call in reply.calls for name in (call.hold, call.hold_before)}
    return set(filter(None, names))
