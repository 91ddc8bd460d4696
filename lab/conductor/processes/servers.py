"""One declared server, through all its lives."""

import contextlib
import shutil
import signal
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from urllib.parse import quote

import httpx
import msgspec
import psutil
import structlog
import trio

from lab.agents.features import dialect_of
from lab.agents.optional.controls import Controls
from lab.agents.optional.packaging import WarmStarts
from lab.agents.optional.storage import Leases, LeaseTerms
from lab.agents.optional.surface import Webhooks
from lab.agents.protocol import Command
from lab.agents.target import Site
from lab.conductor.processes.backends import make_host
from lab.conductor.processes.databases import RunningDatabase
from lab.conductor.serving.service import ServicePorts
from lab.conductor.sessions.connection import Connection
from lab.conductor.setup import Setup
from lab.conductor.waiting.clock import PATIENCE_S, Clock
from lab.errors import Blocked
from lab.history.records import FaultInjected, FaultLifted, Obstructed, ServerChanged
from lab.hosts.confining.containment import with_refusals
from lab.hosts.confining.enclosure import Enclosure, pids_of
from lab.hosts.confining.surroundings import bare_environment
from lab.hosts.layout import SCRIPTS
from lab.hosts.processes.family import cpu_seconds, descendants
from lab.hosts.processes.launch import Launch, log_tail
from lab.hosts.processes.wall_clock import WallClock
from lab.schedule.steps import PowerLoss
from peers import tcp

_START_WITHIN_S = 120
_CHILDREN_EVERY_S = 0.15  # less than any wait whose CPU time is judged


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    """What all servers of a run share."""

    scratch: Path
    enclosure: Enclosure | None
    connect: Callable[..., Connection]  # given a server, its port and its headers
    peers_port: int
    closed_port: int
    provider_url: Callable[[], str]  # for a server with one model setting
    model_key: str
    port_of: Callable[[str, int], int]  # of a link, if the schedule breaks it; or else the port that is given
    databases: Mapping[str, RunningDatabase]
    service: ServicePorts | None = None
    server_ports: list[int] = field(default_factory=list)


class Server:
    def __init__(self, name: str, port: int, setup: Setup, clock: Clock, around: Surroundings) -> None:
        self.name, self.port = name, port
        around.server_ports.append(port)
        self.spec, self.target = setup.schedule.servers[name], setup.targets[name]
        self.folder = around.scratch / f"s{list(setup.schedule.servers).index(name)}"
        self.overlay = self.folder / "overlay"  # where a control keeps its copy of the server's code
        self.host = make_host(setup, name, around.scratch, around.enclosure, self._exited)
        self.health_path: str | None = None
        self.state = "down"  # starting, up, stopping
        self.frozen = False
        self.life = 0
        self.recovers_until = 0.0  # by trio's clock
        self.pid: int | None = None
        self._setup, self._clock, self._around = setup, clock, around
        self._log = setup.folder.server_log(name)
        self._told_to_end = False
        self._planter: list[str] = []  # the script that plants a control in the server's memory
        self._recovers: bool | None = None
        self._piped = setup.adapter.capabilities.speaks == "pipe"
        self._group = False
        self._children: list[int] = []
        self._children_due = 0.0  # when to look for them again
        self.connection = around.connect(server=name, port=port)
        self.connection.end()  # until it is started
        adapter, control = setup.adapter, setup.control
        self.lease = adapter.lease_terms(self.spec.env) if isinstance(adapter, Leases) else LeaseTerms(0, renewed=False)
        self._forks = isinstance(adapter, WarmStarts) and adapter.forks_faithfully(self.spec.env)
        if self.target.image and setup.schedule.needs_probe:
            raise Blocked("points inside storage need a probe in the server's Python, which an image does not allow")
        if setup.schedule.has(PowerLoss) and (self.target.image or not setup.containment):
            why = "and cannot in an image" if self.target.image else "so it needs containment"
            raise Blocked(f"for `power-loss` the guard must see what the agent syncs, {why}")
        self.wall_clock: WallClock | None = None
        if setup.schedule.jumps_clock_of(name):
            if self.target.image:
                raise Blocked("`clock` preloads a library into the agent, which an image does not allow")
            self.wall_clock, self._forks = WallClock(self.folder.with_suffix(".clock")), False  # a fork preloads none
        if isinstance(adapter, Controls) and control and control in adapter.patches and not self.spec.target:
            if self._forks and self.host.can_fork and control in adapter.in_memory:
                self._planter = adapter.planter(self.target, control)
            else:
                self.target, self._forks = adapter.patched(self.target, control, self.overlay), False
            clock.record(FaultInjected("control", control))

    @property
    def headers(self) -> Mapping[str, str]:
        return self.connection.headers

    @property
    def up(self) -> bool:
        return self.state == "up"

    @property
    def alive(self) -> bool:
        return self.state != "down"

    @property
    def own_pid(self) -> int | None:
        """Return its process id as it knows it, unless that is 1, which tells no server from another."""
        return None if self.spec.pid1 or not self.pid else (pids_of(self.pid) or [self.pid])[-1]

    async def start(self, within_s: float) -> None:
        within_s = max(within_s, _START_WITHIN_S)
        if self._group:  # a child of the last one may still be dying, with the port open
            with trio.move_on_after(PATIENCE_S):
                await self._clock.poll(self._has_left_its_port)
        if self._forks and self.host.can_fork:
            # A fork that shared its parent's configuration would never make this run's storage.
            if await self._launch(within_s, fork=True) and self._setup.folder.storage.is_dir():
                return
            structlog.get_logger().warning(
                "a forked server was unusable; starting a stock one", log=log_tail(self._log)
            )
            await self.end(signal.SIGKILL)
            await self._clock.until(lambda: not self.alive, within_s)
        if not await self._launch(within_s, fork=False):
            what = f"was not ready in {within_s:g} s" if self.alive else "exited while starting"
            raise Blocked(self._with_cause(what))

    async def _has_left_its_port(self) -> bool:
        return tcp.refuses(self.port)

    def _with_cause(self, what: str) -> str:
        return with_refusals(f"server {self.name!r} {what}: {log_tail(self._log)}", self._setup.folder.path)

    async def end(self, number: signal.Signals) -> None:
        if self.alive:
            self.state, self._told_to_end = "stopping", True
            await self.host.signal(number)

    async def freeze(self) -> None:
        async def stopped() -> bool:
            with contextlib.suppress(psutil.Error):
                return bool(self.target.image) or psutil.Process(self.pid).status() == psutil.STATUS_STOPPED
            return True

        self.frozen = True
        await self.host.signal(signal.SIGSTOP)
        with trio.move_on_after(PATIENCE_S):
            await self._clock.poll(stopped)

    async def thaw(self) -> None:
        self._clock.record(FaultLifted("freeze", self.name))
        await self.host.signal(signal.SIGCONT)
        self.frozen = False
        self._clock.pulse()

    def cpu_s(self) -> float:
        """Return the CPU time that it has used, with its children's where they may do its work."""
        if not (self.pid and self.alive):
            return 0.0
        if (self._piped or self._group) and trio.current_time() > self._children_due:
            self._children = [child.pid for child in descendants(self.pid)]
            self._children_due = trio.current_time() + _CHILDREN_EVERY_S
        return sum(map(cpu_seconds, [self.pid, *self._children]))

    def _plan(self, *, fork: bool) -> tuple[Launch, Command, Site]:
        """Return how to start it, and the adapter's command and the site that this is made from."""
        setup, around = self._setup, self._around
        env = dict(self.spec.env)
        if self.spec.webhook:
            env = setup.adapter_as(Webhooks).webhook_environment(f"http://127.0.0.1:{around.peers_port}/webhook") | env
        bare = bare_environment(self.folder, around.closed_port, setup.allowed_hosts)
        if self.target.image:
            del bare["PATH"]
        bare |= around.service.environment if around.service else {}
        if not isinstance(setup.adapter, WarmStarts):  # a forked server shows that it is usable by making this
            setup.folder.storage.mkdir(exist_ok=True)
        site = Site(
            port=self.port,
            folder=self.folder,
            storage=setup.folder.storage,
            env=bare,
            schedule_env=env,
            provider_url=around.provider_url(),
            model_key=around.model_key,
            dialect=dialect_of(next(iter(setup.schedule.conversations.values())), setup.adapter),
            databases={
                name: each.port if number else around.port_of("database", each.port)
                for number, (name, each) in enumerate(around.databases.items())
            },
            service_url=f"http://127.0.0.1:{around.service.port}" if around.service else "",
            links={each: f"127.0.0.1:{around.port_of(name, 0)}" for name, each in setup.broken_addresses.items()},
            forked=fork,
            import_log=setup.import_log,
        )
        command = setup.adapter.launch(self.target, site)
        self.health_path, self._recovers, self._group = command.health_path, command.recovers, command.group
        argv = list(map(str, command.argv))
        if not self.target.image:
            argv[0] = shutil.which(argv[0], path=command.env.get("PATH", bare["PATH"])) or argv[0]
            if setup.schedule.needs_probe or (setup.probe and setup.storage and argv[1:2] == ["-m"]):
                argv = self._with_probe(argv)
            if self.name in setup.tracing:
                argv = self._with_tracer(argv)
            argv[1:1] = self._planter
        env = {**bare, **env, **command.env}
        ports = [around.peers_port, around.closed_port, around.port_of("provider", around.peers_port)]
        ports += [*around.server_ports, *site.databases.values(), *([around.service.port] if around.service else ())]
        plan = Launch(
            argv=argv,
            env=self.wall_clock.added_to(env) if self.wall_clock else env,
            cwd=command.cwd or self.folder,
            group=command.group,
            log=self._log,
            pid1=self.spec.pid1,
            port=self.port,
            pipe=str(self.folder / "pipe") if self._piped else "",
            rules=setup.guard_rules(around.scratch, ports),
        )
        return plan, command, site

    def _with_probe(self, argv: list[str]) -> list[str]:
        if argv[1:2] != ["-m"]:
            raise Blocked("points inside storage need a server that starts as `python -m MODULE`")
        where = [str(self._around.peers_port), f"/store/{quote(self.name)}", str(self._setup.folder.storage)]
        return [argv[0], str(SCRIPTS / "probe_main.py"), *where, *argv[2:]]

    def _with_tracer(self, argv: list[str]) -> list[str]:
        setup = self._setup
        tracing = msgspec.structs.replace(
            setup.tracing[self.name],
            root=self.target.code,  # a control runs from a copy
            points=tuple((point.function, point.edge) for _, point in setup.schedule.code_points),
            port=self._around.peers_port,
            route=f"/code/{quote(self.name)}",
            notes=str(setup.folder.coverage) if setup.coverage and not self.spec.target else "",
        )
        return tracing.around(argv[:1], argv[1:])

    async def _launch(self, within_s: float, *, fork: bool) -> bool:
        setup, (plan, command, site) = self._setup, self._plan(fork=fork)
        self.state, self.life, self._told_to_end = "starting", self.life + 1, False
        starting = ServerChanged(
            self.name,
            "starting",
            "forked" if fork else "stock",
            self.target.label,
            pid1=self.spec.pid1,
            leases=self.lease.seconds > 0,
            lease_s=self.lease.seconds,
            renews=self.lease.renewed,
            webhook_queue=setup.adapter_as(Webhooks).webhook_queue(self.spec.env) if self.spec.webhook else 0,
            keeps_secrets=setup.settings.keeps_secrets(spec.env for spec in setup.schedule.servers.values()),
            recovers=self._recovers,
        )
        self._clock.record(starting)
        self.connection = self._around.connect(server=self.name, port=self.port, headers=command.headers)
        self.connection.site = site
        if plan.pipe:
            self.connection.open_pipe(Path(plan.pipe), setup.control)
        try:
            with trio.move_on_after(within_s):
                self.pid = await self.host.start(plan, fork=fork)
                await self._clock.poll(partial(self._done_starting, command.ready_path), every_s=0.03)
        except Blocked:
            self._exited(None)
            raise
        self.recovers_until = trio.current_time() + command.recovery_s * (self.life > 1)
        return self.up

    async def _done_starting(self, ready_path: str | None) -> bool:
        if self.state == "starting" and await self._answers(ready_path) and self.state == "starting":
            self.state = "up"
            self._clock.record(ServerChanged(self.name, "ready", pid=self.pid))
        return self.state != "starting"

    async def _answers(self, ready_path: str | None) -> bool:
        """Return whether it is ready. 404 will do: an old release that lacks the route listens only once ready."""
        try:
            if self._piped:
                await self.connection.session.greet()
                return True
            if tcp.refuses(self.port):
                return False
            if ready_path is None:
                return True
            response = await self.connection.http.get(f"http://127.0.0.1:{self.port}{ready_path}", headers=self.headers)
        except (OSError, httpx.RequestError):
            return False
        return response.is_success or response.status_code == 404

    def _exited(self, code: int | None) -> None:
        if not self.alive:
            return
        how = "lost" if code is None else f"signal {-code}" if code < 0 else f"code {code}"
        if self.up and not self._told_to_end:
            self._clock.record(Obstructed(self._with_cause(f"ended by itself ({how})")))
        self.state, self.frozen = "down", False
        self.connection.end()
        self._clock.record(ServerChanged(self.name, "exited", how))
