"""Loopback connections for peers."""

import contextlib
import errno
import socket
import struct

import trio

SMALL_BUFFER_BYTES = 64 * 1024
"""Left alone, the kernel grows buffers to megabytes, and a reader that stops is not felt at the other end."""

BROKEN = (OSError, trio.BrokenResourceError, trio.ClosedResourceError)


async def connect(port: int, *, small_buffer: bool = False) -> trio.SocketStream:
    sock = trio.socket.socket()
    try:
        if small_buffer:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SMALL_BUFFER_BYTES)
        await sock.connect(("127.0.0.1", port))
    except BaseException:
        sock.close()
        raise
    return trio.SocketStream(sock)


def hang_up(stream: trio.SocketStream, *, reset: bool) -> None:
    with contextlib.suppress(OSError):
        if reset:
            stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        else:
            stream.socket.shutdown(socket.SHUT_WR)  # a plain close resets if input is still unread
    stream.socket.close()


def refuses(port: int) -> bool:
    """On loopback a refusal comes at once, so this is far cheaper than a request that fails."""
    with socket.socket() as trial:
        trial.setblocking(False)
        trial.connect_ex(("127.0.0.1", port))
        return trial.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) == errno.ECONNREFUSED
