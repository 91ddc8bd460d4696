"""`elapse`: time for the server's own timers, with none of the lab's sockets keeping a conversation in use."""

import trio

from lab.conductor.sessions.conversations import Conversation
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.settling import ConversationWaiter
from lab.history.records import LeftAlone
from lab.schedule import steps


async def elapse(context: StepContext, step: steps.Elapse) -> None:
    bench = context.bench
    context.issued.set()
    left: dict[Conversation, tuple[int, bool]] = {}  # since which record, and whether it had a lease

    async def leave(conversation: Conversation) -> None:
        """Close a conversation's feeds, once its run has been followed to its end."""
        waiter = ConversationWaiter(bench, conversation, in_when=context.in_when)
        await bench.clock.until(lambda: not (waiter.unsettled() or conversation.pending.work))
        left[conversation] = len(bench.clock.journal.entries), bench.leases.is_held(conversation)
        for feed in conversation.feeds.values():
            feed.leave()

    async with trio.open_nursery() as nursery:
        for conversation in bench.conversations.values():
            if conversation.declared and not conversation.deleted:
                nursery.start_soon(leave, conversation)
        await bench.clock.pass_time(step.seconds)
        nursery.cancel_scope.cancel()
    for conversation, (since, leased) in left.items():
        evicted = not bench.leases.is_held(conversation) if leased else None
        bench.clock.record(LeftAlone(conversation.name, since, evicted))
