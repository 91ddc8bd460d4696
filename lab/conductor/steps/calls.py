"""Steps that call the server. Whatever comes back is an observation, and the schedule goes on."""

import contextlib
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
import trio

from lab.conductor.clock import GRACE_S, PATIENCE_S
from lab.conductor.conversations import Conversation
from lab.conductor.turn import Turn
from lab.errors import Blocked
from lab.history.records import ConversationDeclared
from lab.schedule import steps
from lab.targets.openhands import api, settings
from peers.clients.records import CallEnded, CallInvoked

_MAX_PAGES = 10_000
_READS = ("history", "status", "read", "export")


async def command(turn: Turn, step: steps.ApiStep) -> None:
    await call(turn, turn.conversation, api.command(step.verb, turn.conversation.id))


async def send(turn: Turn, step: steps.Send) -> None:
    conversation = turn.conversation
    text = conversation.message(step.text, step.size_bytes)
    await call(turn, conversation, api.message(conversation.id, text, run=step.verb == "send"))


async def confirm(turn: Turn, step: steps.Confirm) -> None:
    await call(turn, turn.conversation, api.confirm(turn.conversation.id, step.policy))


async def read_history(turn: Turn, step: steps.ReadHistory) -> None:
    conversation, page, follows, pages = turn.conversation, None, None, set()
    for _ in range(_MAX_PAGES):
        ended = await call(turn, conversation, api.history(conversation.id, step.page_size, page), follows=follows)
        page, follows = api.next_page(ended.body), ended.call
        if ended.outcome != "ok" or not page or page in pages:
            return
        pages.add(page)


async def request(turn: Turn, step: steps.Request) -> None:
    conversation = turn.conversation
    method, path = conversation.expand(step.route).split(maxsplit=1)
    asked = api.request_with(method, path, conversation.expand_json(step.body))
    await call(turn, conversation if conversation.id in path else None, asked)


async def create(turn: Turn, step: steps.Create) -> None:
    bench, conversation = turn.bench, turn.bench.conversations[step.name]
    if not conversation.declared:
        _write_files(conversation)
        conversation.model_key = str(conversation.spec.llm.get("api_key", conversation.model_key))
        _declare(turn, conversation)
    spec = conversation.spec
    body = settings.create_body(
        turn.server.target,
        spec,
        conversation_id=conversation.id,
        workspace=conversation.workspace,
        provider_url=f"http://127.0.0.1:{bench.port_of('provider', bench.peers_port)}/provider/{conversation.id}",
        model_key=conversation.model_key,
    )
    ended = await call(turn, conversation, api.create(conversation.expand_json(body)))
    if ended.outcome == "ok":
        conversation.deleted = False
        await bench.feed(conversation, turn.server)


async def fork(turn: Turn, step: steps.Fork) -> None:
    source, new = turn.conversation, turn.bench.conversations[step.name]
    if not new.declared and new is not source:
        new.source, new.model_key, new.home = source, source.model_key, turn.server.name
        new.spec = replace(source.spec, strict=new.spec.strict)  # its replies are already its own
        _declare(turn, new)
    if (await call(turn, source, api.fork(source.id, new.id))).outcome == "ok":
        turn.bench.read_storage(new)
        await turn.bench.feed(new, turn.server)


async def call(
    turn: Turn, conversation: Conversation | None, asked: api.ApiRequest, *, follows: int | None = None
) -> CallEnded:
    bench, server, operation = turn.bench, turn.server, api.classify(asked)
    op, feed = operation.op, None
    if conversation:
        conversation.open_calls[op] += 1
    try:
        if conversation and op not in (*_READS, "create"):
            feed = await bench.feed(conversation, server)
        for each in conversation.feeds.values() if conversation and follows is None else ():
            each.activity.reached.clear()
        if conversation and op == "delete":
            bench.read_storage(conversation)
        moment = feed.activity.asking(op) if feed else 0
        name = conversation.name if conversation else None
        ended = await _exchange(
            turn, CallInvoked(turn.lane, server.name, name, asked.method, asked.path, asked.body, follows), op
        )
        if feed:
            await bench.flush(feed.socket, server)
            accepted = None if ended.outcome == "unknown" else (ended.status or 400) < 300
            feed.activity.answered(op, operation.text, moment, accepted)
        if conversation and ended.outcome == "ok" and op not in _READS:
            conversation.home = server.name
            conversation.deleted |= op == "delete"
    finally:
        if conversation:
            conversation.open_calls[op] -= 1
        bench.clock.pulse()
    if ended.status in (404, 405) and not await _has_route(turn, asked):
        raise Blocked(f"this target has no route for `{turn.step.source}` ({asked.method} answered {ended.status})")
    return ended


async def _exchange(turn: Turn, invoked: CallInvoked, op: str) -> CallEnded:
    bench, server, within_s = turn.bench, turn.server, turn.step.within_s

    async def sent() -> None:
        """A round trip behind the request: by then the server has taken it up, and later steps come later."""
        conversation = bench.conversations.get(invoked.conversation or "")
        if conversation and (feed := conversation.feeds.get(server.name)):
            await bench.flush(feed.socket, server, GRACE_S)
        turn.issued.set()

    watch = bench.clock.stopwatch("answer", within_s, invoked.conversation)
    ended = await bench.rest.call(
        invoked,
        port=bench.port_of(f"api/{server.name}", server.port),
        within_s=within_s,
        also_ok=api.also_ok(op),
        on_sent=(lambda: bench.nursery.start_soon(sent)) if turn.step.background or turn.in_when else None,
    )
    if ended.error == "timeout":
        watch.stop(False, op, ref=ended.call)
    return ended


async def _has_route(turn: Turn, asked: api.ApiRequest) -> bool:
    """A 404 may mean the conversation or the route. Only a missing route also gives 404 for a wrong method."""
    with trio.move_on_after(PATIENCE_S), contextlib.suppress(httpx.RequestError):
        url = f"http://127.0.0.1:{turn.server.port}{urlsplit(asked.path).path}"
        return (await turn.bench.rest.http.options(url)).status_code != 404
    return True


def _declare(turn: Turn, conversation: Conversation) -> None:
    spec, patience = conversation.spec, settings.patience(conversation.spec.llm)
    conversation.declared = True
    turn.bench.clock.record(
        ConversationDeclared(
            conversation=conversation.name,
            id=conversation.id,
            confirm=spec.confirm,
            terminal=spec.terminal,
            attempts=patience.attempts,
            timeout_s=patience.timeout_s,
            backoff_s=patience.backoff_s,
            model_key=conversation.model_key,
            secrets=dict(spec.secrets),
            forked_from=conversation.source.name if conversation.source else None,
        )
    )


def _write_files(conversation: Conversation) -> None:
    conversation.workspace.mkdir(exist_ok=True)
    for name, text in conversation.spec.files.items():
        path = conversation.workspace / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(conversation.expand(text), encoding="utf-8")
        except OSError as error:
            raise Blocked(f"cannot write the file {name!r} of {conversation.name!r}: {error.strerror}") from None
