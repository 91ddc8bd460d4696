"""Plays one schedule into one journal."""

import traceback

import structlog

from lab.conductor import ending
from lab.conductor.bench import open_bench
from lab.conductor.clock import Clock
from lab.conductor.guest import run_as_guest
from lab.conductor.health import watch_health
from lab.conductor.player import Player
from lab.conductor.setup import Setup
from lab.conductor.steps import processes
from lab.errors import Blocked
from lab.history.journal import Journal
from lab.history.records import Obstructed, RunEnded
from lab.schedule.steps import Create
from lab.targets.openhands.launch import missing_tools


def conduct(setup: Setup, journal: Journal, *, stop_fd: int | None = None) -> bool:
    """False if it was interrupted. Whatever goes wrong is in the journal, and nothing is left running."""
    finished = True
    try:
        finished = run_as_guest(lambda: _play(setup, journal), stop_fd=stop_fd)
    except Exception as error:
        structlog.get_logger().error("the lab failed", traceback=traceback.format_exc())
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        journal.append(Obstructed(f"the lab itself failed ({type(error).__name__}: {error}); see lab.log"))
    if not finished:
        journal.append(Obstructed("the run was interrupted"))
    journal.append(RunEnded())
    return finished


async def _play(setup: Setup, journal: Journal) -> None:
    clock, schedule = Clock(journal), setup.schedule
    if missing := missing_tools(schedule, setup.targets.values()):
        clock.record(Obstructed(f"this schedule needs {' and '.join(missing)} on PATH; see `faultlab doctor`"))
        return
    if reasons := [each.missing for each in setup.clients.values() if each.missing]:
        clock.record(Obstructed(reasons[0]))
        return
    creates = [
        Create(verb="create", name=name, source=f"create: {name}")
        for name, conversation in schedule.conversations.items()
        if not conversation.later
    ]
    async with open_bench(setup, clock) as (bench, nursery):
        clock.on_shortage = nursery.cancel_scope.cancel  # no verdict will stand, so there is no use in going on
        try:
            await bench.assemble(nursery)
            for server in bench.servers.values():
                nursery.start_soon(watch_health, bench, server)
            player = Player(bench)
            if schedule.needs_server:
                await processes.start(bench, next(iter(bench.servers.values())), 0)
                await player.play([*creates, *schedule.steps])
                await ending.end(bench, player)
            else:
                await player.play(schedule.steps)
                await player.join_all()
        except Blocked as error:
            clock.record(Obstructed(str(error)))
        finally:
            if bench.live:
                recording = bench.live.recording(setup.folder.schedule.read_text(encoding="utf-8"))
                setup.folder.recording.write_text(recording, encoding="utf-8")
