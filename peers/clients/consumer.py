"""A released client in a process of its own, standing where a socket would. Its connections are its own affair.

Orders are lines of JSON: {"id": N, "op": OP, "text": TEXT}. It answers with lines that have one of

    attached   it follows the conversation
    failed     why it could not
    held       the ids of events that it newly has
    done       the id of an order; with `error` and `status` if that went wrong
"""

import contextlib
import json
from collections.abc import Callable, Sequence
from typing import Any

import trio

from peers.clients.program import Program
from peers.clients.records import CallEnded, EventsHeld, SocketClosed, SocketOpened, SocketOpening
from peers.clients.socket import Socket
from peers.hooks import Record


class Consumer(Socket):
    def __init__(
        self,
        opening: SocketOpening,
        program: Program,
        *,
        record: Record,
        on_held: Callable[[Sequence[str]], None],
        on_change: Callable[[], None],
    ) -> None:
        super().__init__(opening, port=1, record=record, on_text=lambda _: None, on_change=on_change)
        self._program, self._on_held = program, on_held
        self._orders, self._to_order = trio.open_memory_channel[bytes](float("inf"))  # one for each open call
        self._answers: dict[int, trio.MemorySendChannel[dict[str, Any]]] = {}
        self.began_at = trio.current_time()

    def ping(self) -> int:
        return 0

    async def call(self, op: str, text: str, call: int) -> CallEnded:
        """Have the client carry out an operation, whatever it really sends. The caller bounds and records it."""
        self._answers[call], answer = trio.open_memory_channel[dict[str, Any]](1)
        try:
            self._orders.send_nowait(json.dumps({"id": call, "op": op, "text": text}).encode() + b"\n")
            said = await answer.receive()
        finally:
            del self._answers[call]
        if "error" not in said:
            return CallEnded(call, "ok", 200, "")
        status = said["status"]
        outcome = "fail" if 400 <= (status or 0) < 500 else "unknown"
        return CallEnded(call, outcome, status, said["error"], None if status else "reset")

    async def _converse(self) -> SocketClosed:
        async with self._program.running() as process, trio.open_nursery() as nursery:
            nursery.start_soon(self._order, process.input)
            ending = await self._listen(process.output)
            nursery.cancel_scope.cancel()
        return ending

    async def _order(self, stream: trio.abc.SendStream) -> None:
        with contextlib.suppress(trio.BrokenResourceError):
            async for line in self._to_order:
                await stream.send_all(line)

    async def _listen(self, stream: trio.abc.ReceiveStream) -> SocketClosed:
        unread = b""
        async for data in stream:
            *lines, unread = (unread + data).split(b"\n")
            for said in map(json.loads, lines):
                if "failed" in said:
                    return SocketClosed(self.id, "failed", reason=said["failed"][:2000])
                if "attached" in said:
                    self.opened, self.began_at = True, trio.current_time()
                    self._record(SocketOpened(self.id))
                elif "held" in said:
                    self.bytes_read += len(data)
                    self._on_held(said["held"])
                    self._record(EventsHeld(self.id, tuple(said["held"])))
                elif said["done"] in self._answers:
                    self._answers[said["done"]].send_nowait(said)
        return SocketClosed(self.id, "failed" if self.opened else "refused", reason="its process ended")
