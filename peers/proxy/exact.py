"""The exact proxy: one link between a client and a port, which can park at a frame and break on demand."""

import contextlib
import random
import socket
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import trio

from peers import tcp
from peers.hooks import Record
from peers.proxy.frames import Piece, Splitter
from peers.proxy.link import CannotInject, Degradation, Link

AtPiece = Callable[[Piece], Awaitable[Sequence[Piece]]]
"""Called before a WebSocket handshake or message is forwarded. It may park, and returns what to forward."""

_PACED_PIECES_PER_S = 50


@dataclass(eq=False)
class _Connection:
    client: trio.SocketStream
    server: trio.SocketStream | None = None
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    parked_at: Piece | None = None
    lost_bytes: bool = False

    def end(self, *, reset: bool) -> None:
        self.scope.cancel()
        for stream in filter(None, (self.client, self.server)):
            tcp.hang_up(stream, reset=reset)


class ExactLink(Link):
    """`frames` makes the link frame-aware: it is called once for each connection."""

    def __init__(
        self,
        name: str,
        *,
        upstream: Callable[[], int],
        record: Record,
        seed: int = 0,
        frames: Callable[[], AtPiece] | None = None,
    ) -> None:
        super().__init__(name, record)
        self._upstream, self._frames = upstream, frames
        self._random = random.Random(f"{seed}/{name}")
        self._connections: set[_Connection] = set()

    async def serve(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
        self.port = listeners[0].socket.getsockname()[1]
        task_status.started()
        await trio.serve_listeners(self._carry, listeners)

    async def cut(self, how: str, *, inside: bool = False) -> None:
        parked = [each for each in self._connections if each.parked_at]
        if inside and not parked:
            raise CannotInject("no frame is parked to cut inside; put the cut in a 'when' at a frame point")
        self.cut_by = how
        self._faulted("cut", f"{how}, inside a frame" if inside else how)
        for connection in parked if inside else ():
            assert connection.parked_at
            raw = connection.parked_at.raw
            part = raw[: min(len(raw) // 2, 4096)]
            with trio.move_on_after(1), contextlib.suppress(*tcp.BROKEN):
                await connection.client.send_all(part)
                self._landed("cut", f"after {len(part)} of a frame's {len(raw)} bytes")
        for connection in list(self._connections):
            self._landed("cut", "at a frame" if connection.parked_at else "on an open connection")
            connection.end(reset=how == "reset")

    async def degrade(self, degradation: Degradation) -> None:
        self.degradation = degradation
        self._faulted("degrade", str(degradation))

    async def heal(self) -> None:
        self._healed()
        for connection in list(self._connections):
            if connection.lost_bytes:  # TCP never delivers a stream with a hole in it
                connection.end(reset=True)

    async def _carry(self, client: trio.SocketStream) -> None:
        connection = _Connection(client)
        if self.cut_by:
            self._landed("cut", "on a new connection")
            connection.end(reset=self.cut_by == "reset")
            return
        self._connections.add(connection)
        try:
            with connection.scope, contextlib.suppress(OSError):
                if self._frames:
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, tcp.SMALL_BUFFER_BYTES)
                server = connection.server = await tcp.connect(self._upstream(), small_buffer=bool(self._frames))
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._requests, connection, server)
                    nursery.start_soon(self._answers, connection, server)
        finally:
            self._connections.discard(connection)
            connection.end(reset=True)

    async def _requests(self, connection: _Connection, server: trio.SocketStream) -> None:
        try:
            async for data in connection.client:
                if not self._swallows(connection):
                    # If the server is gone, what it wrote first must still reach the client.
                    with contextlib.suppress(*tcp.BROKEN):
                        await server.send_all(data)
        except tcp.BROKEN:
            connection.end(reset=True)
        else:
            connection.end(reset=False)

    async def _answers(self, connection: _Connection, server: trio.SocketStream) -> None:
        splitter, at_piece = Splitter(), self._frames() if self._frames else None
        try:
            async for data in server:
                arrived = trio.current_time()
                for piece in splitter.feed(bytes(data)) if at_piece else [Piece(bytes(data))]:
                    forward: Sequence[Piece] = [piece]
                    if at_piece and (piece.handshake or piece.text is not None):
                        connection.parked_at = piece
                        forward = await at_piece(piece)
                        connection.parked_at = None
                    for each in forward:
                        await self._deliver(connection, each.raw, arrived)
        except tcp.BROKEN:
            connection.end(reset=True)
        else:
            connection.end(reset=False)

    def _swallows(self, connection: _Connection) -> bool:
        if self.degradation and self.degradation.lose == "everything":
            self._landed("degrade", "bytes were lost")
            connection.lost_bytes = True
        return connection.lost_bytes

    async def _deliver(self, connection: _Connection, data: bytes, arrived: float) -> None:
        if self._swallows(connection):
            return
        if fault := self.degradation:
            self._landed("degrade", "an answer was lost" if fault.lose else "on an answer")
            if fault.lose:
                connection.end(reset=False)
            await trio.sleep_until(arrived + fault.latency_s + self._random.uniform(-1, 1) * fault.jitter_s)
        view = memoryview(data)
        while view:
            size, fault = len(view), self.degradation
            if fault and fault.slice_bytes:
                size = min(size, self._random.randint(1, fault.slice_bytes))
            if fault and fault.bytes_per_s:
                size = min(size, max(1, fault.bytes_per_s // _PACED_PIECES_PER_S))
                await trio.sleep(size / fault.bytes_per_s)
            await connection.client.send_all(view[:size])
            view = view[size:]
