"""Asks each server's health route, all through a run, to see whether the whole server ever stalls."""

import contextlib

import httpx
import trio

from lab.conductor.bench import Bench
from lab.conductor.servers import Server

_EVERY_S = 0.25
_WITHIN_S = 30.0
_WORTH_RECORDING_S = 0.5


async def watch_health(bench: Bench, server: Server) -> None:
    while True:
        await bench.clock.until(lambda: server.up and server.health_path and not bench.holds(server))
        await bench.clock.pass_time(_EVERY_S)
        await probe(bench, server, always_record=False)


async def probe(bench: Bench, server: Server, *, always_record: bool) -> None:
    if not (server.up and server.health_path) or bench.holds(server):
        return
    life, watch = server.life, bench.clock.stopwatch("health", _WITHIN_S, cpu_s=server.cpu_s)
    with trio.move_on_after(_WITHIN_S) as scope, contextlib.suppress(httpx.RequestError):
        await bench.rest.http.get(f"http://127.0.0.1:{server.port}{server.health_path}", headers=server.headers)
    slow = trio.current_time() - watch.began_at > _WORTH_RECORDING_S
    if server.up and server.life == life and (slow or always_record):
        watch.stop(not scope.cancelled_caught, server.name)
