"""The lab's end of one server, from its start to its exit: its pipe, its streams and its open requests."""

import contextlib
import math
import socket
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import trio

from lab.agents.frames import read_frame
from lab.agents.optional.controls import Controls
from lab.agents.protocol import Agent
from lab.agents.seen import SeenFrame
from lab.agents.session import Declined, Handle, HttpRequest, Result, Subscription
from lab.agents.target import Site
from lab.conductor.waiting.clock import GRACE_S, PATIENCE_S, Clock
from lab.history.json_fields import load_json
from lab.history.kinds import StatusName
from lab.history.records import FaultInjected
from lab.translate.decoding import Decoding
from peers.clients.pipe import Pipe
from peers.clients.records import Polled, SocketOpening
from peers.clients.rest import OpenRequest
from peers.clients.socket import Socket
from peers.clients.sse import EventStream


@dataclass(eq=False, kw_only=True)
class Connection:
    """The `IO` that an adapter's session is given, and that session."""

    adapter: Agent
    server: str
    port: int
    clock: Clock
    nursery: trio.Nursery
    http: httpx.AsyncClient
    decoding: Decoding
    headers: Mapping[str, str] = field(default_factory=dict)
    site: Site = field(init=False, repr=False)  # set once its server is launched
    gone: bool = False
    heard_at: float = -math.inf  # when it last sent something to one of the lab's own streams
    listeners: dict[str, Callable[[SeenFrame], None]] = field(default_factory=dict)  # by conversation

    def __post_init__(self) -> None:
        self._scopes: list[trio.CancelScope] = []
        self.streams: dict[str, Socket] = {}  # the lab's own, by conversation
        self._requests: list[tuple[str, OpenRequest]] = []
        self.pipe, self.decoder = Pipe(self.server, self.clock.record, self.clock.pulse), self.decoding.decoder
        self.session = self.adapter.connect(self)

    def open_pipe(self, path: Path, control: str | None) -> None:
        """Listen for the agent's keeper, which joins its standard input and output to `path`."""
        path.unlink(missing_ok=True)
        listener = trio.socket.from_stdlib_socket(socket.create_server(str(path), family=socket.AF_UNIX))

        async def converse() -> None:
            with listener:
                connection, _ = await listener.accept()
            await self.pipe.run(trio.SocketStream(connection))

        if isinstance(self.adapter, Controls) and control and control in self.adapter.tampers:
            self._plant(control, self.adapter.tampers[control]("pipe"))
        self.spawn(converse)

    def _plant(self, control: str, tamper: Callable[[str], list[str] | None]) -> None:
        def relay(text: str) -> list[str]:
            if (changed := tamper(text)) is None:
                return [text]
            self.clock.record(FaultInjected("control", control))
            return changed

        self.pipe.relay = relay

    def end(self) -> None:
        """Note that the server has exited. What it wrote last is still read."""
        self.gone = True
        for scope in self._scopes:
            scope.relative_deadline = GRACE_S

    def spawn(self, task: Callable[[], Awaitable[object]]) -> None:
        """Start a task that is cancelled soon after the server has exited."""
        scope = trio.CancelScope(relative_deadline=GRACE_S if self.gone else math.inf)
        self._scopes.append(scope)

        async def run() -> None:
            with scope:
                await task()
            self._scopes.remove(scope)

        self.nursery.start_soon(run)

    def status(self, conversation: Handle) -> StatusName | None:
        return None if self.gone else self.decoding.status(self.server, conversation.name)

    async def until(self, condition: Callable[[], object], within_s: float = math.inf) -> bool:
        return await self.clock.until(condition, within_s)

    async def poll(self, conversation: Handle, path: str) -> Any:
        body = ""
        with trio.move_on_after(PATIENCE_S), contextlib.suppress(httpx.HTTPError):
            answer = await self.http.get(f"http://127.0.0.1:{self.port}{path}", headers=self.headers)
            body = answer.raise_for_status().text
        if not self.gone:  # or it would be taken for an answer of the next server
            self.clock.record(Polled(self.server, conversation.name, path, body))
        return load_json(body)

    def open_stream(
        self, subscription: Subscription, observer: str | None, port: int, on_text: Callable[[str], None]
    ) -> Socket:
        """Return a stream for the caller to run. With no observer, it is the lab's own."""
        stream = self.adapter.subscribe(subscription)
        opening = SocketOpening(
            observer or "lab",
            self.server,
            subscription.conversation.name,
            stream.path,
            own=observer is None,
            transport=subscription.transport,
            replay=subscription.replay,
            after=subscription.after,
            last_id=stream.headers.get("Last-Event-ID") if subscription.last_id else None,
        )
        connect, clock = EventStream if subscription.transport == "sse" else Socket, self.clock
        headers = {**self.headers, **stream.headers}
        return connect(opening, port=port, record=clock.record, on_text=on_text, on_change=clock.pulse, headers=headers)

    async def listen(self, subscription: Subscription) -> None:
        name = subscription.conversation.name
        listener = self.listeners[name]

        def on_text(text: str) -> None:
            self.heard_at = trio.current_time()
            listener(read_frame(self.adapter, text, subscription.transport))

        self.streams[name] = self.open_stream(subscription, None, self.port, on_text)
        await self.streams[name].run()

    async def drain(self, conversation: Handle) -> None:
        if (stream := self.streams.get(conversation.name)) and stream.opened:
            ping = stream.ping()
            await self.until(lambda: stream.pongs >= ping or stream.closed)

    def open_request(
        self, conversation: str, call: int, request: HttpRequest, port: int, *, is_turn: bool = False
    ) -> OpenRequest:
        if self.gone:
            raise ConnectionRefusedError
        url, headers = f"http://127.0.0.1:{port}{request.path}", {**self.headers, **request.headers}
        sent = self.http.build_request(request.method, url, json=request.json, headers=headers)
        opened = OpenRequest(self.server, call, self.clock.record, is_turn=is_turn)
        self._requests.append((conversation, opened))
        self.spawn(lambda: opened.run(self.http, sent))
        return opened

    async def hang_up(self, conversation: str) -> Result:
        if not (requests := [each for name, each in self._requests if name == conversation and not each.closed]):
            raise Declined("no request is open")
        for each in requests:
            each.scope.cancel()
        await self.until(lambda: all(each.closed for each in requests))
        return Result("accepted")
