"""Steps that break and heal links, and what is at their far ends."""

import contextlib
from collections.abc import Iterator

from lab.conductor.bench import Bench
from lab.conductor.clock import GRACE_S, PATIENCE_S
from lab.conductor.guest import on_asyncio
from lab.conductor.turn import Turn
from lab.errors import Blocked
from lab.history.records import FaultInjected, FaultLifted
from lab.schedule import steps
from peers.proxy.link import CannotInject, Degradation, Link


async def cut(turn: Turn, step: steps.Cut) -> None:
    with _link(turn, step) as link:
        await link.cut(step.how, inside=step.inside)
    observer = turn.bench.observers.get(step.link)
    if observer and (socket := observer.socket) and not observer.client:
        socket.hear()
        await turn.bench.clock.until(lambda: socket.closed, PATIENCE_S)


async def degrade(turn: Turn, step: steps.Degrade) -> None:
    degradation = Degradation(
        latency_s=step.latency_s,
        jitter_s=step.jitter_s,
        bytes_per_s=step.bytes_per_s,
        slice_bytes=step.slice_bytes,
        lose=step.lose,
    )
    with _link(turn, step) as link:
        await link.degrade(degradation)


async def heal(turn: Turn, step: steps.LinkStep) -> None:
    observer = turn.bench.observers.get(step.link)
    if observer and observer.socket and observer.socket.deaf:
        turn.bench.clock.record(FaultLifted("deafen", observer.name))
        observer.socket.hear()
    with _link(turn, step) as link:
        await restore(link)


async def webhook(turn: Turn, step: steps.Webhook) -> None:
    set_receiver(turn.bench, step.manner)


def set_receiver(bench: Bench, manner: str) -> None:
    if bench.webhooks.manner != "accept":
        bench.clock.record(FaultLifted("webhook", "webhook"))
    if manner != "accept":
        bench.clock.record(FaultInjected("webhook", "webhook", manner))
    bench.webhooks.behave(manner)


async def mcp(turn: Turn, step: steps.Mcp) -> None:
    await set_mcp_server(turn.bench, step.manner)


async def set_mcp_server(bench: Bench, manner: str) -> None:
    """`slow` and `dead` last. After `changed`, the clients get a moment in which to ask for the new list."""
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
def _link(turn: Turn, step: steps.LinkStep) -> Iterator[Link]:
    try:
        yield turn.bench.links[f"api/{turn.server.name}" if step.link == "api" else step.link]
    except CannotInject as error:
        raise Blocked(f"`{step.source}` did not land: {error}") from None
