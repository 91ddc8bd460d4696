"""Asks each server's health route, all through a run, to see whether the whole server ever stalls."""

import contextlib
import socket

import trio

from lab.conductor.bench import Bench
from lab.conductor.processes.servers import Server
from peers import tcp

_QUIET_S = 0.25
_AT_LEAST_EVERY_S = 1.0
_WITHIN_S = 30.0
_WORTH_RECORDING_S = 0.5
_WAKE_AT_BYTES = 2**14  # so that the lab wakes once, at the end of an answer, and not for each piece


async def watch_health(bench: Bench, server: Server) -> None:
    """Probe a server when it is quiet. One that has just published is not stalled, and a probe costs it a request."""
    while True:
        await bench.clock.until(lambda: server.up and server.health_path and not bench.holds(server))
        began = trio.current_time()
        with trio.move_on_after(_AT_LEAST_EVERY_S):
            while (due := max(began, server.connection.heard_at) + _QUIET_S) > trio.current_time():
                await trio.sleep_until(due)
        await probe(bench, server, always_record=False)


async def probe(bench: Bench, server: Server, *, always_record: bool) -> None:
    if not (server.up and server.health_path) or bench.holds(server):
        return
    life, timer = server.life, bench.clock.stopwatch("health", _WITHIN_S, cpu_s=server.cpu_s)
    with trio.move_on_after(_WITHIN_S) as scope, contextlib.suppress(*tcp.BROKEN):
        await _ask(server)
    slow = trio.current_time() - timer.began_at > _WORTH_RECORDING_S
    if server.up and server.life == life and (slow or always_record):
        timer.stop(not scope.cancelled_caught, server.name)


async def _ask(server: Server) -> None:
    """GET the health route; any answer will do. It runs up to four times a second, so it uses no HTTP client."""
    headers = {"Host": f"127.0.0.1:{server.port}", "Connection": "close", **server.headers}
    lines = [f"GET {server.health_path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    stream = await tcp.connect(server.port)
    with stream.socket:
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, _WAKE_AT_BYTES)
        await stream.send_all("\r\n".join(lines).encode())
        while await stream.receive_some():
            pass
