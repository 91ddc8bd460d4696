"""One call to the server, with all that the lab keeps track of around it."""

import contextlib
from urllib.parse import urlsplit

import httpx
import trio

from lab.conductor.aftermath import after_call
from lab.conductor.clock import GRACE_S, PATIENCE_S
from lab.conductor.conversations import Conversation
from lab.conductor.turn import Turn
from lab.errors import Blocked
from lab.schedule.steps import ApiStep
from lab.targets.openhands import api
from peers.clients.consumer import Consumer
from peers.clients.records import CallEnded, CallInvoked

_READS = ("history", "status", "read", "export")


async def call(
    turn: Turn,
    conversation: Conversation | None,
    asked: api.ApiRequest,
    *,
    follows: int | None = None,
    needs_route: bool = True,
) -> CallEnded:
    operation, name = api.classify(asked), conversation.name if conversation else None
    invoked = CallInvoked(
        getattr(turn.step, "via", None) or turn.lane,
        turn.server.name,
        name,
        asked.method,
        asked.path,
        asked.body,
        follows,
    )
    if conversation is None:
        ended = await _exchange(turn, invoked, operation.op)
    else:
        conversation.open_calls[operation.op] += 1
        try:
            ended = await _call_about(turn, conversation, invoked, operation)
        finally:
            conversation.open_calls[operation.op] -= 1
            turn.bench.clock.pulse()
    turn.answered.set()
    if needs_route and ended.status in (404, 405) and not await _has_route(turn, asked):
        raise Blocked(f"this target has no route for `{turn.step.source}` ({asked.method} answered {ended.status})")
    await after_call(turn.bench, turn.server, conversation, operation.op, ended)
    return ended


async def _call_about(
    turn: Turn, conversation: Conversation, invoked: CallInvoked, operation: api.Operation
) -> CallEnded:
    bench, server, op = turn.bench, turn.server, operation.op
    owner = bench.leases.owner(conversation) if len(bench.servers) > 1 else None
    if owner and owner is not server and owner.frozen:
        await bench.leases.outwait([conversation])
    bench.note_lease(conversation)
    feed = None if op in (*_READS, "create") else await bench.feed(conversation, server)
    if feed:
        bench.note_lease(conversation, claimant=server)
    for each in conversation.feeds.values() if invoked.follows is None else ():
        each.activity.reached.clear()
    if op == "delete":
        bench.read_storage(conversation)
        bench.look(server)  # while its processes can still say whose they are
    moment = feed.activity.asking(op) if feed else 0
    ended = await _exchange(turn, invoked, op)
    if feed:
        await bench.flush(feed.socket, server)
        accepted = None if ended.outcome == "unknown" else (ended.status or 400) < 300
        feed.activity.answered(op, operation.text, moment, accepted)
    bench.note_lease(conversation, claimant=server)
    if ended.outcome == "ok" and op not in _READS:
        conversation.home = server.name
        conversation.deleted |= op == "delete"
    return ended


async def _exchange(turn: Turn, invoked: CallInvoked, op: str) -> CallEnded:
    bench, server, within_s = turn.bench, turn.server, turn.step.within_s

    async def sent() -> None:
        """A round trip behind the request: by then the server has taken it up, and later steps come later."""
        conversation = bench.conversations.get(invoked.conversation or "")
        if conversation and (feed := conversation.feeds.get(server.name)):
            await bench.flush(feed.socket, server, GRACE_S)
        turn.issued.set()

    consumer = _consumer(turn)
    watch = bench.clock.stopwatch("answer", within_s, invoked.conversation, cpu_s=server.cpu_s)
    seq = watch.began_seq + 1  # the call's own record comes next
    async with trio.open_nursery() as nursery:
        nursery.start_soon(watch.mark, op, seq)
        if consumer:
            turn.issued.set()
            text = api.classify(api.ApiRequest(invoked.method, invoked.path, invoked.body)).text
            ended = await consumer.call(invoked, op, text, within_s=within_s)
        else:
            ended = await bench.rest.call(
                invoked,
                port=bench.port_of(f"api/{server.name}", server.port),
                within_s=within_s,
                headers=server.headers,
                also_ok=api.also_ok(op),
                on_sent=(lambda: bench.nursery.start_soon(sent)) if turn.step.background or turn.in_when else None,
            )
        nursery.cancel_scope.cancel()
    if ended.error == "timeout":
        watch.stop(False, op, ref=seq)
    return ended


def _consumer(turn: Turn) -> Consumer | None:
    if not (isinstance(turn.step, ApiStep) and turn.step.via):
        return None
    observer = turn.bench.observers[turn.step.via]
    if not (
        isinstance(observer.socket, Consumer) and observer.connected and observer.conversation is turn.conversation
    ):
        raise Blocked(f"`{turn.step.source}`: {observer.name!r} is not attached to {turn.conversation.name!r}")
    return observer.socket


async def _has_route(turn: Turn, asked: api.ApiRequest) -> bool:
    """A 404 may mean the conversation or the route. Only a missing route also gives 404 for a wrong method."""
    with trio.move_on_after(PATIENCE_S), contextlib.suppress(httpx.RequestError):
        url = f"http://127.0.0.1:{turn.server.port}{urlsplit(asked.path).path}"
        return (await turn.bench.rest.http.options(url)).status_code != 404
    return True
