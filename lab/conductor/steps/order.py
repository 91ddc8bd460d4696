"""Steps that only put things in order."""

from lab.conductor.sessions.calling import invoke
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.idleness import BRIEFLY_S, until_idle
from lab.conductor.waiting.settling import ConversationWaiter
from lab.errors import Blocked
from lab.schedule import steps


async def reach(context: StepContext, step: steps.Reach) -> None:
    """Wait for an arrival at a barrier; under `times: N`, for N of them."""
    bench = context.bench
    context.issued.set()
    timer = bench.clock.stopwatch("barrier", step.within_s, context.conversation.name)
    waiter = ConversationWaiter(bench, context.conversation, in_when=context.in_when)
    others = [ConversationWaiter(bench, each, in_when=context.in_when) for each in bench.conversations.values()]

    def reached() -> bool:
        return bench.points.arrivals[step.barrier] > context.repeat

    await bench.clock.until(lambda: reached() or all(each.is_over() for each in others), step.within_s)
    met, in_time = reached(), "" if waiter.is_over() else f" in {step.within_s:g} s"
    reason, seen = ("", "") if met else (waiter.unsettled(), waiter.seen())
    if not timer.stop(met, step.barrier, reason=reason, seen=seen):
        raise Blocked(f"nothing reached {step.barrier!r}{in_time}; in {context.conversation.name!r} {seen}")
    if bench.setup.turns_are_calls:  # or else the next step would race with what the agent saves in the background
        await until_idle(bench, context.server, quiet_s=BRIEFLY_S)


async def release(context: StepContext, step: steps.Release) -> None:
    context.bench.points.release(step.barrier)


async def join(context: StepContext, step: steps.Join) -> None:
    """Wait for a background step. An unanswered call ends by its own `within`, so only one that never began blocks."""
    context.issued.set()
    started = context.backgrounds
    if not await context.bench.clock.until(lambda: step.name in started, step.within_s):
        raise Blocked(f"the background step {step.name!r} had not begun after {step.within_s:g} s")
    await context.bench.clock.until(lambda: all(done.is_set() for done in started[step.name]), step.within_s)


async def wait(context: StepContext, step: steps.Wait) -> None:
    context.issued.set()
    waiter = context.waiter()
    if not await waiter.reach(step.status, step.within_s):
        in_time = "" if waiter.is_over() else f" in {step.within_s:g} s"
        raise Blocked(f"{context.conversation.name!r} was not {step.status}{in_time}; {waiter.seen()}")


async def settle(context: StepContext, step: steps.Settle) -> None:
    """Wait until the conversation is at rest. If that is to ask about a call that the model repeated, approve it."""
    context.issued.set()
    waiter, repeats = context.waiter(), context.conversation.repeats
    while await waiter.settle(step.within_s) and repeats.unapproved:
        repeats.unapproved = False
        if await waiter.status(step.within_s) != "waiting_for_confirmation":
            return
        await invoke(context, context.conversation, "approve")
