"""Which peer or witness answers a request to the lab's port."""

import contextlib
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from aiohttp import web

from lab.conductor.serving.guest import on_asyncio
from lab.conductor.waiting.code_points import CodePoints
from lab.errors import Blocked
from lab.history.records import Obstructed
from lab.plugins import blame
from peers.hooks import Record
from peers.http import HttpServer, text_response
from peers.probe import StorageProbe
from peers.provider.server import Provider
from witnesses.effects import EffectSink
from witnesses.webhooks import WebhookSink

if TYPE_CHECKING:
    from peers.mcp.server import McpServer

_MAX_REQUEST_BYTES = 2**30


@dataclass(frozen=True)
class Peers:
    provider: Provider
    sink: EffectSink
    webhooks: WebhookSink
    probe: StorageProbe
    code: CodePoints
    mcp: "McpServer | None"
    record: Record


@contextlib.asynccontextmanager
async def serve_peers(peers: Peers, listener: socket.socket, mcp_listener: socket.socket) -> AsyncIterator[None]:
    server = HttpServer(partial(answer, peers), most_bytes=_MAX_REQUEST_BYTES)
    if peers.mcp:
        await on_asyncio(peers.mcp.open(mcp_listener))
    await on_asyncio(server.open(listener))
    try:
        yield
    finally:
        if peers.mcp:
            await on_asyncio(peers.mcp.close())
        await on_asyncio(server.close())


async def answer(peers: Peers, request: web.BaseRequest, body: bytes) -> web.StreamResponse:
    """Route a request. A failure of the lab or a plug-in is recorded, or the server would be blamed for the 500."""
    try:
        return await _route(peers, request, body)
    except Exception as error:
        if blamed := str(error) if isinstance(error, Blocked) else blame(error):
            peers.record(Obstructed(blamed, voids=True))
        if isinstance(error, Blocked) and not request.writer.output_size:
            return text_response(str(error), 400)  # which the agent does not try again
        raise


async def _route(peers: Peers, request: web.BaseRequest, body: bytes) -> web.StreamResponse:
    match request.method, request.path.split("/")[1:]:
        case _, ["provider", key, *path]:
            return await peers.provider.answer(request, body, key, "/" + "/".join(path))
        case "POST", ["effect", token]:
            return await answer_effect(peers.sink, token, body)
        case "POST", ["webhook", *path]:
            status = await peers.webhooks.take("/".join(path), body.decode(errors="replace"), request.headers)
            return web.json_response({}, status=status)
        case "POST", ["store", server]:
            return text_response(await peers.probe.ask(server, body))
        case "POST", ["code", server]:
            return text_response(await peers.code.ask(server, body))
        case _, ["mcp", *_] if peers.mcp:
            return await peers.mcp.answer(request, body)
    return text_response("There is no such route.", 404)


async def answer_effect(sink: EffectSink, token: str, body: bytes) -> web.Response:
    said = await sink.take(token, body.decode(errors="replace"))
    return text_response(said) if said else text_response("There is no such effect.", 404)
