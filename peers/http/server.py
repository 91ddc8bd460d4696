"""Serves HTTP/1.1 on a socket. httptools parses it.

A web framework's own work for a request costs about as much CPU as all of the provider's, and the peers need little of
one: a request read whole, control of each write, and to be cancelled when their caller leaves.
"""

import asyncio
import socket
import traceback
from collections.abc import Awaitable, Callable
from functools import partial
from typing import cast

import httptools
from multidict import CIMultiDict

from peers.http.request import Request

Handler = Callable[[Request], Awaitable[None]]

_MOST_HEAD_BYTES = 2**20
_BACKLOG = 128
_CLOSE_WITHIN_S = 1


class HttpServer:
    """A handler answers through its request. It is cancelled when its caller hangs up, or the server closes."""

    def __init__(self, handler: Handler, *, most_bytes: int) -> None:
        self.handler, self.most_bytes = handler, most_bytes
        self.connections: set[asyncio.Task[None]] = set()

    async def open(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        self._listening = await loop.create_server(partial(_Connection, self), sock=listener, backlog=_BACKLOG)

    async def close(self) -> None:
        self._listening.close()
        for task in self.connections:
            task.cancel()
        if self.connections:
            await asyncio.wait(self.connections, timeout=_CLOSE_WITHIN_S)


class _Connection(asyncio.Protocol):
    """Its requests are answered one after another. The parser calls the methods that begin with `on_`."""

    def __init__(self, server: HttpServer) -> None:
        self._server = server
        self._parser = httptools.HttpRequestParser(self)
        self._waiting: asyncio.Queue[Request | tuple[int, str]] = asyncio.Queue()  # or a refusal's status and text
        self._refused = False
        self._await_request()

    def _await_request(self) -> None:
        self._url, self._received = b"", 0
        self._headers: CIMultiDict[str] = CIMultiDict()
        self._body: list[bytes] = []
        self._request: Request | None = None  # once its head is whole

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._task = asyncio.create_task(self._answer_all())
        self._server.connections.add(self._task)
        self._task.add_done_callback(self._close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._task.cancel()

    def _close(self, task: asyncio.Task[None]) -> None:
        self._server.connections.remove(task)
        self._transport.close()

    def data_received(self, data: bytes) -> None:
        if self._refused:
            return
        self._received += len(data)
        try:
            self._parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            self._decline_upgrade(data[upgrade.args[0] :])
        except httptools.HttpParserError as error:
            self._refuse(400, f"The request is not valid HTTP: {error.__context__ or error}")
        if self._request is None and self._received > _MOST_HEAD_BYTES:
            self._refuse(431, f"The request's head is larger than {_MOST_HEAD_BYTES:,} bytes.")
        elif self._received > _MOST_HEAD_BYTES + self._server.most_bytes:
            self._refuse_size()

    def _decline_upgrade(self, rest: bytes) -> None:
        """Java's client and curl may offer HTTP/2. The parser then skips the body, so it reads the request again."""
        lines = [b"%b %b HTTP/1.1" % (self._parser.get_method(), self._url)]
        for name, value in self._headers.items():
            if name.lower() != "upgrade":
                lines.append(f"{name}: {value}".encode(errors="surrogateescape"))
        if self._parser.get_method() == b"CONNECT":
            self._refuse(405, "This is not a proxy.")
        self._parser = httptools.HttpRequestParser(self)
        self._await_request()
        self.data_received(b"\r\n".join([*lines, b"", rest]))

    def on_url(self, part: bytes) -> None:
        self._url += part

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers.add(name.decode(), value.decode("utf-8", "surrogateescape").rstrip(" \t"))

    def on_headers_complete(self) -> None:
        parser, headers = self._parser, self._headers
        if parser.should_upgrade():
            return
        is_modern = parser.get_http_version() == "1.1"
        keep_alive = is_modern and parser.should_keep_alive()
        self._request = Request(
            self._transport, parser.get_method().decode(), self._url, headers, keep_alive=keep_alive
        )
        self._request.knows_chunks = is_modern
        if int(headers.get("Content-Length", 0)) > self._server.most_bytes:
            self._refuse_size()
        elif is_modern and headers.get("Expect", "").lower() == "100-continue":
            self._transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    def on_body(self, part: bytes) -> None:
        self._body.append(part)

    def on_message_complete(self) -> None:
        if (request := self._request) is None:  # it asks for an upgrade
            return
        request.body = b"".join(self._body)
        if "Content-Encoding" in request.headers:
            request.decompress(self._server.most_bytes + 1)
        if len(request.body) > self._server.most_bytes:
            self._refuse_size()
        self._waiting.put_nowait(request)
        self._await_request()

    def _refuse_size(self) -> None:
        self._refuse(413, f"The request's body is larger than {self._server.most_bytes:,} bytes.")

    def _refuse(self, status: int, why: str) -> None:
        """The requests before this one are still answered, and none after it."""
        self._refused = True
        self._waiting.put_nowait((status, why))

    async def _answer_all(self) -> None:
        while isinstance(request := await self._waiting.get(), Request):
            try:
                await self._server.handler(request)
            except Exception as error:
                if isinstance(error, ConnectionError) and request.hung_up:
                    return
                traceback.print_exc()
                if not request.begun:  # or else the answer is cut short, and must not look whole
                    request.keep_alive = False
                    request.respond("faultlab failed to answer.", status=500)
                return
            request.end()
            if not (request.begun and request.keep_alive):
                return
        status, why = request
        Request(self._transport, "", b"/", CIMultiDict(), keep_alive=False).respond(why, status=status)
        # Closing now would reset a caller that is still sending, before it has read the refusal.
        await asyncio.sleep(_CLOSE_WITHIN_S)
