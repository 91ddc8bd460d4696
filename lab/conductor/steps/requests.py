"""Steps that reach a route or a socket which has no verb, and write down what the schedule expects of it."""

import json
import re
from typing import Any

import trio

from lab.agents.session import HttpRequest
from lab.conductor.sessions.calling import call
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.step_context import StepContext
from lab.conductor.steps.patterns import doubt_about
from lab.errors import Blocked
from lab.history.json_fields import load_json, part_like, parts_in_order, value_at
from lab.history.records import Expected
from lab.schedule import steps
from lab.schedule.shapes import NAME_PATTERN, Json
from peers.clients.records import CallEnded, SocketOpening
from peers.clients.socket import Socket

_KEPT = re.compile(rf"\$\{{kept\.({NAME_PATTERN})\}}")


async def request(context: StepContext, step: steps.Request) -> None:
    method, path = _expand(context, step.route).split(maxsplit=1)
    about = _about(context, path)
    asked = HttpRequest(method, path, _expand(context, step.body))
    ended = await call(context, about, asked, needs_route=step.status is None)

    def note(what: str, wanted: str, seen: str) -> None:
        context.bench.clock.record(Expected(what, about.name if about else None, wanted, seen, ended.call))

    answer = load_json(ended.body)
    wanted = _expand(context, step.answer)
    if step.answer is not None:
        note(f"content of the answer to {step.route}", json.dumps(wanted), json.dumps(part_like(answer, wanted)))
    if step.status:
        note(f"answer to {step.route}", str(step.status), str(ended.status or f"none ({ended.error})"))
    for place in step.lacks:
        seen = "in no JSON" if answer is None else "missing" if value_at(answer, place) is None else "there"
        note(f"field {place} of the answer to {step.route}", "missing", seen)
    for name, place in step.keep.items():
        value = value_at(answer, place)
        note(f"field {place} of the answer to {step.route}", "there", "missing" if value is None else "there")
        if value is not None:
            context.bench.kept[name] = value if isinstance(value, str) else json.dumps(value)
    if doubt := _doubt([answer], wanted):
        raise Blocked(
            f"line {step.line}: `answer` proves nothing, since {doubt}. For a key that must be absent, use `lacks`"
        )


async def socket(context: StepContext, step: steps.Socket) -> None:
    """Talk on a WebSocket. Only the handshake is a call: the rest may last as long as the work that it starts."""
    clock, path = context.bench.clock, _expand(context, step.path)
    about = _about(context, path)
    messages, wanted = _expand(context, list(step.say)), _expand(context, list(step.hear or ()))
    frames: list[object] = []

    def changed(_record: object) -> int:
        """Wake the waiters and record nothing: this socket is no observer."""
        clock.pulse()
        return 0

    client = Socket(
        SocketOpening("", "", "", path),
        port=context.bench.port_of(f"api/{context.server.name}", context.server.port),
        record=changed,
        on_text=lambda text: frames.append(load_json(text) or text),
        on_change=clock.pulse,
        headers=context.headers,
    )

    def is_over() -> bool:
        return bool(client.closed) or (not step.closes and parts_in_order(frames, wanted) == wanted)

    async with trio.open_nursery() as nursery:

        async def handshake(call: int) -> CallEnded:
            nursery.start_soon(client.run)
            await clock.until(lambda: client.opened or client.closed)
            if client.opened:
                return CallEnded(call, "ok", 101, "")
            return CallEnded(call, "fail", client.closed.code if client.closed else None, "")

        ended = await call(context, about, HttpRequest("SOCKET", path, messages or None), perform=handshake)
        for message in messages:
            client.send(message if isinstance(message, str) else json.dumps(message))
        await clock.until(is_over, step.within_s)
        closed = client.closed
        client.leave()

    name = about.name if about else None
    if step.hear is not None:
        seen = parts_in_order(frames, wanted) if wanted else frames
        clock.record(Expected(f"frames of {step.path}", name, json.dumps(wanted), json.dumps(seen), ended.call))
    if step.closes:
        ending = str(closed.code or closed.how) if closed else "still open"
        clock.record(Expected(f"end of {step.path}", name, str(step.closes), ending, ended.call))
    for pattern in wanted:
        if doubt := _doubt(frames, pattern):
            raise Blocked(f"line {step.line}: a frame matches a pattern of `hear`, but {doubt}")


def _doubt(documents: list[object], pattern: object) -> str | None:
    """Return why every match proves nothing. None also if nothing matches: that is for the oracle to report."""
    doubts = [doubt_about(each, pattern) for each in documents if part_like(each, pattern) == pattern]
    return doubts[0] if doubts and all(doubts) else None


def _about(context: StepContext, path: str) -> Conversation | None:
    return context.conversation if context.conversation.id in path else None


def _expand(context: StepContext, value: Json) -> Any:
    """Expand a value's placeholders. A kept value goes in last, so that whatever it holds stays text."""

    def kept(match: re.Match[str]) -> str:
        if match[1] not in context.bench.kept:
            raise Blocked(f"`{context.step.source}` needs {match[0]}, which no answer has given yet")
        return json.dumps(context.bench.kept[match[1]])[1:-1]

    text = json.dumps(context.conversation.expand_request(value))
    return json.loads(_KEPT.sub(kept, text.replace("${server.url}", f"http://127.0.0.1:{context.server.port}")))
