"""Joins the official package's two transports to the lab's own sockets."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, MutableMapping
from typing import Any

from aiohttp import web
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from peers.http import stream_response


class Lines:
    """A socket, in the place of standard input and output."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        """Do nothing: the socket sends by itself."""


async def answer_over_http(
    manager: StreamableHTTPSessionManager, request: web.BaseRequest, body: bytes
) -> web.StreamResponse:
    """Pass a request to the package, which speaks ASGI, and stream its answer back."""
    response, incoming = stream_response(request, 500, {}), asyncio.Queue[dict[str, Any]]()
    incoming.put_nowait({"type": "http.request", "body": body})

    async def send(message: MutableMapping[str, Any]) -> None:
        with contextlib.suppress(ConnectionError):
            if message["type"] == "http.response.start":
                response.set_status(message["status"])
                response.headers.update({name.decode(): value.decode() for name, value in message["headers"]})
                await response.prepare(request)
            elif request.method != "HEAD":
                await response.write(message.get("body", b""))

    scope = {
        "type": "http",
        "method": request.method,
        "path": request.path,
        "query_string": request.rel_url.raw_query_string.encode(errors="surrogateescape"),
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
    }
    # A client may hang up as soon as it has its answer. Its handler is then cancelled, which the package would take
    # for a failed handshake, and forget the session. So it is told as ASGI tells it, and ends by itself.
    answering = asyncio.create_task(manager.handle_request(scope, incoming.get, send))
    try:
        await asyncio.shield(answering)
    except asyncio.CancelledError:
        incoming.put_nowait({"type": "http.disconnect"})
        await answering
        raise
    return response
