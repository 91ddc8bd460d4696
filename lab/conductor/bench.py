"""The bench: everything that stands around the server during one run."""

import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from operator import attrgetter
from pathlib import Path

import trio
from aiohttp import web
from msgspec import Struct

from lab.conductor.backends import start_link
from lab.conductor.clock import PATIENCE_S, Clock
from lab.conductor.conversations import Conversation
from lab.conductor.feed import Feed
from lab.conductor.guest import on_asyncio
from lab.conductor.observers import FrameControl, Observer
from lab.conductor.points import Parking, Points
from lab.conductor.servers import Server
from lab.conductor.setup import Setup
from lab.hosts.scratch import reserved_port, scratch_folder
from lab.schedule.model import When
from lab.schedule.steps import Connect, LinkStep
from lab.targets.openhands import api, storage
from peers.clients.rest import RestClient
from peers.clients.socket import Socket
from peers.provider.records import ProviderAsked, ProviderEnded
from peers.provider.server import Caller, Provider
from peers.proxy.exact import AtPiece
from peers.proxy.link import Link
from witnesses.effects import EffectSink
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued
from witnesses.storage import StorageWitness

_MAX_REQUEST_BYTES = 2**30


class Bench:
    def __init__(self, setup: Setup, clock: Clock, scratch: Path, ports: Callable[[], int]) -> None:
        schedule = setup.schedule
        self.setup, self.clock = setup, clock
        self.on_when: Callable[[When, Parking], None] = lambda *_: None
        self.points = Points(schedule.when, clock, lambda when, parking: self.on_when(when, parking))
        self.rest = RestClient(clock.record)
        self.provider = Provider(self._identify, clock.record, self.points.at_asyncio)
        self.sink = EffectSink(self._performer, clock.record, self.points.at_asyncio)
        self.storage = StorageWitness(clock.record)
        self.control = FrameControl(setup.control, clock)
        dead_end = ports()
        self.servers = {
            name: Server(name, setup, clock, self.rest.http, scratch=scratch, port=ports(), dead_end=dead_end)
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
        self.links: dict[str, Link] = {}  # by observer, `provider` or `api/SERVER`
        self.open_work: dict[int, tuple[str, str]] = {}  # conversation, and `provider` or `effect`
        self.effect_counts: Counter[str] = Counter()  # by name
        self.whens_running = self.whens_fired = 0
        self.peers_port = 0
        self._effect_names: dict[str | int, str] = {}  # by token, and by arrival
        self._performed: set[tuple[str, str]] = set()
        clock.listeners.append(self._note)
        clock.server_cpu_s = lambda: sum(server.cpu_s() for server in self.servers.values())

    async def assemble(self, nursery: trio.Nursery) -> None:
        """Only a link that the schedule breaks goes through a proxy."""
        self.nursery = nursery
        nursery.start_soon(self.clock.measure_lag)
        broken = {step.link for step in self.setup.schedule.all_steps() if isinstance(step, LinkStep)}
        if "provider" in broken:
            await self._add_link("provider", "provider", lambda: self.peers_port)
        for server in self.servers.values():
            await nursery.start(server.host.run)
            if "api" in broken:
                await self._add_link(f"api/{server.name}", "api", partial(attrgetter("port"), server))
        for name, observer in self.observers.items():
            frames = partial(observer.frame_points, self.points, self.control)
            await self._add_link(name, name, partial(attrgetter("server.port"), observer), frames)

    async def _add_link(
        self, key: str, name: str, upstream: Callable[[], int], frames: Callable[[], AtPiece] | None = None
    ) -> None:
        self.links[key] = await start_link(self.setup, self.nursery, self.clock.record, name, upstream, frames)

    def port_of(self, link: str, direct: int) -> int:
        return self.links[link].port if link in self.links else direct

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
        return server.frozen or bool(self.points.holding("store/"))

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
        return Caller(
            conversation=found.name,
            dialect=found.spec.dialect,
            strict=found.spec.strict,
            next_answer=found.next_answer,
        )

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
            case EffectHappened(arrival):
                self.effect_counts[self._effect_names[arrival]] += 1
            case ProviderEnded(began) | EffectEnded(began):
                del self.open_work[began]


@contextlib.asynccontextmanager
async def open_bench(setup: Setup, clock: Clock) -> AsyncIterator[Bench]:
    with contextlib.ExitStack() as stack:
        scratch = stack.enter_context(scratch_folder())
        bench = Bench(setup, clock, scratch, lambda: stack.enter_context(reserved_port()))
        app = web.Application(client_max_size=_MAX_REQUEST_BYTES)
        app.add_routes([*bench.provider.routes(), *bench.sink.routes()])
        runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.05, access_log=None)
        await on_asyncio(runner.setup())
        try:
            await on_asyncio(web.TCPSite(runner, "127.0.0.1", 0).start())
            bench.peers_port = runner.addresses[0][1]
            bench.sink.url = f"http://127.0.0.1:{bench.peers_port}"
            async with bench.rest.http, trio.open_nursery() as nursery:
                await bench.assemble(nursery)
                try:
                    yield bench
                finally:
                    clock.close()
                nursery.cancel_scope.cancel()
        finally:
            await on_asyncio(runner.cleanup())
