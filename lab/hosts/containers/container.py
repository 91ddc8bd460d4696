"""A server in a container, started by its image's own entrypoint.

The container shares the lab's loopback, its user, its host name and, unless the launch says `pid1`, its process
ids. A lease names its owner by host name and process id, so only then does a dead owner look dead, as it does
to a server that is a plain process. If it is contained, a guard runs in front of the entrypoint, in its python3.
"""

import contextlib
import json
import os
import shutil
import signal
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import psutil
import structlog
import trio
from docker import APIClient
from docker.errors import APIError
from docker.types import Mount

from lab.errors import Blocked
from lab.hosts.containers import cgroup, engine
from lab.hosts.processes.launch import Launch
from lab.hosts.scratch import MARKER, scratch_folder
from lab.hosts.scripts import guard_main
from lab.hosts.scripts.guard_main import Rules

T = TypeVar("T")

_EXIT_NOTICED_S = 10
_POLL_S = 0.05
_CONFLICT = 409
_PYTHON = "python3"
_KILLED_BY = 128  # plus the signal's number


class ContainerHost:
    """A host that runs an image. The container sees `scratch`, `storage` and what is `writable`, at the same paths."""

    can_fork = False

    def __init__(
        self,
        *,
        image: str,
        scratch: Path,
        storage: Path,
        on_exit: Callable[[int | None], None],
        writable: Iterable[str] = (),
    ) -> None:
        self._image, self._scratch, self._storage, self._on_exit = image, scratch, storage, on_exit
        self._shared = [str(scratch), str(storage), *writable]
        self._calling = trio.Lock()
        self._engine: APIClient | None = None
        self._container = ""
        self._made_for: Launch | None = None
        self._running = self._paused = self._stop_on_thaw = False
        self._wrappers: set[psutil.Process] = set()

    async def run(self, *, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        # A folder of its own: the run's may be removed by a keeper, and with it the trail to the container.
        with scratch_folder() as self._owner:
            try:
                async with trio.open_nursery() as self._nursery:
                    task_status.started()
                    await trio.sleep_forever()
            finally:
                with trio.CancelScope(shield=True):
                    async with self._calling:  # or a container that is being made would be missed
                        await trio.to_thread.run_sync(self._remove)

    async def start(self, launch: Launch, *, fork: bool) -> int:
        """Start the container, and return the id of the process that listens on the port, whatever wraps it."""
        if launch.rules and launch.pid1:
            raise Blocked("a server in an image cannot be both pid 1 and contained; --no-containment plays it")
        if launch != self._made_for:
            self._container = await self._call("made", partial(self._create, launch))
            self._made_for = launch
        try:
            output, first = await self._call("started", self._attach_and_start)
        except Blocked as error:
            if launch.rules and _PYTHON in str(error):
                raise Blocked(
                    f"an image needs {_PYTHON} on its PATH to be contained; --no-containment plays it"
                ) from None
            raise
        self._running, self._wrappers = True, set()
        self._nursery.start_soon(self._log_until_exit, output, launch.log)
        with trio.move_on_after(_EXIT_NOTICED_S) as unseen:  # or it has exited, and the engine has yet to say so
            while first and self._running and not cgroup.members(self._container):
                await trio.sleep(_POLL_S)
        if unseen.cancelled_caught:
            raise Blocked(
                "the lab cannot see the container's processes: it must run on the engine's machine, and if it is "
                "in a container itself, in the host's pid namespace"
            )
        while self._running:
            if server := cgroup.listener(members := cgroup.members(self._container), launch.port):
                with contextlib.suppress(psutil.Error):
                    self._wrappers = set(server.parents()) & set(members)
                return server.pid
            await trio.sleep(_POLL_S)
        return first

    async def signal(self, number: signal.Signals) -> None:
        if not self._running:
            return
        if number == signal.SIGSTOP:
            await self._pause(True)
        elif number == signal.SIGCONT:
            await self._pause(False)
            if self._stop_on_thaw:
                self._stop_on_thaw = False
                await self.signal(signal.SIGTERM)
        elif number == signal.SIGTERM and self._paused:
            self._stop_on_thaw = True  # as for a stopped process; the engine would thaw it now
        else:
            await self._try_call("signalled", lambda client: client.kill(self._container, int(number)))

    def processes(self) -> list[psutil.Process]:
        return [each for each in cgroup.members(self._container) if each not in self._wrappers]

    async def _pause(self, paused: bool) -> None:
        if paused != self._paused:
            self._paused = paused
            order = APIClient.pause if paused else APIClient.unpause
            await self._try_call("paused" if paused else "unpaused", lambda client: order(client, self._container))

    async def _try_call(self, done: str, order: Callable[[APIClient], object]) -> None:
        def give(client: APIClient) -> None:
            try:
                order(client)
            except APIError as error:
                if error.status_code != _CONFLICT or self._first_pid(client):  # else it has just ended
                    raise

        await self._call(done, give)

    async def _call(self, done: str, call: Callable[[APIClient], T]) -> T:
        def blocking() -> T:
            if self._engine is None:
                self._engine = engine.connect(socket := engine.engine_socket())
                engine.note_engine(self._owner, socket)
            with engine.failing_as(f"the server's container could not be {done}"):
                return call(self._engine)

        async with self._calling:
            return await trio.to_thread.run_sync(blocking)

    def _create(self, launch: Launch, client: APIClient) -> str:
        self._storage.mkdir(exist_ok=True)
        image = client.inspect_image(self._image)  # type: ignore[no-untyped-call]
        shared, entrypoint = self._shared, without_init(image) if launch.pid1 else None
        if launch.rules:
            Path(launch.rules["notes"]).touch()
            shared = [*shared, launch.rules["notes"]]
            entrypoint = [*self._guard(launch.rules), *image["Config"]["Entrypoint"]]
        config = client.create_host_config(
            network_mode="host",
            uts_mode="host",
            pid_mode=None if launch.pid1 else "host",
            mounts=[Mount(path, path, type="bind") for path in dict.fromkeys(shared)],
        )
        made = client.create_container(
            self._image,
            entrypoint=entrypoint,
            command=list(launch.argv),
            environment={**launch.env, MARKER: str(self._scratch)},
            user=f"{os.getuid()}:{os.getgid()}",  # so that all it writes is the lab's to read and remove
            working_dir=str(launch.cwd),
            labels={engine.LABEL: str(self._owner)},
            healthcheck={"test": ["NONE"]},  # its commands would be taken for the server's
            host_config=config,
            use_config_proxy=False,
        )
        return str(made["Id"])

    def _guard(self, rules: Rules) -> list[str]:
        """Return a guard's command. It watches only the network: a container's files are its own, or were given to it.

        A container may not look into the lab's process, so it is told the ports on which that listens.
        """
        script = shutil.copy(guard_main.__file__, self._scratch)
        listening = [each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN]
        rules = rules | {"writable": ["/"], "addresses": [*rules["addresses"], *listening]}
        return [_PYTHON, "-IS", str(script), json.dumps(rules)]

    def _attach_and_start(self, client: APIClient) -> tuple[Iterable[bytes], int]:
        output = client.attach(self._container, stream=True)
        client.start(self._container)
        return output, self._first_pid(client)

    def _first_pid(self, client: APIClient) -> int:
        """Return the id of the container's first process, or 0 once it has ended."""
        return int(client.inspect_container(self._container)["State"]["Pid"])

    async def _log_until_exit(self, output: Iterable[bytes], log: Path) -> None:
        def until_exit() -> int | None:
            assert self._engine
            with contextlib.suppress(Blocked), engine.failing_as("waiting"), log.open("ab", buffering=0) as file:
                # The stream's own `close` leaves its response to the collector, which Python 3.13 complains of.
                with contextlib.closing(output._response):  # type: ignore[attr-defined]
                    for data in output:
                        file.write(data)
                code = int(self._engine.wait(self._container, timeout=None)["StatusCode"])
                return _KILLED_BY - code if _KILLED_BY < code < _KILLED_BY + signal.NSIG else code
            return None

        # Abandoned only when the container is about to be removed, which ends its output.
        code = await trio.to_thread.run_sync(until_exit, abandon_on_cancel=True)
        self._running = self._paused = self._stop_on_thaw = False
        self._on_exit(code)

    def _remove(self) -> None:
        engine.remove_containers(self._owner)
        if engine.has_containers(self._owner):
            structlog.get_logger().warning("a container is left for the next command", container=self._container)
        if self._engine:
            self._engine.close()


def without_init(image: Mapping[str, Any]) -> list[str] | None:
    """Return the image's entry point less its init, or None if it has none. Under one, the server's pid varies."""
    words = image["Config"].get("Entrypoint") or []
    if words and os.path.basename(words[0]) in ("tini", "dumb-init") and "--" in words[:-1]:
        return list(words[words.index("--") + 1 :])
    return None
