"""Splits what a WebSocket server sends into whole messages, keeping the original bytes."""

from dataclasses import dataclass

from websockets.frames import Frame, Opcode

_FINAL, _CONTROL, _TEXT = 0x80, 0x08, 0x01


@dataclass(frozen=True)
class Piece:
    raw: bytes
    text: str | None = None  # for a text message
    handshake: bool = False


def text_piece(text: str) -> Piece:
    return Piece(Frame(Opcode.TEXT, text.encode()).serialize(mask=False), text)


class Splitter:
    """Feed it bytes from the start of the HTTP response. Anything but an upgrade passes through unsplit."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._upgraded: bool | None = None
        self._fragments: list[tuple[bytes, bytes]] = []

    def feed(self, data: bytes) -> list[Piece]:
        self._buffer += data
        pieces = []
        if self._upgraded is None:
            if (end := self._buffer.find(b"\r\n\r\n")) < 0:
                return []
            head = self._take(end + 4)
            self._upgraded = head[9:12] == b"101"
            pieces.append(Piece(head, handshake=self._upgraded))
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
