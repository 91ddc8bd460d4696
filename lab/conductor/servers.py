"""One declared server, through all its lives."""

import contextlib
import signal
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
import psutil
import structlog
import trio

from lab.conductor.backends import make_host
from lab.conductor.clock import PATIENCE_S, Clock
from lab.conductor.setup import Setup
from lab.errors import Blocked
from lab.history.records import FaultLifted, Obstructed, ServerChanged
from lab.hosts.enclosure import Enclosure, pids_of
from lab.hosts.launch import Launch, log_tail
from lab.targets.openhands import api, launch, settings

_START_WITHIN_S = 120


class Server:
    def __init__(
        self,
        name: str,
        setup: Setup,
        clock: Clock,
        http: httpx.AsyncClient,
        *,
        scratch: Path,
        port: int,
        dead_end: int,
        enclosure: Enclosure | None,
    ) -> None:
        self.name, self.port = name, port
        self.spec, self.target = setup.schedule.servers[name], setup.targets[name]
        self.folder = scratch / f"s{list(setup.schedule.servers).index(name)}"
        self.overlay = self.folder / "overlay"  # where a control keeps its copy of the server's code
        self.host = make_host(setup, name, scratch, enclosure, self._exited)
        self.extra_env = dict(self.spec.env)
        self.headers = api.key_headers(self.spec.env)
        self.probe_port: int | None = None
        self.forks = True
        self.state = "down"  # starting, up, stopping
        self.frozen = False
        self.life = 0
        self.pid: int | None = None
        self._clock, self._http, self._dead_end = clock, http, dead_end
        self._storage, self._log = setup.folder.storage, setup.folder.server_log(name)
        self._doomed = False
        self._traits: dict[str, Any] = {
            "pid1": self.spec.pid1,
            "leases": launch.lease_s(self.spec.env) > 0,
            "lease_s": launch.lease_s(self.spec.env),
            "renews": launch.renews_leases(self.spec.env),
            "webhook_queue": launch.webhook_queue(self.spec.env) if self.spec.webhook else 0,
            "keeps_secrets": settings.keeps_secrets(each.env for each in setup.schedule.servers.values()),
        }

    @property
    def up(self) -> bool:
        return self.state == "up"

    @property
    def alive(self) -> bool:
        return self.state != "down"

    @property
    def own_pid(self) -> int | None:
        """Its id as it knows it, unless that is 1, which tells no server from another."""
        return None if self.spec.pid1 or not self.pid else (pids_of(self.pid) or [self.pid])[-1]

    async def start(self, within_s: float) -> None:
        within_s = max(within_s, _START_WITHIN_S)
        fork = self.forks and self.host.can_fork and launch.forks_faithfully(self.spec.env)
        if fork:
            # A fork that shared its parent's configuration would never make this run's storage.
            if await self._launch(within_s, fork=True) and self._storage.is_dir():
                return
            structlog.get_logger().warning(
                "a forked server was unusable; starting a stock one", log=log_tail(self._log)
            )
            await self.end(signal.SIGKILL)
            await self._clock.until(lambda: not self.alive, within_s)
        if not await self._launch(within_s, fork=False):
            what = f"was not ready in {within_s:g} s" if self.alive else "exited while starting"
            raise Blocked(f"server {self.name!r} {what}: {log_tail(self._log)}")

    async def end(self, number: signal.Signals) -> None:
        if self.alive:
            self.state, self._doomed = "stopping", True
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
        try:
            return float(sum(psutil.Process(self.pid).cpu_times()[:2])) if self.pid and self.alive else 0.0
        except psutil.Error:
            return 0.0

    async def _launch(self, within_s: float, *, fork: bool) -> bool:
        env = launch.server_environment(
            self.target, self.folder, self._dead_end, storage=self._storage, extra=self.extra_env
        )
        argv = launch.server_argv(self.target, self.port)
        if self.probe_port:
            argv = launch.with_probe(
                argv, port=self.probe_port, path=f"/store/{quote(self.name)}", storage=self._storage
            )
        self.state, self.life, self._doomed = "starting", self.life + 1, False
        how = "forked" if fork else "stock"
        self._clock.record(ServerChanged(self.name, "starting", how, self.target.label, **self._traits))
        try:
            with trio.move_on_after(within_s):
                plan = Launch(argv=argv, env=env, cwd=self.folder, log=self._log, pid1=self.spec.pid1, port=self.port)
                self.pid = await self.host.start(plan, fork=fork)
                await self._clock.poll(self._done_starting)
        except Blocked:
            self._exited(None)
            raise
        return self.up

    async def _done_starting(self) -> bool:
        if self.state == "starting" and await self._answers_ready() and self.state == "starting":
            self.state = "up"
            self._clock.record(ServerChanged(self.name, "ready", pid=self.pid))
        return self.state != "starting"

    async def _answers_ready(self) -> bool:
        try:
            with trio.socket.socket() as knock:  # far cheaper than a failed request
                await knock.connect(("127.0.0.1", self.port))
            response = await self._http.get(f"http://127.0.0.1:{self.port}{api.READY_PATH}")
        except (OSError, httpx.RequestError):
            return False
        return response.status_code in (
            200,
            404,
        )  # the oldest releases lack the route, and listen only when ready

    def _exited(self, code: int | None) -> None:
        if not self.alive:
            return
        how = "lost" if code is None else f"signal {-code}" if code < 0 else f"code {code}"
        if self.up and not self._doomed:
            self._clock.record(Obstructed(f"server {self.name!r} ended by itself ({how}): {log_tail(self._log)}"))
        self.state, self.frozen = "down", False
        self._clock.record(ServerChanged(self.name, "exited", how))
