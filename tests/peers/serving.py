"""The lab's HTTP server around one handler."""

import asyncio
import contextlib
import socket

from peers.http import HttpServer


@contextlib.asynccontextmanager
async def http_server(handler, most_bytes=2**20):
    """Yields its URL. The block may take 30 seconds."""
    server, listener = HttpServer(handler, most_bytes=most_bytes), socket.create_server(("127.0.0.1", 0))
    await server.open(listener)
    try:
        async with asyncio.timeout(30):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    finally:
        await server.close()
