"""The lab's end of an agent whose adapter tells the statuses: its pipe, its open requests, and its adapter's tasks."""

import contextlib
import math
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

import httpx
import trio

from lab.agents.driving import Driven
from lab.agents.extras import Controls
from lab.agents.protocol import Handle, HttpRequest
from lab.agents.seen import SeenEvent
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S, Clock
from lab.errors import Blocked
from lab.history.kinds import StatusName
from lab.history.records import FaultInjected, StatusTold
from peers.clients.records import LineHeard
from peers.clients.rpc import Rpc


class Life:
    """A `Channel`, and the driver that uses it. `linked_port` leads through any link that the schedule breaks."""

    def __init__(
        self,
        adapter: Driven,
        server: str,
        clock: Clock,
        nursery: trio.Nursery,
        http: httpx.AsyncClient,
        *,
        port: int,
        linked_port: Callable[[], int],
        control: str | None = None,
    ) -> None:
        self._server, self._clock, self._nursery, self._http = server, clock, nursery, http
        self._port, self._linked_port = port, linked_port
        self._scopes: list[trio.CancelScope] = []
        self.over = False
        self.statuses: dict[str, StatusName] = {}  # by conversation
        self.listeners: dict[str, Callable[[SeenEvent], None]] = {}
        self.rpc = Rpc(server, clock.record, clock.pulse)
        self.driver = adapter.driver(self)
        if isinstance(adapter, Controls) and control and control in adapter.tampers:
            self._plant(adapter, control)

    def _plant(self, adapter: Controls, control: str) -> None:
        """Has a negative control change the lines that come on the pipe."""
        tamper = adapter.tamper(control, "pipe")

        def relay(text: str) -> list[str]:
            if (changed := tamper(text)) is None:
                return [text]
            self._clock.record(FaultInjected("control", control))
            return changed

        self.rpc.relay = relay

    def open_pipe(self, path: Path) -> None:
        """The agent's keeper connects to it."""
        path.unlink(missing_ok=True)
        listener = trio.socket.from_stdlib_socket(socket.create_server(str(path), family=socket.AF_UNIX))

        async def converse() -> None:
            with listener:
                connection, _ = await listener.accept()
            await self.rpc.run(trio.SocketStream(connection))

        self.spawn(converse)

    def end(self) -> None:
        """What it wrote last is still read."""
        self.over = True
        for scope in self._scopes:
            scope.relative_deadline = GRACE_S

    def tell(self, conversation: Handle, status: StatusName) -> None:
        name, before = conversation.name, self.statuses.get(conversation.name)
        if status != before and not self.over:
            self.statuses[name] = status
            self._clock.record(StatusTold(self._server, name, status, snapshot=before is None))
            if name in self.listeners:
                self.listeners[name](SeenEvent(id="", kind="status", text=status))

    def hear(self, call: int, text: str) -> None:
        self._clock.record(LineHeard(self._server, text, call))

    def spawn(self, task: Callable[[], Awaitable[object]]) -> None:
        scope = trio.CancelScope(relative_deadline=GRACE_S if self.over else math.inf)
        self._scopes.append(scope)

        async def run() -> None:
            with scope:
                await task()

        self._nursery.start_soon(run)

    async def until(self, condition: Callable[[], object], within_s: float = math.inf) -> bool:
        return await self._clock.until(condition, within_s)

    def pulse(self) -> None:
        self._clock.pulse()

    async def look(self, path: str) -> Any:
        with trio.move_on_after(PATIENCE_S), contextlib.suppress(httpx.HTTPError, ValueError):
            return (await self._http.get(f"http://127.0.0.1:{self._port}{path}")).raise_for_status().json()
        return None

    @contextlib.asynccontextmanager
    async def stream(self, call: int, request: HttpRequest) -> AsyncIterator[tuple[int, AsyncIterator[str]]]:
        async def events(response: httpx.Response) -> AsyncIterator[str]:
            is_sse = "event-stream" in response.headers.get("content-type", "")
            async for line in response.aiter_lines():
                if not is_sse or line.startswith("data:"):
                    self.hear(call, line)
                    yield line.removeprefix("data:").strip()

        url = f"http://127.0.0.1:{self._linked_port()}{request.path}"
        try:
            async with self._http.stream(request.method, url, json=request.json) as response:
                yield response.status_code, events(response)
        except httpx.ConnectError as error:
            raise ConnectionRefusedError from error
        except httpx.RequestError as error:
            raise ConnectionResetError from error


class Follower:
    """Stands where the lab's own socket would. A ping has the driver bring the status up to date."""

    def __init__(self, life: Life, conversation: Handle, on_event: Callable[[SeenEvent], None]) -> None:
        self._life, self._conversation, self._on_event = life, conversation, on_event
        self._pings = self.pongs = 0
        self._left = self.opened = False

    @property
    def closed(self) -> bool:
        return self._left or self._life.over

    def ping(self) -> int:
        self._pings += 1
        self._life.pulse()
        return self._pings

    def leave(self) -> None:
        self._left = True
        self._life.pulse()

    async def run(self) -> None:
        life, name = self._life, self._conversation.name
        life.listeners[name] = self._on_event
        if name in life.statuses:
            self._on_event(SeenEvent(id="", kind="snapshot", text=life.statuses[name]))
        while not self.closed:
            pings = self._pings
            with contextlib.suppress(ConnectionError, Blocked):  # the next call finds that out, and says so
                await life.driver.follow(self._conversation)
            self.opened, self.pongs = True, pings
            life.pulse()
            await life.until(lambda: self.closed or self._pings > self.pongs)
