"""The exact proxy: one link between a client and a port, which can park at a frame and break on demand."""

import contextlib
import socket
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import trio

from peers import tcp
from peers.hooks import Record
from peers.proxy.frames import Piece, Splitter
from peers.proxy.link import CannotInject, Degradation, Link
from peers.proxy.shaping import Shaper

AtPiece = Callable[[Piece], Awaitable[Sequence[Piece]]]
"""Called before a stream's handshake or message is forwarded. It may park, and returns what to forward."""


@dataclass(eq=False)
class _Connection:
    client: trio.SocketStream
    server: trio.SocketStream | None = None
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    parked_at: Piece | None = None
    shaper: Shaper | None = None

    def end(self, *, reset: bool) -> None:
        self.scope.cancel()
        for stream in filter(None, (self.client, self.server)):
            tcp.hang_up(stream, reset=reset)


async def _turn_away(connection: _Connection, how: str) -> None:
    """A client in this loop first gets its turn to finish connecting. Else chance would decide where it fails."""
    await trio.lowlevel.cancel_shielded_checkpoint()
    connection.end(reset=how == "reset")


class ExactLink(Link):
    """`frames` makes the link frame-aware: it is called once for each connection.

    `on_traffic` is told of each `connection` that opens and each `answer` that is passed on.
    """

    def __init__(
        self,
        name: str,
        *,
        upstream: Callable[[], int],
        record: Record,
        seed: int = 0,
        frames: Callable[[], AtPiece] | None = None,
        on_traffic: Callable[[str], None] = lambda _: None,
    ) -> None:
        super().__init__(name, record)
        self._upstream, self._frames, self._on_traffic = upstream, frames, on_traffic
        self._seed = f"{seed}/{name}"
        self._connections: set[_Connection] = set()
        self._carried = 0

    @property
    def connections(self) -> frozenset[object]:
        """Those that are open now."""
        return frozenset(self._connections)

    async def serve(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        with socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN) as self._listener:
            self._listener.setblocking(False)
            self.port = self._listener.getsockname()[1]
            async with trio.open_nursery() as self._nursery:
                task_status.started()
                while True:
                    await trio.lowlevel.wait_readable(self._listener)
                    self.accept_waiting()

    def accept_waiting(self) -> None:
        """Takes in, without yielding, every connection that the kernel has already opened."""
        with contextlib.suppress(BlockingIOError, ConnectionAbortedError):
            while True:
                client = trio.SocketStream(trio.socket.from_stdlib_socket(self._listener.accept()[0]))
                connection = _Connection(client)
                if self.cut_by:
                    self._landed("cut", "on a new connection")
                    self._nursery.start_soon(_turn_away, connection, self.cut_by)
                    continue
                self._connections.add(connection)
                self._carried += 1
                self._on_traffic("connection")
                self._nursery.start_soon(self._carry, connection, f"{self._seed}/{self._carried}")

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
        self._lift_degradation()
        self.degradation = degradation
        self._faulted("degrade", str(degradation))

    async def heal(self) -> None:
        self._lift_degradation()
        self._healed()

    def _lift_degradation(self) -> None:
        for connection in list(self._connections):
            if self.degradation and self.degradation.lose == "everything":
                self._landed("degrade", "on an open connection")
                connection.end(reset=False)  # TCP never delivers a stream with a hole in it
            elif connection.shaper:
                connection.shaper.changed()

    async def _carry(self, connection: _Connection, seed: str) -> None:
        client = connection.client
        try:
            with connection.scope, contextlib.suppress(OSError):
                if self._frames:
                    client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, tcp.SMALL_BUFFER_BYTES)
                server = connection.server = await tcp.connect(self._upstream(), small_buffer=bool(self._frames))
                connection.shaper = Shaper(server, client, lambda: self.degradation, seed)
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._requests, connection, server)
                    nursery.start_soon(self._answers, connection, connection.shaper)
        finally:
            self._connections.discard(connection)
            connection.end(reset=True)

    async def _requests(self, connection: _Connection, server: trio.SocketStream) -> None:
        try:
            async for data in connection.client:
                if not self._swallows():
                    # If the server is gone, what it wrote first must still reach the client.
                    with contextlib.suppress(*tcp.BROKEN):
                        await server.send_all(data)
        except tcp.BROKEN:
            connection.end(reset=True)
        else:
            connection.end(reset=False)

    async def _answers(self, connection: _Connection, shaper: Shaper) -> None:
        splitter, at_piece = Splitter(), self._frames() if self._frames else None
        try:
            while data := await shaper.receive(lambda: self._landed("degrade", "on an answer")):
                for piece in splitter.feed(data) if at_piece else [Piece(data)]:
                    forward: Sequence[Piece] = [piece]
                    if at_piece and (piece.handshake or piece.text is not None):
                        connection.parked_at = piece
                        forward = await at_piece(piece)
                        connection.parked_at = None
                    for each in forward:
                        await self._deliver(connection, shaper, each.raw)
        except tcp.BROKEN:
            connection.end(reset=True)
        else:
            connection.end(reset=False)

    def _swallows(self) -> bool:
        if self.degradation and self.degradation.lose == "everything":
            self._landed("degrade", "bytes were lost")
            return True
        return False

    async def _deliver(self, connection: _Connection, shaper: Shaper, data: bytes) -> None:
        if self._swallows():
            return
        if self.degradation and self.degradation.lose:
            self._landed("degrade", "an answer was lost")
            connection.end(reset=False)
            return
        self._landed("degrade", "on an answer")
        self._on_traffic("answer")
        await shaper.send(data)
