"""Which host holds a run's servers, and which proxy carries its links."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import trio

from lab.agents.confining import needed_folders
from lab.conductor.setup import Setup
from lab.errors import Blocked
from lab.hosts.confining.enclosure import Enclosure, enclosure
from lab.hosts.confining.sandbox import Sandbox, own_code
from lab.hosts.host import Host
from lab.hosts.processes.fork_server import configured
from lab.hosts.processes.process import ProcessHost
from lab.schedule.steps import Cut, Deafen, Degrade
from peers.hooks import Record
from peers.proxy.exact import AtPiece, ExactLink
from peers.proxy.link import CannotInject, Link


def enclose(setup: Setup, scratch: Path) -> AbstractContextManager[Enclosure | None]:
    """Return the sandbox of confined servers, which can write the scratch folder, their storage and their logs."""
    if not setup.confined:
        return nullcontext()
    logs = [setup.folder.server_log(name) for name in setup.schedule.servers]
    setup.folder.storage.mkdir()
    for log in logs:
        log.touch()
    writes = {path: path for path in (scratch, setup.folder.storage, *logs)}
    reads = [*own_code(), *needed_folders(setup.targets.values(), setup.clients.values())]
    return enclosure(Sandbox(reads=reads, writes=writes), len(logs))


def make_host(
    setup: Setup, server: str, scratch: Path, enclosed: Enclosure | None, on_exit: Callable[[int | None], None]
) -> Host:
    if image := setup.targets[server].image:
        from lab.hosts.containers.container import ContainerHost

        writable = setup.containment.writable if setup.containment else ()
        return ContainerHost(
            image=image, scratch=scratch, storage=setup.folder.storage, on_exit=on_exit, writable=writable
        )
    address, spec = setup.fork_servers.get(server), setup.schedule.servers[server]
    if address and not (spec.env or spec.webhook):
        address = configured(address)
    return ProcessHost(scratch=scratch, fork_server=address, on_exit=on_exit, enclosure=enclosed)


async def start_link(
    setup: Setup,
    nursery: trio.Nursery,
    record: Record,
    name: str,
    upstream: Callable[[], int],
    frames: Callable[[], AtPiece] | None,
) -> Link:
    """Start a link's proxy. Only a link that the schedule cuts or degrades goes through Toxiproxy."""
    steps = list(setup.schedule.all_steps())
    link: Link
    if setup.toxiproxy and any(isinstance(step, Cut | Degrade) and step.link == name for step in steps):
        from peers.proxy.toxiproxy_api import ToxiproxyApi
        from peers.proxy.toxiproxy_link import ToxiproxyLink

        if any(isinstance(step, Deafen) and step.observer == name for step in steps):
            raise Blocked(f"Toxiproxy buffers what a deaf observer leaves unread, so {name!r} cannot be deafened")
        link = ToxiproxyLink(name, api=ToxiproxyApi(setup.toxiproxy), upstream=upstream, record=record, frames=frames)
    else:
        link = ExactLink(name, upstream=upstream, record=record, seed=setup.schedule.seed, frames=frames)
    try:
        await nursery.start(link.serve)
    except CannotInject as error:
        raise Blocked(f"the link {name!r} could not be made: {error}") from None
    return link
