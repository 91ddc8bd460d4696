"""Serves scripted answers, parking at every point on the way."""

import asyncio
import contextlib
import socket
import struct
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from aiohttp import web

from peers.hooks import AtPoint, Record
from peers.provider.dialects import DIALECTS
from peers.provider.flaws import find_flaws
from peers.provider.records import ProviderAsked, ProviderEnded, ProviderFaulted, ProviderSent
from peers.provider.script import Answer, Chunk, Hold, Prompt, StreamFault

_KEEPALIVE_EVERY_S = 0.1


@dataclass(frozen=True, kw_only=True)
class Caller:
    """The conversation that a request belongs to."""

    conversation: str
    dialect: str
    strict: bool
    next_answer: Callable[[], Answer]


class Provider:
    """Answers `POST /provider/KEY/...`. `identify` turns KEY and the headers into the caller."""

    def __init__(
        self, identify: Callable[[str, Mapping[str, str]], Caller | None], record: Record, at: AtPoint
    ) -> None:
        self._identify, self._record, self._at = identify, record, at
        self._counts: dict[str, int] = {}
        self._stalls_ended = asyncio.Event()

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/provider/{key}/{rest:.*}", self._handle)]

    def end_stalls(self) -> None:
        """Let every stalled answer, now and from now on, carry on."""
        self._stalls_ended.set()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        body = (await request.read()).decode(errors="replace")
        caller = self._identify(request.match_info["key"], request.headers)
        if caller is None:
            raise web.HTTPNotFound
        prompt = DIALECTS[caller.dialect].read(body)
        flaw = next(find_flaws(prompt), None) if caller.strict else None
        answer = Answer(status=400, parts=(f"The request {flaw.sentence}.",)) if flaw else caller.next_answer()
        number = self._counts[caller.conversation] = self._counts.get(caller.conversation, 0) + 1
        key = request.headers.get("Authorization", "").removeprefix("Bearer ")
        seq = self._record(ProviderAsked(caller.conversation, number, caller.dialect, key, body, answer.scripted))
        exchange = _Exchange(request, caller, prompt, seq, number, self._record, self._at, self._stalls_ended)
        hung_up = True  # aiohttp cancels the handler when the caller leaves
        try:
            with contextlib.suppress(ConnectionError):
                await exchange.play(answer)
                hung_up = False
        finally:
            self._record(ProviderEnded(seq, exchange.status, hung_up))
        return exchange.response


class _Exchange:
    """One request being answered."""

    def __init__(
        self,
        request: web.Request,
        caller: Caller,
        prompt: Prompt,
        seq: int,
        number: int,
        record: Record,
        at: AtPoint,
        stalls_ended: asyncio.Event,
    ) -> None:
        self._request, self._prompt, self._seq = request, prompt, seq
        self._record, self._at, self._stalls_ended = record, at, stalls_ended
        self._conversation, self._dialect = caller.conversation, DIALECTS[caller.dialect]
        self._point = f"provider/{caller.conversation}/{number}"
        # The server tells a retry from the same stream only by a fresh id.
        self._id = uuid.uuid4().hex[:24]
        self._sent = 0
        self.status: int | None = None
        self.response = web.StreamResponse()

    async def play(self, answer: Answer) -> None:
        await self._at((self._point,), conversation=self._conversation, barrier=answer.hold)
        if answer.status:
            await self._begin(answer.status, "application/json")
            await self._send(Chunk(data=self._dialect.error(answer.status, answer.text or "Scripted error.")))
        elif self._prompt.streamed:
            await self._stream(answer)
        else:
            await self._whole(answer)
        if self._request.transport and not self._request.transport.is_closing():
            await self.response.write_eof()

    async def _stream(self, answer: Answer) -> None:
        await self._begin(200, "text/event-stream")
        model = self._prompt.model
        for part in answer.parts:
            if isinstance(part, str):
                await self._send_and_park(self._dialect.text(part, self._id, model, first=not self._sent))
            elif isinstance(part, Hold):
                await self._at((), conversation=self._conversation, barrier=part.barrier)
            elif not await self._fault(part, wrap="data: {}\n\n", filler=b": keep-alive\n\n"):
                return
        *middle, last = self._dialect.rest(answer, self._id, model, first=not self._sent)
        for chunk in middle:
            await self._send_and_park(chunk)
        await self._send(last)

    async def _whole(self, answer: Answer) -> None:
        """With no chunks to come between, holds and faults come after the headers and before the body."""
        await self._begin(200, "application/json")
        chunk = self._dialect.whole(answer, self._id, self._prompt.model)
        for part in answer.parts:
            if isinstance(part, Hold):
                await self._at((), conversation=self._conversation, barrier=part.barrier)
            elif isinstance(part, StreamFault):
                if part.kind in ("abort", "truncate"):
                    await self._send(replace(chunk, data=chunk.data[:40], text="", calls=(), finishes=False))
                if not await self._fault(part, wrap="{}", filler=b"\n"):
                    return
        await self._send(chunk)

    async def _fault(self, fault: StreamFault, *, wrap: str, filler: bytes) -> bool:
        """Returns whether the answer goes on afterwards."""
        self._record(ProviderFaulted(self._seq, fault.kind))
        match fault.kind:
            case "stall":
                await self._stalls_ended.wait()
            case "keepalive":
                while not self._stalls_ended.is_set():
                    await self.response.write(filler)
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._stalls_ended.wait(), _KEEPALIVE_EVERY_S)
            case "garbage":
                await self._send(Chunk(data=wrap.format('{"choices": [{"delta": <<garbage>>')))
            case "error":
                await self._send(Chunk(data=wrap.format(self._dialect.error(500, "Scripted error in the stream."))))
            case "abort" if transport := self._request.transport:
                reset_on_close = struct.pack("ii", 1, 0)
                transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, reset_on_close)
                transport.abort()
        return fault.kind in ("stall", "keepalive")

    async def _begin(self, status: int, content_type: str) -> None:
        self.response.set_status(status)
        self.response.content_type = content_type
        await self.response.prepare(self._request)
        self.status = status

    async def _send_and_park(self, chunk: Chunk) -> None:
        await self._send(chunk)
        await self._at((f"{self._point}/chunk/{self._sent}",), conversation=self._conversation)

    async def _send(self, chunk: Chunk) -> None:
        # Recorded first: whatever the server does with the chunk must come later in the journal.
        self._record(ProviderSent(self._seq, chunk.data, chunk.text, chunk.calls, chunk.finishes))
        self._sent += 1
        await self.response.write(chunk.data.encode())
