"""Serves scripted answers, parking at every point on the way."""

import asyncio
import contextlib
import random
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from peers.hooks import AtPoint, Record
from peers.http import abort, has_hung_up, stream_response, text_response
from peers.provider import relaying, rendering, side_routes
from peers.provider.chains import Chains
from peers.provider.conversations import Conversations
from peers.provider.dialect import Dialect
from peers.provider.dialects import dialect_at, read_prompt
from peers.provider.flaws import Flaw, find_flaws
from peers.provider.memory import Memory, StatefulPrompt
from peers.provider.openai_responses import OpenAiResponses
from peers.provider.quirks import QUIRKS, SSE_ONLY, STREAM_ONLY
from peers.provider.records import ProviderAsked, ProviderEnded, ProviderFaulted, ProviderQuirked, ProviderSent
from peers.provider.script import Answer, Chunk, Hold, Prompt, StreamFault

_KEEPALIVE_EVERY_S = 0.1
_IDS = random.Random()  # of its own, so that no seed elsewhere makes them repeat


class Asked(Struct, frozen=True):
    dialect: type[Dialect]
    path: str
    body: str
    headers: Mapping[str, str]
    prompt: Prompt


class Caller(Struct, frozen=True, kw_only=True):
    """The conversation that a request belongs to. `relay` puts a real provider's words into a scripted answer."""

    conversation: str
    strict: bool
    next_answer: Callable[[], Answer]
    relay: Callable[[Answer, Asked], Awaitable[Answer]] | None = None
    actor: str = ""  # for any request but the main agent's
    script: str = ""  # the same, if that actor has replies of its own


@dataclass(frozen=True)
class Batching:
    """The means to send an answer in one write, and record it in one, up to a point at which it may park."""

    points: Collection[str]
    record: Callable[[Sequence[ProviderSent]], object]
    flush: Callable[[], object]  # until then, nothing that was recorded need be on disk


class Provider:
    """A scripted model provider. `identify` finds the caller from the URL's key, the headers and the prompt."""

    def __init__(
        self,
        identify: Callable[[str, Mapping[str, str], Prompt | None], Caller | None],
        record: Record,
        at: AtPoint,
        batching: Batching | None = None,
        on_flaw: Callable[[int, Flaw], object] = lambda *_: None,
    ) -> None:
        self._on_flaw = on_flaw
        self._identify, self.record, self.at, self.batching = identify, record, at, batching
        self._counts: Counter[str] = Counter()
        self.memory, self._conversations = Memory(), Conversations()
        self.chains = Chains()
        self.stalls_ended = asyncio.Event()

    def end_stalls(self) -> None:
        """Let every stalled answer, now and from now on, carry on."""
        self.stalls_ended.set()

    async def answer(self, request: web.BaseRequest, content: bytes, url_key: str, path: str) -> web.StreamResponse:
        """Answer a request for a reply, or to a side route. `path` is what follows the key in the URL."""
        body = content.decode(errors="replace")
        dialect = dialect_at(path) if request.method == "POST" else None
        prompt = self.chains.whole(read_prompt(dialect.name, body, path)) if dialect else None
        if (caller := self._identify(url_key, request.headers, prompt)) is None:
            return text_response("There is no such conversation.", 404)
        if dialect is None or prompt is None:
            status, said = side_routes.answer(request, path, body, self._conversations, live=bool(caller.relay))
            return text_response(said, status, "application/json")
        if dialect.name == "gemini" and "sse" not in (request.query.get("alt"), request.query.get("$alt")):
            prompt = replace(prompt, sse=False)
        return await self._reply(request, caller, Asked(dialect, path, body, request.headers, prompt))

    async def _reply(self, request: web.BaseRequest, caller: Caller, asked: Asked) -> web.StreamResponse:
        dialect = asked.dialect
        number, points = self._count(caller)
        flaws = list(find_flaws(asked.prompt, self.memory))
        for flaw in flaws:
            self._on_flaw(number, flaw)
        refuses = caller.strict and flaws
        answer = Answer(status=400, parts=(f"The request {flaws[0].sentence}.",)) if refuses else caller.next_answer()
        key = (request.headers.get(dialect.key_header) or request.query.get("key", "")).removeprefix("Bearer ")
        scripted = answer.scripted or bool(caller.relay)
        seq = self.record(
            ProviderAsked(
                caller.conversation, number, dialect.name, key, asked.body, scripted, asked.path, caller.script
            )
        )
        self.chains.asked(seq, asked.prompt)
        exchange = _Exchange(self, request, caller.conversation, seq, points)
        try:
            await self.at(points, conversation=caller.conversation, barrier=answer.hold)
            if caller.relay and not answer.status:
                self.flush()
                answer = await caller.relay(answer, asked)
            # A caller may tell a retry from the same stream only by a fresh id.
            writer = dialect(self._quirked(answer, asked, seq), _IDS.randbytes(12).hex(), asked.prompt)
            await exchange.play(writer)
            if exchange.finished:
                self._keep(asked, writer)
            return exchange.response
        finally:
            exchange.end(hung_up=True)  # this is cancelled when the caller leaves

    def _keep(self, asked: Asked, writer: Dialect) -> None:
        prompt = asked.prompt
        if isinstance(writer, OpenAiResponses) and isinstance(prompt, StatefulPrompt) and prompt.conversation:
            self._conversations.answered(prompt.conversation, asked.body, writer.output)

    def _count(self, caller: Caller) -> tuple[int, tuple[str, ...]]:
        """Return the request's number in its script, and its names: by its script, and by its actor if other."""
        series = f"provider/{caller.conversation}/{caller.script}".rstrip("/")
        number = self._counts[series] = self._counts[series] + 1
        if caller.actor == caller.script:
            return number, (f"{series}/{number}",)
        other = f"provider/{caller.conversation}/{caller.actor}".rstrip("/")
        self._counts[other] += 1
        return number, (f"{series}/{number}", f"{other}/{self._counts[other]}")

    def flush(self) -> None:
        if self.batching:
            self.batching.flush()

    def _quirked(self, answer: Answer, asked: Asked, seq: int) -> Answer:
        if not (name := answer.quirk):
            return answer
        quirk = QUIRKS[name]
        has = {"": True, "text": answer.text, "call": answer.calls, "calls": answer.calls[1:]}[quirk.needs]
        fits = asked.dialect.name in quirk.dialects and (asked.prompt.streamed or name not in STREAM_ONLY)
        fits = fits and (asked.prompt.sse or name not in SSE_ONLY)
        repeats = any(call.id in self.memory.issued for call in answer.calls)
        landed = bool(has and fits and (repeats or name != "reused-call-id"))
        self.record(ProviderQuirked(seq, name, quirk.expects, landed))
        if not landed:
            return replace(answer, quirk=None)
        return quirk.script(answer) if quirk.script else answer


class _Exchange:
    """One request being answered."""

    def __init__(
        self, provider: Provider, request: web.BaseRequest, conversation: str, seq: int, points: tuple[str, ...]
    ) -> None:
        self._provider, self._request, self._conversation, self._seq = provider, request, conversation, seq
        self._points = points  # the names of the request
        self._sent = 0
        self._unwritten: list[ProviderSent] = []
        self._status: int | None = None
        self._ended = self._aborted = self._bears_on_later = self.finished = False

    def end(self, *, hung_up: bool) -> None:
        """Record the end of the exchange. Only the first call counts."""
        if not self._ended:
            self._ended = True
            self._provider.record(ProviderEnded(self._seq, self._status, hung_up))
            self._provider.flush()

    async def play(self, writer: Dialect) -> None:
        answer = writer.answer
        self._bears_on_later = bool(answer.calls) or writer.name == "openai-responses"  # whose id a request may cite
        if answer.status:
            await self._begin(answer.status, "application/json", answer.retry_after_s)
            body = writer.error(answer.status, answer.text or "Scripted error.", answer.error)
            self._send(answer.relayed[0] if answer.relayed else Chunk(data=body))
        else:
            await (self._stream if writer.prompt.streamed else self._whole)(writer)
        last = self._take()
        self.end(hung_up=has_hung_up(self._request) and not self._aborted)
        if not has_hung_up(self._request):
            await self.response.prepare(self._request)
            await self.response.write_eof(last)

    async def _stream(self, writer: Dialect) -> None:
        await self._begin(200, "text/event-stream" if writer.prompt.sse else "application/json")
        batching = None if writer.answer.quirk else self._provider.batching
        if batching and not batching.points and set(map(type, writer.answer.parts + writer.answer.then)) <= {str}:
            self._send(*cast("Iterator[Chunk]", rendering.stream(writer)))
            return
        after_a_chunk = False
        for piece in rendering.stream(writer):
            if after_a_chunk:
                points = tuple(f"{point}/chunk/{self._sent}" for point in self._points)
                if not batching or any(point in batching.points for point in points):
                    await self._flush()
                    await self._provider.at(points, conversation=self._conversation)
            after_a_chunk = isinstance(piece, Chunk)
            if isinstance(piece, Chunk):
                self._send(piece)
            elif not await self._pause(piece, writer):
                return

    async def _whole(self, writer: Dialect) -> None:
        """Send an answer that is not streamed. Its holds and faults come between the headers and the body."""
        await self._begin(200, "application/json")
        answer = writer.answer
        body = relaying.whole(writer) if answer.relayed else writer.whole()
        for part in (*answer.parts, *answer.then):
            if isinstance(part, StreamFault) and part.kind in ("abort", "truncate"):
                self._send(Chunk(data=body[:40]))
            if not isinstance(part, str) and not await self._pause(part, writer):
                return
        self._send(Chunk(data=body, text=answer.text, calls=answer.calls, finishes=True))

    async def _pause(self, part: Hold | StreamFault, writer: Dialect) -> bool:
        """Play a hold or a fault, and return whether the answer goes on afterwards."""
        await self._flush()
        if isinstance(part, Hold):
            await self._provider.at((), conversation=self._conversation, barrier=part.barrier)
            return True
        self._provider.record(ProviderFaulted(self._seq, part.kind))
        self._provider.flush()
        stalls_ended, message = self._provider.stalls_ended, "Scripted error in the stream."
        streamed = writer.prompt.streamed
        match part.kind:
            case "stall":
                await stalls_ended.wait()
            case "keepalive":
                while not stalls_ended.is_set():
                    await self.response.write(b": keep-alive\n\n" if streamed and writer.prompt.sse else b"\n")
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(stalls_ended.wait(), _KEEPALIVE_EVERY_S)
            case "garbage":
                garbage = '{"choices": [{"delta": <<garbage>>'
                event = "event: content_block_delta\n" * (writer.name == "anthropic")
                self._send_last(f"{event}data: {garbage}\n\n" if streamed else garbage, writer)
            case "error":
                self._send_last(writer.stream_error(message) if streamed else writer.error(500, message), writer)
            case "abort":
                self._aborted = True
                abort(self._request, reset=True)
        return part.kind in ("stall", "keepalive")

    async def _begin(self, status: int, content_type: str, retry_after_s: int | None = None) -> None:
        headers = {"content-type": content_type}
        if retry_after_s is not None:
            headers["retry-after"] = str(retry_after_s)
        self.response = stream_response(self._request, status, headers)
        if not self._provider.batching:  # or else the head waits, with the chunks, for the journal to be flushed
            await self.response.prepare(self._request)
        self._status = status

    def _send_last(self, data: str, writer: Dialect) -> None:
        if writer.prompt.streamed and not writer.prompt.sse:
            data = rendering.in_array(data, first=not self._sent) + "]"
        self._send(Chunk(data=data))

    def _send(self, *chunks: Chunk) -> None:
        seq = self._seq
        sent = [ProviderSent(seq, each.data, each.text, each.calls, each.finishes) for each in chunks]
        if self._bears_on_later:
            self._provider.memory.sent(sent)
            self._provider.chains.sent(sent)
            self.finished |= any(each.finishes for each in sent)
        self._sent += len(sent)
        self._unwritten += sent

    def _take(self) -> bytes:
        """Record the unwritten chunks and return their bytes. What the server does with one must be recorded later."""
        chunks, self._unwritten = self._unwritten, []
        if chunks and self._provider.batching:
            self._provider.batching.record(chunks)
        else:
            for chunk in chunks:
                self._provider.record(chunk)
        return "".join([chunk.data for chunk in chunks]).encode(errors="surrogateescape")

    async def _flush(self) -> None:
        data = self._take()
        self._provider.flush()
        if has_hung_up(self._request):
            raise ConnectionResetError("the caller has hung up")
        await self.response.prepare(self._request)
        await self.response.write(data)
