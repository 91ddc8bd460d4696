"""Splits what a server sends on a WebSocket, or as server-sent events, into whole messages."""

import re
from dataclasses import dataclass

import h11
from websockets.frames import Frame, Opcode

from peers.sse import EventCutter, fields_of

_FINAL, _CONTROL, _TEXT = 0x80, 0x08, 0x01


@dataclass(frozen=True)
class Piece:
    raw: bytes
    text: str | None = None  # for a text message
    handshake: bool = False


def text_piece(text: str) -> Piece:
    return Piece(Frame(Opcode.TEXT, text.encode()).serialize(mask=False), text)


class Splitter:
    """Feed it bytes from the start of the HTTP response. Any other response passes through unsplit."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._upgraded: bool | None = None
        self._fragments: list[tuple[bytes, bytes]] = []
        self._events: EventCutter | None = None
        self._chunked = False

    def feed(self, data: bytes) -> list[Piece]:
        self._buffer += data
        pieces = []
        if self._upgraded is None:
            if (end := self._buffer.find(b"\r\n\r\n")) < 0:
                return []
            head = self._take(end + 4)
            self._upgraded = head[9:12] == b"101"
            if re.search(rb"(?im)^content-type:\s*text/event-stream", head):
                self._events, self._chunked = (
                    EventCutter(),
                    bool(re.search(rb"(?im)^transfer-encoding:\s*chunked", head)),
                )
                self._events.feed(head)
            pieces.append(Piece(head, handshake=self._upgraded or self._events is not None))
        if self._events:
            return [*pieces, *self._cut_events(self._events)]
        if not self._upgraded:
            return [*pieces, Piece(self._take(len(self._buffer)))]
        while frame := self._frame():
            raw = frame[0]
            if raw[0] & _CONTROL:
                pieces.append(Piece(raw))
                continue
            self._fragments.append(frame)
            if raw[0] & _FINAL:
                raws, payloads = zip(*self._fragments, strict=True)
                text = b"".join(payloads).decode(errors="replace") if raws[0][0] & _TEXT else None
                pieces.append(Piece(b"".join(raws), text))
                self._fragments = []
        return pieces

    def _cut_events(self, cutter: EventCutter) -> list[Piece]:
        """The server's chunks need not end where its events do, so each event gets a chunk of its own."""
        if not (data := self._take(len(self._buffer))):
            return []
        try:
            events = cutter.feed(data)
        except h11.RemoteProtocolError:
            self._events = None
            return [Piece(data)]
        pieces = []
        for event in events:
            text = event.decode(errors="replace")
            raw = b"%x\r\n%s\r\n" % (len(event), event) if self._chunked else event
            pieces.append(Piece(raw, text if fields_of(text) else None))
        if cutter.ended and self._chunked:
            pieces.append(Piece(b"0\r\n\r\n"))
        return pieces

    def _frame(self) -> tuple[bytes, bytes] | None:
        """The next whole frame and its payload. A server's frames are never masked."""
        if len(self._buffer) < 2:
            return None
        size = self._buffer[1] & 0x7F
        start = {126: 4, 127: 10}.get(size, 2)
        if start > 2:
            size = int.from_bytes(self._buffer[2:start])
        if len(self._buffer) < start + size:
            return None
        raw = self._take(start + size)
        return raw, raw[start:]

    def _take(self, count: int) -> bytes:
        taken = bytes(self._buffer[:count])
        del self._buffer[:count]
        return taken
