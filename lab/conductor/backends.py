"""Which host holds a run's servers, and which proxy carries its links."""

from collections.abc import Callable
from pathlib import Path

import trio

from lab.conductor.setup import Setup
from lab.hosts.host import Host
from lab.hosts.process import ProcessHost
from peers.hooks import Record
from peers.proxy.exact import AtPiece, ExactLink
from peers.proxy.link import Link


def make_host(setup: Setup, server: str, scratch: Path, on_exit: Callable[[int | None], None]) -> Host:
    return ProcessHost(scratch=scratch, fork_server=setup.fork_servers.get(server), on_exit=on_exit)


async def start_link(
    setup: Setup,
    nursery: trio.Nursery,
    record: Record,
    name: str,
    upstream: Callable[[], int],
    frames: Callable[[], AtPiece] | None,
) -> Link:
    link = ExactLink(name, upstream=upstream, record=record, seed=setup.schedule.seed, frames=frames)
    await nursery.start(link.serve)
    return link
