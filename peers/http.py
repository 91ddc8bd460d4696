"""Serves the peers and witnesses on aiohttp's low-level server."""

import asyncio
import logging
import socket
import ssl
import struct
import traceback
from collections.abc import Awaitable, Callable, Mapping

from aiohttp import HttpVersion11, web

Handler = Callable[[web.BaseRequest, bytes], Awaitable[web.StreamResponse]]

_MOST_LINE_BYTES = 2**20  # of the request line, and of each header
_MOST_UNSENT_BYTES = 2**30
_CLOSE_WITHIN_S = 1
_QUIET = logging.Logger(__name__, logging.CRITICAL)  # aiohttp would print a traceback for each malformed request


class HttpServer:
    """A server that gives its handler each request with its whole body, and cancels it when the caller hangs up."""

    def __init__(self, handler: Handler, *, most_bytes: int) -> None:
        self._handler, self._most_bytes = handler, most_bytes

    async def open(self, listener: socket.socket, tls: ssl.SSLContext | None = None) -> None:
        self._server = web.Server(
            self._answer,
            handler_cancellation=True,
            access_log=None,
            logger=_QUIET,
            max_line_size=_MOST_LINE_BYTES,
            max_field_size=_MOST_LINE_BYTES,
            lingering_time=_CLOSE_WITHIN_S,
        )
        loop = asyncio.get_running_loop()
        self._listening = await loop.create_server(self._server, sock=listener, backlog=128, ssl=tls)

    async def close(self) -> None:
        """Break every connection, and wait for the handlers that this cancels."""
        self._listening.close()
        for connection in self._server.connections:
            if connection.transport:
                connection.transport.abort()
        await self._server.shutdown(_CLOSE_WITHIN_S)

    async def _answer(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.transport:  # so that no write waits, and nothing comes between a record and its bytes
            request.transport.set_write_buffer_limits(_MOST_UNSENT_BYTES)
        if request.method == "CONNECT":
            return _refusal(405, "This is not a proxy.")
        if (body := await self._read(request)) is None:
            return _refusal(413, f"The request's body is larger than {self._most_bytes:,} bytes.")
        try:
            return await self._handler(request, body)
        except Exception as error:
            if not (isinstance(error, ConnectionError) and has_hung_up(request)):
                traceback.print_exc()
            if request.writer.output_size:
                raise  # aiohttp then closes the connection, so the cut answer does not look whole
            return _refusal(500, "faultlab failed to answer.")

    async def _read(self, request: web.BaseRequest) -> bytes | None:
        """Return the decompressed body, or None if it is too large. A broken one is empty, for its reader to refuse."""
        if (request.content_length or 0) > self._most_bytes:
            return None
        expects = request.version == HttpVersion11 and request.headers.get("Expect", "").lower() == "100-continue"
        if expects and request.transport:
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        body = bytearray()
        try:
            while len(body) <= self._most_bytes and (piece := await request.content.readany()):
                body += piece
        except web.RequestPayloadError:
            return b""
        return bytes(body) if len(body) <= self._most_bytes else None


def text_response(text: str, status: int = 200, content_type: str = "text/plain") -> web.Response:
    body = text.encode(errors="backslashreplace")
    return web.Response(body=body, status=status, content_type=content_type, charset="utf-8")


def stream_response(request: web.BaseRequest, status: int, headers: Mapping[str, str]) -> web.StreamResponse:
    """Return a response to write in pieces. It closes the connection under HTTP/1.0, and after a broken body."""
    response = web.StreamResponse(status=status, headers=headers)
    if request.version < HttpVersion11 or request.content.exception():
        response.force_close()
    return response


def _refusal(status: int, why: str) -> web.Response:
    (response := text_response(why, status)).force_close()
    return response


def has_hung_up(request: web.BaseRequest) -> bool:
    return request.transport is None or request.transport.is_closing()


def abort(request: web.BaseRequest, *, reset: bool = False) -> None:
    """Break the connection, as the end of a process would. With `reset`, the caller gets a TCP reset."""
    if (transport := request.transport) is None:
        return
    if reset and not transport.is_closing():
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    transport.abort()
