"""One call to the server, with all that the lab keeps track of around it."""

import contextlib
import json
from dataclasses import replace
from typing import cast
from urllib.parse import urlsplit

import httpx
import trio

from lab.agents.driving import Declined, Driver, Perform
from lab.agents.extras import Classified
from lab.agents.protocol import Ask, HttpAnswer, HttpRequest
from lab.conductor.sessions.aftermath import after_call
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.step_context import StepContext
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S
from lab.errors import Blocked
from lab.history.kinds import Op, Outcome
from lab.schedule.steps import ApiStep
from peers.clients.consumer import Consumer
from peers.clients.records import CallEnded, CallInvoked

_READS = ("history", "status", "read", "export")


class _Wire:
    """Sends an adapter's requests for one operation."""

    def __init__(self, context: StepContext, conversation: Conversation, ask: Ask) -> None:
        self._context, self._conversation, self._ask = context, conversation, ask
        self.ended: list[CallEnded] = []  # the calls that were the operation itself

    @property
    def driver(self) -> Driver:
        assert self._context.server.driven
        return self._context.server.driven.driver

    @property
    def last_call(self) -> int:
        return self.ended[-1].call

    async def call(self, request: HttpRequest, perform: Perform) -> HttpAnswer:
        return await self.http(request, perform=perform)

    async def http(
        self, request: HttpRequest, *, next_page: bool = False, perform: Perform | None = None
    ) -> HttpAnswer:
        ask, conversation = self._ask, self._conversation
        if ask.op == "create":
            request = replace(request, json=conversation.expand_request(request.json))
        meant = Classified(request.op or ask.op, "" if request.op else ask.text, also_ok=request.also_ok)
        follows = self.ended[-1].call if next_page and self.ended else None
        ended = await call(self._context, conversation, request, meant, follows=follows, perform=perform)
        if meant.op == ask.op:
            self.ended.append(ended)
        return HttpAnswer(cast(Outcome, ended.outcome), ended.status, ended.body)


async def invoke(
    context: StepContext, conversation: Conversation, op: Op, text: str = "", *, page_size: int = 100
) -> list[CallEnded]:
    """Has the adapter carry out an operation. Returns its calls: one, or one for each page."""
    bench = context.bench
    ask = Ask(op=op, conversation=conversation.handle(), target=context.server.target, text=text, page_size=page_size)
    await bench.setup.adapter.invoke(ask, wire := _Wire(context, conversation, ask))
    if not wire.ended:
        raise Blocked(f"`{context.step.source}`: the adapter {bench.setup.adapter.name!r} sent no request for {op}")
    return wire.ended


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
    classified = context.bench.setup.refined.classify(asked.method, asked.path, body)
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
    if conversation is None:
        ended = await _exchange(context, invoked, operation, perform)
    else:
        conversation.open_calls[operation.op] += 1
        try:
            ended = await _call_about(context, conversation, invoked, operation, perform)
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
) -> CallEnded:
    bench, server, op = context.bench, context.server, operation.op
    owner = bench.leases.owner(conversation) if len(bench.servers) > 1 else None
    if owner and owner is not server and owner.frozen:
        await bench.leases.let_lapse([conversation])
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
    owed = conversation.pending.calling(operation)
    ended = await _exchange(context, invoked, operation, perform)
    if ended.outcome == "fail":
        conversation.pending.work -= owed
    if feed:
        await bench.flush(feed.socket, server)
        accepted = None if ended.outcome == "unknown" else (ended.status or 400) < 300
        feed.activity.answered(op, operation.text, moment, accepted)
    bench.note_lease(conversation, claimant=server)
    if ended.outcome == "ok" and op not in _READS:
        conversation.home = server.name
        conversation.deleted |= op == "delete"
    return ended


async def _exchange(
    context: StepContext, invoked: CallInvoked, operation: Classified, perform: Perform | None
) -> CallEnded:
    bench, server, within_s, op = context.bench, context.server, context.step.within_s, operation.op

    async def sent() -> None:
        """A ping that is sent after the request is answered after the server has taken the request up. Only then
        does the schedule go on, so that its next step reaches the server second."""
        conversation = bench.conversations.get(invoked.conversation or "")
        if conversation and (feed := conversation.feeds.get(server.name)):
            await bench.flush(feed.socket, server, GRACE_S)
        context.issued.set()

    consumer = _consumer(context)
    watch = bench.clock.stopwatch("answer", within_s, invoked.conversation, cpu_s=server.cpu_s)
    seq = bench.clock.record(invoked)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(watch.mark, op, seq)
        if consumer:
            context.issued.set()
            ended = await consumer.call(seq, op, operation.text, within_s=within_s)
        elif perform:
            ended = await _perform(context, seq, perform)
        else:
            ended = await bench.rest.call(
                seq,
                invoked,
                port=bench.port_of(f"api/{server.name}", server.port),
                within_s=within_s,
                headers=context.headers,
                also_ok=operation.also_ok,
                on_sent=(lambda: bench.nursery.start_soon(sent))
                if context.step.background or context.in_when
                else None,
            )
        nursery.cancel_scope.cancel()
    if ended.error == "timeout":
        watch.stop(False, op, ref=seq)
    return ended


async def _perform(context: StepContext, call: int, perform: Perform) -> CallEnded:
    ended = CallEnded(call, "unknown", None, "", "abandoned")
    try:
        context.issued.set()
        with trio.fail_after(context.step.within_s):
            answer = await perform(call)
        ended = CallEnded(call, answer.outcome, answer.status, answer.body)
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
    """A 404 may mean the conversation or the route. Only a missing route also gives 404 for a wrong method."""
    with trio.move_on_after(PATIENCE_S), contextlib.suppress(httpx.RequestError):
        url = f"http://127.0.0.1:{context.server.port}{urlsplit(asked.path).path}"
        return (await context.bench.rest.http.options(url)).status_code != 404
    return True
