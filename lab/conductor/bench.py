"""The bench: everything that stands around the server during one run."""

import contextlib
import socket
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import trio
from msgspec import Struct

from lab.agents.decoder import SeenLine, SeenStatus
from lab.agents.optional.surface import ReleasedClients
from lab.agents.target import Target
from lab.conductor.model.attribution import SHARED, Attribution
from lab.conductor.model.effect_calls import EffectCalls, with_mcp_on_stdio
from lab.conductor.model.live import Live
from lab.conductor.processes.backends import enclose, start_link
from lab.conductor.processes.databases import RunningDatabase
from lab.conductor.processes.leases import Leases
from lab.conductor.processes.servers import Server, Surroundings
from lab.conductor.serving.routes import Peers, serve_peers
from lab.conductor.serving.service import ServicePorts
from lab.conductor.serving.web_proxy import serve_web_proxy
from lab.conductor.sessions.connection import Connection
from lab.conductor.sessions.conversations import Conversation, new_model_key
from lab.conductor.sessions.feed import Feed
from lab.conductor.sessions.observers import FrameControl, Observer
from lab.conductor.setup import Setup
from lab.conductor.waiting.clock import PATIENCE_S, Clock
from lab.conductor.waiting.code_points import CodePoints
from lab.conductor.waiting.commits import Commits
from lab.conductor.waiting.open_work import OpenWork
from lab.conductor.waiting.points import Points
from lab.errors import Blocked
from lab.history.journal import Journal
from lab.history.kinds import Occasion
from lab.history.records import Obstructed, ServerChanged
from lab.hosts.confining.containment import guarded
from lab.hosts.confining.enclosure import Enclosure
from lab.hosts.confining.surroundings import bare_environment
from lab.hosts.scratch import MARKER, reserved_port, scratch_folder
from lab.schedule.steps import Connect
from lab.translate.decoding import Decoding
from peers.clients.records import CallInvoked
from peers.clients.rest import RestClient
from peers.clients.socket import Socket
from peers.probe import StorageProbe
from peers.provider.server import Provider
from peers.proxy.exact import AtPiece
from peers.proxy.link import Link
from witnesses.effects import EffectSink
from witnesses.processes import ProcessWitness, Sight
from witnesses.records import EffectArrived, ProcessesSeen
from witnesses.service import ServiceWitness
from witnesses.storage import StorageWitness
from witnesses.webhooks import WebhookSink
from witnesses.workspace import WorkspaceWitness

if TYPE_CHECKING:
    from peers.mcp.server import McpServer


class Bench:
    def __init__(
        self,
        setup: Setup,
        journal: Journal,
        nursery: trio.Nursery,
        *,
        scratch: Path,
        enclosure: Enclosure | None,
        peers_port: int,
        mcp_port: int,
        ports: Callable[[], int],
    ) -> None:
        schedule, capabilities = setup.schedule, setup.adapter.capabilities
        self.setup, self.nursery, self.scratch = setup, nursery, scratch
        self._enclosure, self._peers_port, self._mcp_port, self._closed_port = enclosure, peers_port, mcp_port, ports()
        self.servers: dict[str, Server] = {}
        self.conversations: dict[str, Conversation] = {}
        self.links: dict[str, Link] = {}  # by observer, `provider`, `database` or `api/SERVER`
        self.kept: dict[str, str] = {}  # from the answers to requests
        self.work = OpenWork()
        self.power = trio.Lock()  # held during a power loss
        self.lanes = 0  # the steps that are being played
        # Without room no verdict will stand, so there is no use in going on.
        clock = self.clock = Clock(
            journal,
            folders=(setup.folder.path, scratch),
            on_shortage=nursery.cancel_scope.cancel,
            server_cpu_s=lambda: sum(server.cpu_s() for server in self.servers.values()),
        )
        clock.listeners += [self.work.note, self._count_processes_at_effects, self._note_stops]
        self.points = Points(schedule.when, clock)
        self.code = CodePoints(schedule, self.points)
        clock.listeners.append(self.code.note)
        self._decoding = Decoding(setup.adapter.decoder())
        self._waits_for_updates = any(when.at.startswith("update/") for when in schedule.when)
        clock.listeners.append(self._decode)
        self.rest = RestClient(clock.record)
        self.live = Live(setup.upstream, lambda why: clock.record(Obstructed(why))) if setup.upstream else None
        whose = Attribution(setup, self.conversations, self.live, clock.record)
        self.provider = Provider(whose.of_request, clock.record, self.points.at_asyncio)
        self.sink = EffectSink(f"http://127.0.0.1:{peers_port}", whose.of_effect, clock.record, self.points.at_asyncio)
        self.service = self._service(whose)
        workspace_witness = WorkspaceWitness(whose.of_effect, clock.record)
        clock.look_first = workspace_witness.look
        self.mcp = self._mcp_server() if schedule.mcp_users else None
        self.storage = StorageWitness(clock.record)
        self.webhooks = WebhookSink(whose.of_post, clock.record, self.points.at_asyncio)
        self.probe = StorageProbe(Commits(setup, whose.of_folder, self.points, self.storage))
        self.peers = Peers(self.provider, self.sink, self.webhooks, self.probe, self.code, self.mcp, clock.record)
        self.databases = {
            name: RunningDatabase(name, ports(), scratch, setup.folder.database_log, clock) for name in setup.databases
        }
        connect = partial(
            Connection,
            adapter=setup.adapter,
            clock=clock,
            nursery=nursery,
            http=self.rest.http,
            decoding=self._decoding,
        )
        around = Surroundings(
            scratch=scratch,
            enclosure=enclosure,
            connect=connect,
            peers_port=peers_port,
            closed_port=self._closed_port,
            provider_url=partial(self._provider_url, SHARED),
            model_key=new_model_key(),
            port_of=self.port_of,
            databases=self.databases,
            service=self.service,
        )
        self.servers |= {name: Server(name, ports(), setup, clock, around) for name in schedule.servers}
        effect_calls = EffectCalls(setup.adapter, self.sink, workspace_witness)
        self.conversations |= self._declare_conversations(around.model_key, effect_calls)
        first = next(iter(self.conversations.values())), next(iter(self.servers.values()))
        connects = (step for step in schedule.all_steps() if isinstance(step, Connect))
        self.observers = {step.observer: Observer(step.observer, *first, setup, clock) for step in connects}
        self.leases = Leases(setup, self.servers, clock)
        workspaces = {name: conversation.workspace for name, conversation in self.conversations.items()}
        self._processes = ProcessWitness(workspaces, keeps_shell=capabilities.keeps_shell)

    def _service(self, whose: Attribution) -> ServicePorts | None:
        if not (service := self.setup.adapter.service):
            return None
        named = self.setup.effects_are_named
        witness = ServiceWitness(
            service, self.sink, self.clock.record, open_calls=whose.open_calls, effects_are_named=named
        )
        return ServicePorts(witness, self.scratch, self.setup.folder.path)

    def _mcp_server(self) -> "McpServer":
        from peers.mcp.server import McpServer  # it takes a second to import, and most runs never need it

        return McpServer(self.sink.perform, self.clock.record, self.points.at_asyncio)

    def _declare_conversations(self, shared_key: str, effect_calls: EffectCalls) -> dict[str, Conversation]:
        """Make the conversations. With one model setting only messages tell them apart, so no two may be equal."""
        setup, specs, sent = self.setup, self.setup.schedule.conversations, Counter[str]()
        shared = setup.adapter.capabilities.model_config == "server"
        secrets = {name: value for spec in specs.values() for name, value in spec.secrets.items()}
        return {
            name: Conversation(
                name,
                setup.settings.effective(spec),
                effect_calls,
                secrets,
                self.scratch / f"w{number}",
                next(iter(self.servers)),
                setup.adapter,
                sent=sent if shared else Counter(),
                model_key=shared_key if shared else new_model_key(),
            )
            for number, (name, spec) in enumerate(specs.items())
        }

    async def assemble(self) -> None:
        """Start the databases, hosts and links. Only a link that the schedule breaks goes through a proxy."""
        self.nursery.start_soon(self.clock.measure_lag)
        if self.setup.containment or self.service:
            await self.nursery.start(serve_web_proxy, self._closed_port, self.setup.folder.path, self.service)
        breaks = self.setup.schedule.breaks
        for database in self.databases.values():
            await database.start(self.nursery)
        for number, database in enumerate(self.databases.values()):
            await database.wait_until_ready()
            if breaks("database") and not number:
                await self._add_link("database", "database", partial(attrgetter("port"), database))
        for name, address in self.setup.broken_addresses.items():
            host, _, port = address.rpartition(":")
            if address not in self.setup.allowed or host not in ("127.0.0.1", "localhost"):
                raise Blocked(f"to break the link to {address}, `allow` must name it, as 127.0.0.1:PORT")
            await self._add_link(name, name, partial(int, port))
        if breaks("provider"):
            await self._add_link("provider", "provider", lambda: self._peers_port)
        for server in self.servers.values():
            await self.nursery.start(server.host.run)
            if breaks("api"):
                await self._add_link(f"api/{server.name}", "api", partial(attrgetter("port"), server))
        for name, each in self.conversations.items():
            each.urls["provider"] = self._provider_url(each.key)
            each.urls["mcp"] = f"http://127.0.0.1:{self._peers_port}/mcp/{quote(name)}"
            if name in self.setup.schedule.mcp_users:
                in_image = any(target.image for target in self.setup.targets.values())
                each.spec = with_mcp_on_stdio(name, each.spec, self._mcp_port, in_image=in_image)
        control = FrameControl(self.setup, self.clock)
        for name, observer in self.observers.items():
            frames = partial(observer.frame_points, self.points, control)
            await self._add_link(name, name, partial(attrgetter("server.port"), observer), frames)

    async def _add_link(
        self, key: str, name: str, upstream: Callable[[], int], frames: Callable[[], AtPiece] | None = None
    ) -> None:
        self.links[key] = await start_link(self.setup, self.nursery, self.clock.record, name, upstream, frames)

    def confined(self, argv: Sequence[str], cwd: Path) -> Sequence[str]:
        """Return a command that is confined or contained as the servers are, by a sandbox or guard of its own."""
        if self._enclosure:
            return self._enclosure.sandbox.wrap(argv, cwd=cwd)
        ports = [self._peers_port, self._closed_port, *(link.port for link in self.links.values())]
        rules = self.setup.guard_rules(self.scratch, ports)
        return guarded(argv, rules) if rules else argv

    def client_environment(self, installed_in: Target, folder: Path) -> dict[str, str]:
        clients, bare = self.setup.adapter_as(ReleasedClients), bare_environment(folder, self._closed_port)
        return clients.client_environment(installed_in, bare) | {MARKER: str(self.scratch)}

    def port_of(self, link: str, direct: int) -> int:
        return self.links[link].port if link in self.links else direct

    def _provider_url(self, key: str) -> str:
        return f"http://127.0.0.1:{self.port_of('provider', self._peers_port)}/provider/{key}"

    def read_storage(self, *conversations: Conversation) -> None:
        for conversation in conversations or self.conversations.values():
            if conversation.declared and self.setup.storage:
                self.storage.read(conversation.name, self.setup.folder_of(conversation.id))

    def holds(self, server: Server) -> bool:
        """Return whether the lab itself keeps the server from answering."""
        writing = any(write.server == server.name for write in self.probe.parked)
        return server.frozen or writing or self.code.holds(server.name)

    def look(self, server: Server) -> Sight:
        return self._processes.look(server.host.processes(), server.pid if server.alive else None)

    def census(
        self, server: Server, occasion: Occasion, conversation: str | None = None, call: int | None = None
    ) -> None:
        self.clock.record(ProcessesSeen(occasion, server.name, conversation, call, self.look(server).processes))

    def note_lease(self, conversation: Conversation, *, claimant: Server | None = None) -> None:
        if self.leases.note(conversation, claimant=claimant):
            self.read_storage(conversation)

    def home_of(self, conversation: Conversation) -> Server:
        """Return where to watch a conversation: where it was last used, unless only another server can answer."""
        home = self.servers[conversation.home]
        return next((each for each in (home, *self.servers.values()) if each.alive and not each.frozen), home)

    async def feed(self, conversation: Conversation, server: Server) -> Feed | None:
        """Return the lab's feed of this conversation on this server, which is opened if need be."""
        feed = conversation.feeds.get(server.name)
        if not (feed and feed.live) and server.up and conversation.declared and not conversation.deleted:
            new = Feed(conversation.handle(), server, conversation.published, conversation.pending)
            feed = conversation.feeds[server.name] = new
            self.nursery.start_soon(new.run)
            await self.clock.until(lambda: new.activity.status or not new.live or self.holds(server), 2 * PATIENCE_S)
        return feed if feed and feed.live else None

    async def flush(self, stream: Socket, server: Server, within_s: float = PATIENCE_S) -> None:
        """Return once all that the server has written to the socket so far has been read."""
        if stream.opened:
            ping = stream.ping()
            await self.clock.until(lambda: stream.pongs >= ping or stream.closed or self.holds(server), within_s)

    async def sync(self, feed: Feed, within_s: float = PATIENCE_S) -> None:
        await feed.sync(partial(self.holds, feed.server), within_s)

    def _decode(self, seq: int, record: Struct) -> None:
        """Pass on what the adapter's decoder makes of a record: a status to its feed, and an update to its point."""
        for server, seen, _ in self._decoding.read(seq, record):
            if isinstance(seen, SeenStatus) and (feed := self.conversations[seen.conversation].feeds.get(server)):
                feed.tell(seen.status)
            elif isinstance(seen, SeenLine) and self._waits_for_updates and (seen.status or seen.kind == "answer"):
                for name in (each.name for each in self.conversations.values() if each.id == seen.conversation_id):
                    self.points.pass_by(f"update/{name}/{seen.status or seen.kind}", name)

    def _note_stops(self, _seq: int, record: Struct) -> None:
        match record:
            case ServerChanged(state="exited"):
                self.sink.orphan_open_effects()
                for each in self.conversations.values():  # the next server may take its work up unasked
                    each.out_of_sight = self.setup.turns_are_calls
            case CallInvoked(op="reject" | "interrupt" | "hangup" as op, conversation=str(name)):
                self.conversations[name].repeats.give_up()
                self.conversations[name].out_of_sight |= op != "reject" and self.setup.turns_are_calls

    def _count_processes_at_effects(self, seq: int, record: Struct) -> None:
        if isinstance(record, EffectArrived):
            for server in filter(attrgetter("life"), self.servers.values()):
                self.census(server, "effect", record.conversation, seq)


@contextlib.asynccontextmanager
async def open_bench(setup: Setup, journal: Journal) -> AsyncIterator[Bench]:
    async with contextlib.AsyncExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        enclosure = stack.enter_context(enclose(setup, scratch))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        mcp_listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        ports = stack.enter_context(contextlib.ExitStack())
        peers = await stack.enter_async_context(contextlib.AsyncExitStack())  # they outlast the servers
        async with trio.open_nursery() as nursery:
            bench = Bench(
                setup,
                journal,
                nursery,
                scratch=scratch,
                enclosure=enclosure,
                peers_port=listener.getsockname()[1],
                mcp_port=mcp_listener.getsockname()[1],
                ports=lambda: ports.enter_context(reserved_port()),
            )
            await peers.enter_async_context(serve_peers(bench.peers, listener, mcp_listener))
            if bench.service:
                await peers.enter_async_context(bench.service.serve())
            await peers.enter_async_context(bench.rest.http)
            try:
                yield bench
            finally:
                bench.clock.close()
            for database in bench.databases.values():
                await database.stop()
            nursery.cancel_scope.cancel()
