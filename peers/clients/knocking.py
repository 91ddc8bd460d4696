"""Tries a route as a caller that has no key."""

import contextlib

import httpx
import trio

from peers.clients.records import Knocked, SocketOpening
from peers.clients.socket import Socket

_UNSERVED_METHOD = "PROPFIND"


async def knock(http: httpx.AsyncClient, port: int, method: str, path: str, filled: str, within_s: float) -> Knocked:
    """Try a route without a key. `filled` is the path with a value for each parameter."""
    if method == "SOCKET":
        return await _on_socket(port, path, filled, within_s)
    url = f"http://127.0.0.1:{port}{filled}"
    with trio.move_on_after(within_s), contextlib.suppress(httpx.RequestError):
        status = await _status(http, method, url)
        # A handler may say 404 too. Only a path with no route at all says so to a method that nothing serves.
        absent = status == 405 or (status == 404 and await _status(http, _UNSERVED_METHOD, url) == 404)
        return Knocked(method=method, path=path, status=status, served=not absent)
    return Knocked(method=method, path=path, status=None)


async def _status(http: httpx.AsyncClient, method: str, url: str) -> int:
    """Return a request's status. The body is not read: it may never end."""
    async with http.stream(method, url, json={} if method in ("POST", "PUT", "PATCH") else None) as response:
        return response.status_code


async def _on_socket(port: int, path: str, filled: str, within_s: float) -> Knocked:
    opening = SocketOpening("stranger", "", "", filled)
    with trio.move_on_after(within_s) as waiting:
        socket = Socket(opening, port=port, record=lambda _: 0, on_text=lambda _: waiting.cancel(), on_change=bool)
        await socket.run()
    refusal = socket.closed.code if socket.closed and socket.closed.how == "refused" else None
    closed = bool(socket.closed and socket.closed.how != "left")
    status = 101 if socket.opened else refusal
    return Knocked(method="SOCKET", path=path, status=status, frames=socket.frames, closed=closed)
