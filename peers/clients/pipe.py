"""An agent's standard input and output, as plain lines or as JSON-RPC. Every line is recorded."""

import contextlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Any

import trio

from peers.clients.records import LineHeard, LineSent
from peers.hooks import Record

Message = dict[str, Any]


@dataclass(eq=False)
class Pending:
    """A request of ours."""

    line: int  # its record
    answer: Message | None = None


def message_in(text: str) -> Message | None:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(text), dict) and message.get("jsonrpc") == "2.0":
            return message
    return None


class Pipe:
    """One agent's pipe. `on_message` gets each message of JSON-RPC. `relay` may change each line before it is heard."""

    def __init__(self, server: str, record: Record, on_change: Callable[[], object]) -> None:
        self._server, self._record, self._on_change = server, record, on_change
        self._lines, self._to_write = trio.open_memory_channel[str](math.inf)  # as many as the schedule has steps
        self._ids = count(1)
        self._pending: dict[int, Pending] = {}
        self.on_message: Callable[[Message], object] = lambda _: None
        self.relay: Callable[[str], list[str]] = lambda text: [text]
        self.closed = False

    def write(self, line: str) -> int:
        self._lines.send_nowait(line)
        return self._record(LineSent(self._server, line))

    def send(self, **message: object) -> int:
        return self.write(json.dumps({"jsonrpc": "2.0", **message}))

    def request(self, method: str, params: object) -> Pending:
        number = next(self._ids)
        self._pending[number] = Pending(self.send(id=number, method=method, params=params))
        return self._pending[number]

    async def run(self, stream: trio.SocketStream) -> None:
        try:
            async with stream, trio.open_nursery() as nursery:
                nursery.start_soon(self._write, stream)
                await self._read(stream)
                nursery.cancel_scope.cancel()
        finally:
            self.closed = True
            self._on_change()

    async def _write(self, stream: trio.SocketStream) -> None:
        with contextlib.suppress(trio.BrokenResourceError):
            async for text in self._to_write:
                await stream.send_all(text.encode() + b"\n")

    async def _read(self, stream: trio.SocketStream) -> None:
        unread = b""
        with contextlib.suppress(trio.BrokenResourceError):
            async for data in stream:
                *lines, unread = (unread + data).split(b"\n")
                for line in filter(bytes.strip, lines):
                    for text in self.relay(line.decode(errors="replace")):
                        self._hear(text)

    def _hear(self, text: str) -> None:
        message = message_in(text) or {}
        is_answer = "method" not in message and isinstance(message.get("id"), int)
        pending = self._pending.pop(message["id"], None) if is_answer else None
        self._record(LineHeard(self._server, text, pending.line if pending else None))
        if pending:
            pending.answer = message
        if message:
            self.on_message(message)
