"""Steps that break and heal links, and what is at their far ends."""

import contextlib
from collections.abc import Iterator

from lab.conductor.bench import Bench
from lab.conductor.serving.guest import on_asyncio
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S
from lab.errors import Blocked
from lab.history.records import FaultInjected, FaultLifted
from lab.schedule import steps
from peers.proxy.link import CannotInject, Degradation, Link


async def cut(context: StepContext, step: steps.Cut) -> None:
    with _link(context, step) as link:
        await link.cut(step.how, inside=step.inside)
    observer = context.bench.observers.get(step.link)
    if observer and (socket := observer.socket) and not observer.client:
        socket.hear()
        await context.bench.clock.until(lambda: socket.closed, PATIENCE_S)


async def degrade(context: StepContext, step: steps.Degrade) -> None:
    degradation = Degradation(
        latency_s=step.latency_s,
        jitter_s=step.jitter_s,
        bytes_per_s=step.bytes_per_s,
        slice_bytes=step.slice_bytes,
        lose=step.lose,
    )
    with _link(context, step) as link:
        await link.degrade(degradation)


async def heal(context: StepContext, step: steps.LinkStep) -> None:
    observer = context.bench.observers.get(step.link)
    if observer and observer.socket and observer.socket.deaf:
        context.bench.clock.record(FaultLifted("deafen", observer.name))
        observer.socket.hear()
    with _link(context, step) as link:
        await restore(link)


async def webhook(context: StepContext, step: steps.Webhook) -> None:
    set_receiver(context.bench, step.manner)


def set_receiver(bench: Bench, manner: str) -> None:
    if bench.webhooks.manner != "accept":
        bench.clock.record(FaultLifted("webhook", "webhook"))
    if manner != "accept":
        bench.clock.record(FaultInjected("webhook", "webhook", manner))
    bench.webhooks.behave(manner)


async def mcp(context: StepContext, step: steps.Mcp) -> None:
    await set_mcp_server(context.bench, step.manner)


async def set_mcp_server(bench: Bench, manner: str) -> None:
    """Set the MCP server's manner. `slow` and `dead` last; after `changed`, clients get a moment to list the tools."""
    assert bench.mcp
    if manner != "changed":
        bench.clock.record(FaultLifted("mcp", "mcp"))
    if manner != "healthy":
        bench.clock.record(FaultInjected("mcp", "mcp", manner))
    listed = bench.work.tool_lists
    told = await on_asyncio(bench.mcp.behave(manner))
    await bench.clock.until(lambda: bench.work.tool_lists >= listed + told, GRACE_S)


async def restore(link: Link) -> None:
    try:
        if link.faulty:
            await link.heal()
    except CannotInject as error:
        raise Blocked(f"a link could not be healed: {error}") from None


@contextlib.contextmanager
def _link(context: StepContext, step: steps.LinkStep) -> Iterator[Link]:
    try:
        yield context.bench.links[f"api/{context.server.name}" if step.link == "api" else step.link]
    except CannotInject as error:
        raise Blocked(f"`{step.source}` did not land: {error}") from None
