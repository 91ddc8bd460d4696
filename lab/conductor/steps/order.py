"""Steps that only put things in order."""

from lab.conductor.calling import invoke
from lab.conductor.settling import Watch
from lab.conductor.turn import Turn
from lab.errors import Blocked
from lab.schedule import steps


async def reach(turn: Turn, step: steps.Reach) -> None:
    """Under `times: N` it waits for N arrivals."""
    bench = turn.bench
    turn.issued.set()
    watch = bench.clock.stopwatch("barrier", step.within_s, turn.conversation.name)
    met = await bench.clock.until(lambda: bench.points.arrivals[step.barrier] > turn.repeat, step.within_s)
    state = Watch(bench, turn.conversation, in_when=turn.in_when)
    reason, seen = ("", "") if met else (state.unsettled(), state.seen())
    if not watch.stop(met, step.barrier, reason=reason, seen=seen):
        raise Blocked(f"nothing reached {step.barrier!r} in {step.within_s:g} s; in {turn.conversation.name!r} {seen}")


async def release(turn: Turn, step: steps.Release) -> None:
    turn.bench.points.release(step.barrier)


async def join(turn: Turn, step: steps.Join) -> None:
    """A call that is never answered ends by its own `within`, so only a step that never began can block."""
    turn.issued.set()
    started = turn.backgrounds
    if not await turn.bench.clock.until(lambda: step.name in started, step.within_s):
        raise Blocked(f"the background step {step.name!r} had not begun after {step.within_s:g} s")
    await turn.bench.clock.until(lambda: all(done.is_set() for done in started[step.name]), step.within_s)


async def wait(turn: Turn, step: steps.Wait) -> None:
    turn.issued.set()
    watch = turn.watch()
    if not await watch.reach(step.status, step.within_s):
        raise Blocked(f"{turn.conversation.name!r} was not {step.status} in {step.within_s:g} s; {watch.seen()}")


async def settle(turn: Turn, step: steps.Settle) -> None:
    """Wait until the conversation is at rest. If that is to ask about a call that the model repeated, approve it."""
    turn.issued.set()
    watch, repeats = turn.watch(), turn.conversation.repeats
    while await watch.settle(step.within_s) and repeats.unapproved:
        repeats.unapproved = False
        if await watch.status(step.within_s) != "waiting_for_confirmation":
            return
        await invoke(turn, turn.conversation, "approve")
