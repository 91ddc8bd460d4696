"""The HTTP proxy of a contained agent. It passes nothing on, and notes which host was asked for.

A guard alone would see only a name lookup, and could not say of which name.
"""

import contextlib
import socket
from pathlib import Path
from urllib.parse import urlsplit

import trio

from lab.hosts.confining.containment import note_refusal
from peers import tcp

_MOST_NOTES = 100


async def serve_dead_end(port: int, folder: Path, *, task_status: trio.TaskStatus[None]) -> None:
    noted: set[str] = set()

    async def refuse(stream: trio.SocketStream) -> None:
        with contextlib.suppress(*tcp.BROKEN):
            if (wanted := asked_for(await stream.receive_some())) and wanted not in noted and len(noted) < _MOST_NOTES:
                noted.add(wanted)
                note_refusal(folder, "address", wanted)
        tcp.hang_up(stream, reset=True)

    listener = trio.SocketListener(trio.socket.from_stdlib_socket(socket.create_server(("127.0.0.1", port))))
    task_status.started()
    await trio.serve_listeners(refuse, [listener])


def asked_for(request: bytes) -> str | None:
    """Return only the HOST:PORT in the first line of a request to a proxy: the rest may hold a secret."""
    with contextlib.suppress(ValueError):
        method, target, _ = request.decode("latin-1").split(" ", 2)
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if host := url.hostname:
            port = url.port or (443 if url.scheme == "https" else 80)
            return f"[{host}]:{port}" if ":" in host else f"{host[:253]}:{port}"
    return None
