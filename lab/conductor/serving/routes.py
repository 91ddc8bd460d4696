"""Which peer or witness answers a request to the lab's port."""

import contextlib
import socket
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from lab.conductor.serving.guest import on_asyncio
from lab.conductor.waiting.code_points import CodePoints
from lab.errors import Blocked
from lab.history.records import Obstructed
from lab.plugins import blame
from peers.hooks import Record
from peers.http.request import Request
from peers.http.server import HttpServer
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


async def answer(peers: Peers, request: Request) -> None:
    """A failure of the lab or of a plug-in is recorded, or the server would be blamed for what follows the 500."""
    try:
        await _route(peers, request)
    except Exception as error:
        if blamed := str(error) if isinstance(error, Blocked) else blame(error):
            peers.record(Obstructed(blamed, voids=True))
        raise


async def _route(peers: Peers, request: Request) -> None:
    match request.method, request.path.split("/")[1:]:
        case _, ["provider", key, *path]:
            await peers.provider.answer(request, key, "/" + "/".join(path))
        case "POST", ["effect", token]:
            await answer_effect(peers.sink, request, token)
        case "POST", ["webhook", *path]:
            request.respond_json({}, status=await peers.webhooks.take("/".join(path), request.text, request.headers))
        case "POST", ["store", server]:
            request.respond(await peers.probe.ask(server, request.body))
        case "POST", ["code", server]:
            request.respond(await peers.code.ask(server, request.body))
        case _, ["mcp", *_] if peers.mcp:
            await peers.mcp.answer(request)
        case _:
            request.respond("There is no such route.", status=404)


async def answer_effect(sink: EffectSink, request: Request, token: str) -> None:
    if said := await sink.take(token, request.text):
        request.respond(said)
    else:
        request.respond("There is no such effect.", status=404)
