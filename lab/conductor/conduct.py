"""Plays one schedule into one journal."""

import shutil
import traceback

import structlog

from lab.agents.optional.details import Project, details
from lab.agents.protocol import Shell
from lab.agents.registry import SHIPPED_ADAPTERS
from lab.conductor import ending
from lab.conductor.bench import open_bench
from lab.conductor.player import Player
from lab.conductor.processes.health import watch_health
from lab.conductor.serving.guest import run_with_guest
from lab.conductor.setup import Setup
from lab.conductor.steps import calls, processes
from lab.errors import Blocked
from lab.history.journal import Journal
from lab.history.kinds import INTERRUPTED
from lab.history.records import Obstructed, RunEnded
from lab.plugins import blame
from lab.schedule.steps import Create


def conduct(setup: Setup, journal: Journal, *, stop_fd: int | None = None) -> bool:
    """Play a schedule; return False if interrupted. Any failure is in the journal, and nothing is left running."""
    finished = True
    try:
        finished = run_with_guest(lambda: _play(setup, journal), stop_fd=stop_fd)
    except Exception as error:
        structlog.get_logger().error("the lab failed", traceback=traceback.format_exc())
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        journal.append(_obstacle(error, setup))
    if not finished:
        journal.append(Obstructed(INTERRUPTED))
    journal.append(RunEnded())
    return finished


def _obstacle(error: Exception, setup: Setup) -> Obstructed:
    if isinstance(error, Blocked):
        return Obstructed(str(error))
    if blamed := blame(error):
        return Obstructed(blamed, voids=True)
    reason = f"the lab itself failed ({type(error).__name__}: {error}); see lab.log"
    if setup.adapter.name not in SHIPPED_ADAPTERS:
        reason += f". The adapter {setup.adapter.name!r} may have returned something that its protocol does not allow"
    return Obstructed(reason)


def _missing_programs(setup: Setup) -> list[str]:
    if all(target.image for target in setup.targets.values()) or not setup.schedule.needs_server:
        return []
    needed = details(setup.adapter, Project).needed_programs(setup.schedule)
    if setup.schedule.effects and isinstance(setup.adapter, Shell):
        needed = needed | {"curl"}
    return sorted(name for name in needed if not shutil.which(name))


async def _play(setup: Setup, journal: Journal) -> None:
    schedule = setup.schedule
    if missing := _missing_programs(setup):
        journal.append(Obstructed(f"this schedule needs {' and '.join(missing)} on PATH; see `faultlab doctor`"))
        return
    if reasons := [client.missing for client in setup.clients.values() if client.missing]:
        journal.append(Obstructed(reasons[0]))
        return
    creates = [
        Create(verb="create", name=name, source=f"create: {name}")
        for name, conversation in schedule.conversations.items()
        if not conversation.later
    ]
    async with open_bench(setup, journal) as bench:
        try:
            await bench.assemble()
            for server in bench.servers.values():
                bench.nursery.start_soon(watch_health, bench, server)
            for conversation in bench.conversations.values() if setup.turns_are_calls else ():
                bench.nursery.start_soon(calls.approve_unasked, bench, conversation)
            player = Player(bench)
            bench.nursery.start_soon(player.play_whens)
            if schedule.needs_server:
                await processes.start(bench, next(iter(bench.servers.values())), 0)
                await player.play([*creates, *schedule.steps])
                await ending.end(bench, player)
            else:
                await player.play(schedule.steps)
                await player.join_all()
        except Blocked as error:
            bench.clock.record(Obstructed(str(error)))
        finally:
            if bench.live:
                recording = bench.live.recording(setup.folder.schedule.read_text(encoding="utf-8"))
                setup.folder.recording.write_text(recording, encoding="utf-8")
