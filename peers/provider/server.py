"""Serves scripted answers, parking at every point on the way."""

import asyncio
import contextlib
import random
import socket
import struct
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from peers.hooks import AtPoint, Record
from peers.provider import relaying, rendering, side_routes
from peers.provider.dialect import Dialect
from peers.provider.dialects import dialect_at, read_prompt
from peers.provider.flaws import Flaw, Memory, find_flaws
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
    """Lets an answer go out in one write, and be recorded in one, up to a point at which it may park."""

    points: Collection[str]
    record: Callable[[Sequence[ProviderSent]], object]
    flush: Callable[[], object]  # until then, nothing that was recorded need be on disk


class Provider:
    """Answers `POST PREFIX/...` in the dialect of the path. `identify` turns the prefix's key, the headers and the
    prompt into the caller."""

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
        self.memory = Memory()
        self.stalls_ended = asyncio.Event()

    def routes(self, prefix: str = "/provider/{key}") -> list[web.RouteDef]:
        return [web.route("*", prefix + "/{rest:.*}", self._handle)]

    def end_stalls(self) -> None:
        """Let every stalled answer, now and from now on, carry on."""
        self.stalls_ended.set()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        body, path = "", "/" + request.match_info["rest"]
        with contextlib.suppress(web.RequestPayloadError):  # a body that does not decompress is then unreadable
            body = (await request.read()).decode(errors="replace")
        dialect = dialect_at(path) if request.method == "POST" else None
        prompt = read_prompt(dialect.name, body, path) if dialect else None
        if (caller := self._identify(request.match_info.get("key", ""), request.headers, prompt)) is None:
            raise web.HTTPNotFound
        if dialect is None or prompt is None:
            return side_routes.answer(request, path, body, live=bool(caller.relay))
        sse = dialect.name != "gemini" or "sse" in (request.query.get("alt"), request.query.get("$alt"))
        asked = Asked(dialect, path, body, request.headers, prompt if sse else replace(prompt, sse=False))
        names = dict.fromkeys((caller.script, caller.actor))
        series = [f"provider/{caller.conversation}/{name}".rstrip("/") for name in names]
        for name in series:
            self._counts[name] += 1
        number, flaws = self._counts[series[0]], list(find_flaws(asked.prompt, self.memory))
        points = tuple(f"{name}/{self._counts[name]}" for name in series)
        for flaw in flaws:
            self._on_flaw(number, flaw)
        refuses = caller.strict and flaws
        answer = Answer(status=400, parts=(f"The request {flaws[0].sentence}.",)) if refuses else caller.next_answer()
        key = (request.headers.get(dialect.key_header) or request.query.get("key", "")).removeprefix("Bearer ")
        scripted = answer.scripted or bool(caller.relay)
        seq = self.record(
            ProviderAsked(caller.conversation, number, dialect.name, key, body, scripted, path, caller.script)
        )
        exchange = _Exchange(self, request, caller.conversation, seq, points)
        try:
            with contextlib.suppress(ConnectionError):
                await exchange.park(answer.hold)
                if caller.relay and not answer.status:
                    self.flush()
                    answer = await caller.relay(answer, asked)
                # A caller may tell a retry from the same stream only by a fresh id.
                writer = dialect(self._quirked(answer, asked, seq), _IDS.randbytes(12).hex(), asked.prompt)
                await exchange.play(writer, streamed=asked.prompt.streamed)
        finally:
            exchange.end(hung_up=True)  # aiohttp cancels the handler when the caller leaves
        return web.Response() if exchange.response is None else exchange.response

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
        self, provider: Provider, request: web.Request, conversation: str, seq: int, points: tuple[str, ...]
    ) -> None:
        self._provider, self._request, self._conversation, self._seq = provider, request, conversation, seq
        self._points = points  # the names of the request
        self._sent = 0
        self._unwritten: list[ProviderSent] = []
        self._status: int | None = None
        self._headers: dict[str, str] = {}
        self._ended = False
        self.response: web.StreamResponse | None = None

    def end(self, *, hung_up: bool) -> None:
        """Only the first call counts."""
        if not self._ended:
            self._ended = True
            self._provider.record(ProviderEnded(self._seq, self._status, hung_up))
            self._provider.flush()

    async def park(self, barrier: str | None) -> None:
        await self._provider.at(self._points, conversation=self._conversation, barrier=barrier)

    async def play(self, writer: Dialect, *, streamed: bool) -> None:
        answer = writer.answer
        if answer.status:
            await self._begin(answer.status, "application/json", answer.retry_after_s)
            body = writer.error(answer.status, answer.text or "Scripted error.", answer.error)
            self._send(answer.relayed[0] if answer.relayed else Chunk(data=body))
        else:
            await (self._stream if streamed else self._whole)(writer)
        last = self._take()
        is_open = bool(self._request.transport and not self._request.transport.is_closing())
        if self.response is None:  # nothing came between, so aiohttp sends the head and the body in one write
            self.response = web.Response(status=self._status or 200, headers=self._headers, body=last)
            self.response.enable_chunked_encoding()
            self.end(hung_up=not is_open)
            return
        self._provider.flush()
        if is_open:
            await self.response.write_eof(last)
        self.end(hung_up=False)

    async def _stream(self, writer: Dialect) -> None:
        await self._begin(200, "text/event-stream" if writer.prompt.sse else "application/json")
        batching = None if writer.answer.quirk else self._provider.batching
        if batching and not batching.points and set(map(type, writer.answer.parts)) <= {str}:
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
            elif not await self._pause(piece, writer, streamed=True):
                return

    async def _whole(self, writer: Dialect) -> None:
        """With no chunks to come between, holds and faults come after the headers and before the body."""
        await self._begin(200, "application/json")
        answer = writer.answer
        body = relaying.whole(writer) if answer.relayed else writer.whole()
        for part in answer.parts:
            if isinstance(part, StreamFault) and part.kind in ("abort", "truncate"):
                self._send(Chunk(data=body[:40]))
            if not isinstance(part, str) and not await self._pause(part, writer, streamed=False):
                return
        self._send(Chunk(data=body, text=answer.text, calls=answer.calls, finishes=True))

    async def _pause(self, part: Hold | StreamFault, writer: Dialect, *, streamed: bool) -> bool:
        """Returns whether the answer goes on afterwards."""
        response = await self._flush()
        if isinstance(part, Hold):
            await self._provider.at((), conversation=self._conversation, barrier=part.barrier)
            return True
        self._provider.record(ProviderFaulted(self._seq, part.kind))
        self._provider.flush()
        stalls_ended, message = self._provider.stalls_ended, "Scripted error in the stream."
        match part.kind:
            case "stall":
                await stalls_ended.wait()
            case "keepalive":
                while not stalls_ended.is_set():
                    await response.write(b": keep-alive\n\n" if streamed and writer.prompt.sse else b"\n")
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(stalls_ended.wait(), _KEEPALIVE_EVERY_S)
            case "garbage":
                garbage = '{"choices": [{"delta": <<garbage>>'
                event = "event: content_block_delta\n" * (writer.name == "anthropic")
                self._send_last(f"{event}data: {garbage}\n\n" if streamed else garbage, writer)
            case "error":
                self._send_last(writer.stream_error(message) if streamed else writer.error(500, message), writer)
            case "abort" if transport := self._request.transport:
                reset_on_close = struct.pack("ii", 1, 0)
                transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset_on_close)
                transport.abort()
        return part.kind in ("stall", "keepalive")

    async def _begin(self, status: int, content_type: str, retry_after_s: int | None = None) -> None:
        self._headers["Content-Type"] = content_type
        if retry_after_s is not None:
            self._headers["Retry-After"] = str(retry_after_s)
        if not self._provider.batching:
            self.response = web.StreamResponse(status=status, headers=self._headers)
            await self.response.prepare(self._request)
        self._status = status

    def _send_last(self, data: str, writer: Dialect) -> None:
        if writer.prompt.streamed and not writer.prompt.sse:
            data = rendering.in_array(data, first=not self._sent) + "]"
        self._send(Chunk(data=data))

    def _send(self, *chunks: Chunk) -> None:
        seq = self._seq
        sent = [ProviderSent(seq, each.data, each.text, each.calls, each.finishes) for each in chunks]
        self._provider.memory.sent(sent)
        self._sent += len(sent)
        self._unwritten += sent

    def _take(self) -> bytes:
        """They are recorded first: whatever the server does with a chunk must come later in the journal."""
        chunks, self._unwritten = self._unwritten, []
        if chunks and self._provider.batching:
            self._provider.batching.record(chunks)
        else:
            for chunk in chunks:
                self._provider.record(chunk)
        return "".join([chunk.data for chunk in chunks]).encode(errors="surrogateescape")

    async def _flush(self) -> web.StreamResponse:
        if self.response is None:
            self._provider.flush()
            self.response = web.StreamResponse(status=self._status or 200, headers=self._headers)
            await self.response.prepare(self._request)
        if data := self._take():
            self._provider.flush()
            await self.response.write(data)
        return self.response
