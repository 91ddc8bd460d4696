"""One call to the server, with all that the lab keeps track of around it."""

import contextlib
import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import cast
from urllib.parse import urlsplit

import httpx
import trio

from lab.agents.optional.details import Classified
from lab.agents.seen import check_word
from lab.agents.session import Ask, Declined, HttpAnswer, HttpRequest, Result
from lab.conductor.sessions.aftermath import after_call
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S
from lab.errors import Blocked
from lab.history.kinds import Op, Outcome
from lab.schedule.steps import ApiStep
from peers.clients.consumer import Consumer
from peers.clients.records import CallEnded, CallInvoked
from peers.clients.rest import answered

_READS = ("history", "status", "read", "export")
_OUTCOMES = {"accepted": "ok", "busy": "fail", "refused": "fail", "unknown": "unknown"}

Perform = Callable[[int], Awaitable[CallEnded]]  # carries out a call, given the number of its record


class _Wire:
    """The `Wire` for one operation."""

    def __init__(self, context: StepContext, conversation: Conversation, ask: Ask) -> None:
        self._context, self._conversation, self._ask = context, conversation, ask
        self.ended: list[CallEnded] = []  # the calls that were the operation itself

    async def http(self, request: HttpRequest, *, next_page: bool = False) -> HttpAnswer:
        ended = await self._send(request, follows=self.ended[-1].call if next_page and self.ended else None)
        return HttpAnswer(cast(Outcome, ended.outcome), ended.status, ended.body)

    async def stream(self, request: HttpRequest, *, wait: bool = True) -> None:
        await self._open(request, wait=wait, is_turn=False)

    async def turn(self, request: HttpRequest) -> None:
        await self._open(request, wait=False, is_turn=True)

    async def _open(self, request: HttpRequest, *, wait: bool, is_turn: bool) -> None:
        bench, server = self._context.bench, self._context.server

        async def perform(call: int) -> CallEnded:
            port = bench.port_of(f"api/{server.name}", server.port)
            opened = server.connection.open_request(self._conversation.name, call, request, port, is_turn=is_turn)
            if not wait:
                return CallEnded(call, "ok", None, "")
            await bench.clock.until(lambda: opened.closed or (opened.status or 300) < 300)
            if opened.status is None:
                raise ConnectionRefusedError if opened.never_sent else ConnectionResetError
            return answered(call, opened.status, opened.refusal.encode(), request.also_ok, request.also_busy)

        await self._send(request, perform=perform)

    async def hang_up(self) -> None:
        await self.call("hang up", partial(self._context.server.connection.hang_up, self._conversation.name))

    async def call(self, name: str, perform: Callable[[], Awaitable[Result]]) -> None:
        async def performed(call: int) -> CallEnded:
            result = await perform()
            check_word("outcome", result.outcome, _OUTCOMES)
            return CallEnded(call, _OUTCOMES[result.outcome], None, result.body, busy=result.outcome == "busy")

        await self._send(HttpRequest("", name), perform=performed)

    async def _send(
        self, request: HttpRequest, *, follows: int | None = None, perform: Perform | None = None
    ) -> CallEnded:
        ask, conversation = self._ask, self._conversation
        if ask.op == "create" and not self._context.bench.setup.turns_are_calls:
            request = replace(request, json=conversation.expand_request(request.json))
        meant = Classified(request.op or ask.op, "" if request.op else ask.text, also_ok=request.also_ok)
        ended = await call(self._context, conversation, request, meant, follows=follows, perform=perform)
        if meant.op == ask.op:
            self.ended.append(ended)
        return ended


async def invoke(
    context: StepContext, conversation: Conversation, op: Op, text: str = "", *, page_size: int = 100
) -> list[CallEnded]:
    """Have the adapter carry out an operation. Return its calls: one, or one for each page."""
    adapter, server = context.bench.setup.adapter, context.server
    ask = Ask(op=op, conversation=conversation.handle(), target=server.target, text=text, page_size=page_size)
    wire = _Wire(context, conversation, ask)
    try:
        if op == "create" and op not in adapter.capabilities.ops:
            await wire.call("nothing to send: the first message creates it", _accept)
        else:
            await server.connection.session.perform(ask, wire)
    except Declined as why:
        await wire.call(op, partial(_decline, why))
    if not wire.ended:
        raise Blocked(f"`{context.step.source}`: the adapter {adapter.name!r} sent no request for {op}")
    return wire.ended


async def _accept() -> Result:
    return Result("accepted")


async def _decline(why: Declined) -> Result:
    raise why


async def call(
    context: StepContext,
    conversation: Conversation | None,
    asked: HttpRequest,
    meant: Classified | None = None,
    *,
    follows: int | None = None,
    needs_route: bool = True,
    perform: Perform | None = None,
) -> CallEnded:
    body = None if asked.json is None else json.dumps(asked.json)
    classified = context.bench.setup.traffic.classify(asked.method, asked.path, body)
    operation = classified or meant or Classified("read" if asked.method == "GET" else "write")
    invoked = CallInvoked(
        getattr(context.step, "via", None) or context.lane,
        context.server.name,
        conversation.name if conversation else None,
        asked.method,
        asked.path,
        body,
        follows,
        operation.op,
        "" if classified else operation.text,
    )
    operation = replace(operation, also_busy=asked.also_busy)
    if conversation is None:
        ended = await _exchange(context, invoked, operation, perform, asked.headers)
    else:
        conversation.open_calls[operation.op] += 1
        try:
            ended = await _call_about(context, conversation, invoked, operation, perform, asked.headers)
        finally:
            conversation.open_calls[operation.op] -= 1
            context.bench.clock.pulse()
    context.answered.set()
    if needs_route and not perform and ended.status in (404, 405) and not await _has_route(context, asked):
        raise Blocked(f"this target has no route for `{context.step.source}` ({asked.method} answered {ended.status})")
    await after_call(context.bench, context.server, conversation, operation.op, ended)
    return ended


async def _call_about(
    context: StepContext,
    conversation: Conversation,
    invoked: CallInvoked,
    operation: Classified,
    perform: Perform | None,
    headers: Mapping[str, str],
) -> CallEnded:
    bench, server, op = context.bench, context.server, operation.op
    owner = bench.leases.owner(conversation) if len(bench.servers) > 1 else None
    if owner and owner is not server and owner.frozen:
        await bench.leases.let_lapse([conversation])
    bench.note_lease(conversation)
    feed = None if op in (*_READS, "create") else await bench.feed(conversation, server)
    if feed:
        bench.note_lease(conversation, claimant=server)
    if invoked.follows is None:
        for each in conversation.feeds.values():
            each.activity.reached.clear()
    if op == "delete":
        bench.read_storage(conversation)
        bench.look(server)  # while its processes can still say whose they are
    moment = feed.activity.asking(op) if feed else 0
    new_work = conversation.pending.calling(operation)
    ended = await _exchange(context, invoked, operation, perform, headers)
    if ended.outcome == "fail":
        conversation.pending.work -= new_work
    if feed:
        await bench.sync(feed)
        accepted = None if ended.outcome == "unknown" else ended.outcome == "ok" and (ended.status or 0) < 300
        feed.activity.answered(op, operation.text, moment, accepted)
    bench.note_lease(conversation, claimant=server)
    if ended.outcome == "ok" and op not in _READS:
        conversation.home = server.name
        conversation.deleted |= op == "delete"
    return ended


async def _exchange(
    context: StepContext,
    invoked: CallInvoked,
    operation: Classified,
    perform: Perform | None,
    headers: Mapping[str, str],
) -> CallEnded:
    bench, server, within_s, op = context.bench, context.server, context.step.within_s, operation.op

    async def sent() -> None:
        """Let the schedule go on once the server has taken the request up, so that the next step reaches it second. A
        ping that is sent after the request is answered only then."""
        conversation = bench.conversations.get(invoked.conversation or "")
        if conversation and (feed := conversation.feeds.get(server.name)):
            await bench.sync(feed, GRACE_S)
        context.issued.set()

    def on_sent() -> None:
        if context.step.background or context.in_when:
            bench.nursery.start_soon(sent)

    if consumer := _consumer(context):
        perform = partial(consumer.call, op, operation.text)
    timer = bench.clock.stopwatch("answer", within_s, invoked.conversation, cpu_s=server.cpu_s)
    seq = bench.clock.record(invoked)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(timer.mark, op, seq)
        if perform:
            ended = await _perform(context, seq, perform)
        else:
            ended = await bench.rest.call(
                seq,
                invoked,
                port=bench.port_of(f"api/{server.name}", server.port),
                within_s=within_s,
                headers={**context.headers, **headers},
                also_ok=operation.also_ok,
                also_busy=operation.also_busy,
                on_sent=on_sent,
            )
        nursery.cancel_scope.cancel()
    if ended.error == "timeout":
        timer.stop(False, op, ref=seq)
    return ended


async def _perform(context: StepContext, call: int, perform: Perform) -> CallEnded:
    ended = CallEnded(call, "unknown", None, "", "abandoned")
    try:
        context.issued.set()
        with trio.fail_after(context.step.within_s):
            ended = await perform(call)
    except trio.TooSlowError:
        ended = CallEnded(call, "unknown", None, "", "timeout")
    except Declined as why:
        ended = CallEnded(call, "fail", None, str(why), "declined")
    except ConnectionRefusedError:
        ended = CallEnded(call, "fail", None, "", "refused")
    except ConnectionError:
        ended = CallEnded(call, "unknown", None, "", "reset")
    finally:
        context.bench.clock.record(ended)
    return ended


def _consumer(context: StepContext) -> Consumer | None:
    if not (isinstance(context.step, ApiStep) and context.step.via):
        return None
    observer = context.bench.observers[context.step.via]
    if not (
        isinstance(observer.socket, Consumer) and observer.connected and observer.conversation is context.conversation
    ):
        raise Blocked(f"`{context.step.source}`: {observer.name!r} is not attached to {context.conversation.name!r}")
    return observer.socket


async def _has_route(context: StepContext, asked: HttpRequest) -> bool:
    """Return whether a route exists. A 404 may mean the conversation; only a missing route gives it to any method."""
    with trio.move_on_after(PATIENCE_S), contextlib.suppress(httpx.RequestError):
        url = f"http://127.0.0.1:{context.server.port}{urlsplit(asked.path).path}"
        return (await context.bench.rest.http.options(url)).status_code != 404
    return True
