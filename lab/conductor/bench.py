"""The bench: everything that stands around the server during one run."""

import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

import trio
from aiohttp import web
from msgspec import Struct

from lab.conductor.backends import enclose, start_link
from lab.conductor.clock import PATIENCE_S, Clock
from lab.conductor.commits import Commits
from lab.conductor.conversations import Conversation
from lab.conductor.feed import Feed
from lab.conductor.guest import on_asyncio
from lab.conductor.leases import Leases
from lab.conductor.live import Live
from lab.conductor.observers import FrameControl, Observer
from lab.conductor.points import Parking, Points
from lab.conductor.servers import Server
from lab.conductor.setup import Setup
from lab.errors import Blocked
from lab.history.records import FaultInjected, Obstructed
from lab.hosts.enclosure import Enclosure
from lab.hosts.scratch import reserved_port, scratch_folder
from lab.schedule.model import When
from lab.schedule.steps import Connect, LinkStep
from lab.targets.openhands import api, launch, storage
from lab.targets.openhands.patches import PATCHES, patched
from peers.clients.rest import RestClient
from peers.clients.socket import Socket
from peers.probe import StorageProbe
from peers.provider.records import ProviderAsked, ProviderEnded
from peers.provider.server import Caller, Provider
from peers.proxy.exact import AtPiece
from peers.proxy.link import Link
from witnesses.effects import EffectSink
from witnesses.processes import ProcessWitness, Sight
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued, ProcessesSeen
from witnesses.storage import StorageWitness
from witnesses.webhooks import WebhookSink

_MAX_REQUEST_BYTES = 2**30


class Bench:
    def __init__(
        self, setup: Setup, clock: Clock, scratch: Path, ports: Callable[[], int], enclosure: Enclosure | None
    ) -> None:
        schedule = setup.schedule
        self.setup, self.clock, self.scratch = setup, clock, scratch
        self._enclosure = enclosure
        self.on_when: Callable[[When, Parking], None] = lambda *_: None
        self.points = Points(schedule.when, clock, lambda when, parking: self.on_when(when, parking))
        self.rest = RestClient(clock.record)
        self.provider = Provider(self._identify, clock.record, self.points.at_asyncio)
        self.live = Live(setup.upstream, lambda why: clock.record(Obstructed(why))) if setup.upstream else None
        self.sink = EffectSink(self._performer, clock.record, self.points.at_asyncio)
        self.storage = StorageWitness(clock.record)
        self.webhooks = WebhookSink(self._name_post, clock.record, self.points.at_asyncio)
        self.probe = StorageProbe(Commits(setup.folder.storage, self._by_hex_id, self.points, self.storage))
        self.control = FrameControl(setup.control, clock)
        dead_end = self.dead_end = ports()
        self.servers = {
            name: Server(
                name,
                setup,
                clock,
                self.rest.http,
                scratch=scratch,
                port=ports(),
                dead_end=dead_end,
                enclosure=enclosure,
            )
            for name in schedule.servers
        }
        secrets = {name: value for each in schedule.conversations.values() for name, value in each.secrets.items()}
        self.conversations = {
            name: Conversation(name, spec, self.sink, secrets, scratch / f"w{number}", next(iter(self.servers)))
            for number, (name, spec) in enumerate(schedule.conversations.items())
        }
        first = next(iter(self.conversations.values())), next(iter(self.servers.values()))
        self.observers = {
            step.observer: Observer(step.observer, *first, clock)
            for step in schedule.all_steps()
            if isinstance(step, Connect)
        }
        self.leases = Leases(self.servers, self.folder_of, clock)
        self._processes = ProcessWitness({name: each.workspace for name, each in self.conversations.items()})
        self.links: dict[str, Link] = {}  # by observer, `provider` or `api/SERVER`
        self.open_work: dict[int, tuple[str, str]] = {}  # conversation, and `provider` or `effect`
        self.effect_counts: Counter[str] = Counter()  # by name
        self.whens_running = self.whens_fired = 0
        self.peers_port = 0
        self._effect_names: dict[str | int, str] = {}  # by token, and by arrival
        self._performed: set[tuple[str, str]] = set()
        clock.listeners.append(self._note)
        clock.folders = (setup.folder.path, scratch)
        clock.server_cpu_s = lambda: sum(server.cpu_s() for server in self.servers.values())

    async def assemble(self, nursery: trio.Nursery) -> None:
        """Only a link that the schedule breaks goes through a proxy."""
        self.nursery = nursery
        nursery.start_soon(self.clock.measure_lag)
        broken = {step.link for step in self.setup.schedule.all_steps() if isinstance(step, LinkStep)}
        if "provider" in broken:
            await self._add_link("provider", "provider", lambda: self.peers_port)
        for server in self.servers.values():
            self._equip(server)
            await nursery.start(server.host.run)
            if "api" in broken:
                await self._add_link(f"api/{server.name}", "api", partial(attrgetter("port"), server))
        for name, observer in self.observers.items():
            frames = partial(observer.frame_points, self.points, self.control)
            await self._add_link(name, name, partial(attrgetter("server.port"), observer), frames)

    def _equip(self, server: Server) -> None:
        if server.spec.webhook:
            server.extra_env |= launch.webhook_environment(f"http://127.0.0.1:{self.peers_port}/webhook") | dict(
                server.spec.env
            )
        if self.setup.schedule.needs_probe or (self.setup.probe and not server.target.image):
            if server.target.image:
                raise Blocked(
                    "points inside storage need a probe in the server's Python, which an image does not allow"
                )
            server.probe_port = self.peers_port
        if (control := self.setup.control) and control in PATCHES and not server.spec.target:
            server.target, server.forks = patched(server.target, control, server.overlay), False
            self.clock.record(FaultInjected("control", control))

    async def _add_link(
        self, key: str, name: str, upstream: Callable[[], int], frames: Callable[[], AtPiece] | None = None
    ) -> None:
        self.links[key] = await start_link(self.setup, self.nursery, self.clock.record, name, upstream, frames)

    def confined(self, argv: Sequence[str], cwd: Path) -> Sequence[str]:
        """A program is confined as the servers are, in a sandbox of its own."""
        return self._enclosure.sandbox.wrap(argv, cwd=cwd) if self._enclosure else argv

    def port_of(self, link: str, direct: int) -> int:
        return self.links[link].port if link in self.links else direct

    def provider_url(self, conversation: Conversation) -> str:
        return f"http://127.0.0.1:{self.port_of('provider', self.peers_port)}/provider/{conversation.id}"

    def folder_of(self, conversation: Conversation) -> Path:
        return storage.conversation_folder(self.setup.folder.storage, conversation.id)

    def read_storage(self, *conversations: Conversation) -> None:
        for each in conversations or self.conversations.values():
            if each.declared:
                self.storage.read(each.name, self.folder_of(each))

    def work_of(self, conversation: Conversation) -> set[str]:
        return {kind for name, kind in self.open_work.values() if name == conversation.name}

    def holds(self, server: Server) -> bool:
        """Whether the lab itself keeps the server from answering."""
        return server.frozen or any(write.server == server.name for write in self.probe.parked)

    def look(self, server: Server) -> Sight:
        return self._processes.look(server.host.processes(), server.pid if server.alive else None)

    def census(self, server: Server, occasion: str, conversation: str | None = None, call: int | None = None) -> None:
        self.clock.record(ProcessesSeen(occasion, server.name, conversation, call, self.look(server).processes))

    def note_lease(self, conversation: Conversation, *, claimant: Server | None = None) -> None:
        if self.leases.note(conversation, claimant=claimant):
            self.read_storage(conversation)

    def home_of(self, conversation: Conversation) -> Server:
        """Where to watch a conversation: where it was last used, unless only another server can answer."""
        home = self.servers[conversation.home]
        return next((each for each in (home, *self.servers.values()) if each.alive and not each.frozen), home)

    async def feed(self, conversation: Conversation, server: Server) -> Feed | None:
        """The lab's socket to this conversation on this server, opened if need be."""
        feed = conversation.feeds.get(server.name)
        if not (feed and feed.live) and server.up and conversation.declared and not conversation.deleted:
            new = feed = conversation.feeds[server.name] = Feed(conversation.name, conversation.id, server, self.clock)
            self.nursery.start_soon(new.socket.run)
            await self.clock.until(lambda: new.activity.status or not new.live or self.holds(server), 2 * PATIENCE_S)
        return feed if feed and feed.live else None

    async def flush(self, socket: Socket, server: Server, within_s: float = PATIENCE_S) -> None:
        """Return once all that the server has written to the socket so far has been read."""
        if socket.opened:
            ping = socket.ping()
            await self.clock.until(lambda: socket.pongs >= ping or socket.closed or self.holds(server), within_s)

    def _identify(self, key: str, headers: Mapping[str, str]) -> Caller | None:
        by_id = {each.id: each for each in self.conversations.values()}
        if key not in by_id:
            return None
        found = by_id.get(api.caller_id(headers) or "") or self._busy_kin(by_id[key])[0]
        return found.caller(self.live, strict=bool(found.spec.strict))

    def _by_hex_id(self, hex_id: str) -> str | None:
        return next((each.name for each in self.conversations.values() if each.id.replace("-", "") == hex_id), None)

    def _name_post(self, path: str, body: str) -> tuple[str | None, list[tuple[str, ...]]]:
        hex_id, events = api.read_webhook(path, body)
        return self._by_hex_id(hex_id), [("conversation",)] if events is None else [
            each.point_kinds() for each in events
        ]

    def _performer(self, issued: EffectIssued) -> str:
        kin = self._busy_kin(self.conversations[issued.conversation]) if issued.call_id else []
        names = [each.name for each in kin] or [issued.conversation]
        name = next((name for name in names if (issued.token, name) not in self._performed), names[0])
        self._performed.add((issued.token, name))
        return name

    def _busy_kin(self, origin: Conversation) -> list[Conversation]:
        """Those of a conversation and its forks that are running; if none is, the conversation itself."""
        forks = [each for each in self.conversations.values() if each.source and each.root is origin.root]
        return [each for each in dict.fromkeys((origin, *forks)) if each.busy] or [origin]

    def _note(self, seq: int, record: Struct) -> None:
        match record:
            case ProviderAsked(conversation):
                self.open_work[seq] = (conversation, "provider")
            case EffectIssued(token, name):
                self._effect_names[token] = name
            case EffectArrived(token, conversation):
                self.open_work[seq] = (conversation, "effect")
                self._effect_names[seq] = self._effect_names[token]
                for server in filter(attrgetter("life"), self.servers.values()):
                    self.census(server, "effect", conversation, seq)
            case EffectHappened(arrival):
                self.effect_counts[self._effect_names[arrival]] += 1
            case ProviderEnded(began) | EffectEnded(began):
                del self.open_work[began]


@contextlib.asynccontextmanager
async def open_bench(setup: Setup, clock: Clock) -> AsyncIterator[tuple[Bench, trio.Nursery]]:
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        enclosure = stack.enter_context(enclose(setup, scratch))
        bench = Bench(setup, clock, scratch, lambda: stack.enter_context(reserved_port()), enclosure)
        app = web.Application(client_max_size=_MAX_REQUEST_BYTES)
        app.add_routes(
            [*bench.provider.routes(), *bench.sink.routes(), *bench.webhooks.routes(), *bench.probe.routes()]
        )
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await on_asyncio(runner.setup())
        try:
            await on_asyncio(web.TCPSite(runner, "127.0.0.1", 0).start())
            bench.peers_port = runner.addresses[0][1]
            bench.sink.url = f"http://127.0.0.1:{bench.peers_port}"
            async with bench.rest.http, trio.open_nursery() as nursery:
                try:
                    yield bench, nursery
                finally:
                    clock.close()
                nursery.cancel_scope.cancel()
        finally:
            await on_asyncio(runner.cleanup())
