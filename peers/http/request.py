"""One HTTP request, read whole, and the way to answer it."""

import asyncio
import io
import json
import socket
import struct
from collections.abc import Mapping
from http.client import responses
from urllib.parse import parse_qsl, unquote

import httptools
from multidict import CIMultiDict


class Request:
    """Nothing here waits, so nothing can come between a record and the bytes that it tells of."""

    def __init__(
        self,
        transport: asyncio.Transport,
        method: str,
        url: bytes,
        headers: CIMultiDict[str],
        *,
        keep_alive: bool,
    ) -> None:
        self._transport, self.method, self.headers, self.keep_alive = transport, method, headers, keep_alive
        parts = httptools.parse_url(url)
        self.path, self.query_string = unquote((parts.path or b"/").decode()), parts.query or b""
        self.body = b""
        self.begun = False
        self._ended = self._chunked = False
        self._unsent_head = b""
        self.knows_chunks = True  # HTTP/1.0 does not

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    @property
    def query(self) -> dict[str, str]:
        if not self.query_string:
            return {}
        return dict(parse_qsl(self.query_string.decode(errors="replace"), keep_blank_values=True))

    @property
    def hung_up(self) -> bool:
        return self._transport.is_closing()

    def decompress(self, most_bytes: int) -> None:
        """Stops after `most_bytes`. A broken body becomes empty, for its reader to refuse in its own words."""
        import urllib3  # few requests need it

        encoding = {"Content-Encoding": self.headers["Content-Encoding"]}
        try:
            self.body = urllib3.HTTPResponse(io.BytesIO(self.body), encoding, preload_content=False).read(most_bytes)
        except urllib3.exceptions.DecodeError:
            self.body = b""

    def respond(self, text: str = "", *, status: int = 200, content_type: str = "text/plain") -> None:
        body = text.encode(errors="backslashreplace")
        self.begin(status, {"content-type": f"{content_type}; charset=utf-8", "content-length": str(len(body))})
        self.end(body)

    def respond_json(self, value: object, *, status: int = 200) -> None:
        self.respond(json.dumps(value), status=status, content_type="application/json")

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        """The names are in lower case. The head goes out with the next `write` or `end`."""
        head = f"HTTP/1.1 {status} {responses.get(status, '')}\r\n"
        for name, value in headers.items():
            head += f"{name}: {value}\r\n"
        self._chunked = self.knows_chunks and "content-length" not in headers
        if self._chunked:
            head += "transfer-encoding: chunked\r\n"
        if not self.keep_alive:
            head += "connection: close\r\n"
        self.begun, self._unsent_head = True, f"{head}\r\n".encode()

    def write(self, data: bytes = b"") -> None:
        """Raises ConnectionResetError if the caller has left."""
        if self.hung_up:
            raise ConnectionResetError("the caller has hung up")
        self._send(data, b"")

    def end(self, data: bytes = b"") -> None:
        """Only the first call counts."""
        if not self._ended and not self.hung_up:
            self._send(data, b"0\r\n\r\n" if self._chunked else b"")
        self._ended = True

    def close(self, *, reset: bool = False) -> None:
        """Breaks the connection, as the end of a process would. With `reset`, the caller gets a TCP reset."""
        if reset and not self.hung_up:
            linger = struct.pack("ii", 1, 0)
            self._transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        self._transport.abort()

    def _send(self, data: bytes, ending: bytes) -> None:
        if self.method == "HEAD":
            data = ending = b""
        if data and self._chunked:
            data = b"%x\r\n%b\r\n" % (len(data), data)
        self._transport.write(self._unsent_head + data + ending)
        self._unsent_head = b""
