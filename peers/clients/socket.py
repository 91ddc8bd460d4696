"""One WebSocket connection that records every frame.

It drives websockets' sans-I/O protocol by hand, so that a pong is seen in its place among the frames and so
that it can stop reading altogether.
"""

import contextlib
import os
from collections.abc import Callable, Mapping

import trio
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.http11 import Response
from websockets.protocol import State
from websockets.uri import parse_uri

from peers import tcp
from peers.clients.records import FrameReceived, SocketClosed, SocketOpened, SocketOpening
from peers.hooks import Record

_MAX_MESSAGE_BYTES = 256 * 2**20


class Socket:
    """One WebSocket. `on_text` gets each message; `on_change` is called for the changes that write no record."""

    def __init__(
        self,
        opening: SocketOpening,
        *,
        port: int,
        record: Record,
        on_text: Callable[[str], None],
        on_change: Callable[[], object],
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._headers = headers or {}
        self._record, self._on_text, self._on_change = record, on_text, on_change
        self._port, self._path, self._small_buffer = port, opening.path, not opening.own
        self._protocol = ClientProtocol(parse_uri(f"ws://127.0.0.1:{port}{opening.path}"), max_size=_MAX_MESSAGE_BYTES)
        self._scope, self._hearing, self._to_send = trio.CancelScope(), trio.Event(), trio.Event()
        self._hearing.set()
        self._pieces: list[bytes] = []
        self._pings, self._unsent = 0, b""
        self.id = record(opening)
        self.opened = False
        self.closed: SocketClosed | None = None
        self.pongs = self.frames = self.bytes_read = 0

    @property
    def deaf(self) -> bool:
        return not self._hearing.is_set()

    def deafen(self) -> None:
        if not self.deaf:
            self._hearing = trio.Event()

    def hear(self) -> None:
        self._hearing.set()

    def leave(self) -> None:
        self._scope.cancel()

    def send(self, text: str) -> None:
        if self._protocol.state is State.OPEN:
            self._protocol.send_text(text.encode())
            self._to_send.set()

    def ping(self) -> int:
        """Send a ping. Once `pongs` reaches the returned number, all that the server has written has been read."""
        self._pings += 1
        if self._protocol.state is State.OPEN:
            self._protocol.send_ping(b"faultlab")
            self._to_send.set()
        return self._pings

    async def run(self) -> None:
        ending = SocketClosed(self.id, "left")
        try:
            with self._scope:
                ending = await self._converse()
        finally:
            self.closed = ending
            self._record(ending)

    async def _converse(self) -> SocketClosed:
        try:
            stream = await tcp.connect(self._port, small_buffer=self._small_buffer)
        except OSError as error:
            return SocketClosed(self.id, "refused", reason=str(error))
        try:
            handshake = self._protocol.connect()
            handshake.headers.update(self._headers)
            self._protocol.send_request(handshake)
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._write, stream)
                ending = await self._read(stream)
                nursery.cancel_scope.cancel()
        finally:
            if self._scope.cancel_called and self._protocol.state is State.OPEN and not self.deaf:
                self._protocol.send_close(1000)
            with trio.move_on_after(0.1, shield=True), contextlib.suppress(*tcp.BROKEN):
                await stream.send_all(self._unsent + b"".join(self._protocol.data_to_send()))
            stream.socket.close()
        return ending

    async def _write(self, stream: trio.SocketStream) -> None:
        with contextlib.suppress(*tcp.BROKEN):
            while True:
                self._to_send = trio.Event()
                data, self._unsent = self._unsent + b"".join(self._protocol.data_to_send()), b""
                await stream.send_all(data)
                await self._to_send.wait()

    async def _read(self, stream: trio.SocketStream) -> SocketClosed:
        while True:
            try:
                data = await self._receive(stream)
            except tcp.BROKEN:
                return SocketClosed(self.id, "dropped", reason="reset")
            if not data:
                return SocketClosed(self.id, "dropped", reason="end of stream")
            self._protocol.receive_data(data)
            for event in self._protocol.events_received():
                if ending := self._take(event):
                    return ending
            if error := self._protocol.parser_exc or self._protocol.handshake_exc:
                return SocketClosed(self.id, "dropped", reason=str(error))
            self._unsent += b"".join(self._protocol.data_to_send())  # the answers to pings
            if self._unsent:
                self._to_send.set()
            self._on_change()

    def _take(self, event: object) -> SocketClosed | None:
        if isinstance(event, Response):
            if self._protocol.handshake_exc:
                return SocketClosed(self.id, "refused", event.status_code)
            self.opened = True
            self._record(SocketOpened(self.id))
            return None
        assert isinstance(event, Frame)
        if event.opcode is Opcode.CLOSE and (close := self._protocol.close_rcvd):
            return SocketClosed(self.id, "closed", int(close.code), close.reason)
        if event.opcode is Opcode.PONG:
            self.pongs += 1
        elif event.opcode is not Opcode.PING:
            self._pieces.append(bytes(event.data))
            if event.fin:
                text, self._pieces = b"".join(self._pieces).decode(errors="replace"), []
                self._got(text)
        return None

    async def _receive(self, stream: trio.SocketStream) -> bytes:
        while True:
            await trio.lowlevel.wait_readable(stream.socket)
            if self.deaf:
                await self._hearing.wait()
            with contextlib.suppress(BlockingIOError):
                data = os.read(stream.socket.fileno(), 2**18)  # trio's own read would take a second turn of its loop
                self.bytes_read += len(data)
                return data

    def _got(self, text: str) -> None:
        self.frames += 1
        self._record(FrameReceived(self.id, text))
        self._on_text(text)
