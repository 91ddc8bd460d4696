"""The HTTP proxy of a contained agent. It leads only to the service, and notes any other host that is asked for.

A guard alone would see only a name lookup, and could not say of which name.
"""

import contextlib
import socket
from pathlib import Path
from urllib.parse import urlsplit

import trio

from lab.conductor.serving.service import ServicePorts
from lab.hosts.confining.containment import note_refusal
from peers import tcp

_MOST_NOTES = 100


async def serve_web_proxy(
    port: int, folder: Path, service: ServicePorts | None, *, task_status: trio.TaskStatus[None]
) -> None:
    noted: set[str] = set()

    async def take(stream: trio.SocketStream) -> None:
        with contextlib.suppress(*tcp.BROKEN):
            head = bytes(await stream.receive_some())
            if wanted := asked_for(head):
                host, _, number = wanted.rpartition(":")
                is_tunnel = head.startswith(b"CONNECT ")
                if onward := service and service.port_for(host, int(number), is_tunnel=is_tunnel):
                    await _pass_on(stream, await _open_tunnel(stream, head) if is_tunnel else head, onward)
                elif wanted not in noted and len(noted) < _MOST_NOTES:
                    noted.add(wanted)
                    note_refusal(folder, "address", wanted)
        tcp.hang_up(stream, reset=True)

    listener = trio.SocketListener(trio.socket.from_stdlib_socket(socket.create_server(("127.0.0.1", port))))
    task_status.started()
    await trio.serve_listeners(take, [listener])


async def _open_tunnel(stream: trio.SocketStream, head: bytes) -> bytes:
    """Answer a CONNECT, and return what came after it."""
    while b"\r\n\r\n" not in head and (more := await stream.receive_some()):
        head += more
    await stream.send_all(b"HTTP/1.1 200 Connection established\r\n\r\n")
    return head.partition(b"\r\n\r\n")[2]


async def _pass_on(stream: trio.SocketStream, first: bytes, port: int) -> None:
    """Copy bytes both ways, until either end leaves."""

    async def copy(source: trio.SocketStream, sink: trio.SocketStream) -> None:
        with contextlib.suppress(*tcp.BROKEN):
            async for data in source:
                await sink.send_all(data)
            tcp.hang_up(sink, reset=False)
        nursery.cancel_scope.cancel()

    async with await tcp.connect(port) as onward:
        await onward.send_all(first)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(copy, stream, onward)
            nursery.start_soon(copy, onward, stream)


def asked_for(request: bytes) -> str | None:
    """Return only the HOST:PORT in the first line of a request to a proxy: the rest may hold a secret."""
    with contextlib.suppress(ValueError):
        method, target, _ = request.decode("latin-1").split(" ", 2)
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if host := url.hostname:
            port = url.port or (443 if url.scheme == "https" else 80)
            return f"[{host}]:{port}" if ":" in host else f"{host[:253]}:{port}"
    return None
