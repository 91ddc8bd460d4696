"""How the lab follows one conversation on one server, to learn its status. No schedule can break that."""

import contextlib
from collections.abc import Callable

import trio

from lab.agents.seen import SeenEvent, SeenFrame
from lab.agents.session import Handle
from lab.conductor.processes.servers import Server
from lab.conductor.waiting.pending_work import PendingWork
from lab.errors import Blocked
from lab.history.kinds import StatusName
from lab.history.records import Followed


class Feed:
    """One run of the session's `follow`. It notes the position of each stored event in `published`."""

    def __init__(self, conversation: Handle, server: Server, published: dict[str, int], pending: PendingWork) -> None:
        self.server, self.connection = server, server.connection
        self._conversation, self._published, self._pending = conversation, published, pending
        self._session, self._scope = self.connection.session, trio.CancelScope()
        self.closed = False
        self.activity = self._session.tracker()
        self.connection.listeners[conversation.name] = self._saw

    @property
    def live(self) -> bool:
        return not (self.closed or self.connection.gone)

    def leave(self) -> None:
        if stream := self.connection.streams.get(self._conversation.name):
            stream.leave()  # it then says goodbye, where a cancel would only drop the connection
        self._scope.cancel()

    def tell(self, status: StatusName) -> None:
        self.activity.saw(SeenEvent(id="", kind="status", text=status))

    async def run(self) -> None:
        with self._scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._begin)
                await self._session.follow(self._conversation)
                nursery.cancel_scope.cancel()
        self.closed = True
        self.connection.clock.pulse()

    async def sync(self, give_up: Callable[[], object], within_s: float) -> None:
        """Return once the status is up to date. A session's `sync` that is given up on still runs to its end."""
        done = trio.Event()

        async def sync() -> None:
            await self._sync()
            done.set()
            self.connection.clock.pulse()

        if not self.closed:
            self.connection.spawn(sync)
            await self.connection.until(lambda: done.is_set() or self.closed or give_up(), within_s)

    async def _begin(self) -> None:
        await self._sync()
        if status := self.connection.status(self._conversation):  # an earlier feed's, if nothing has changed since
            self.tell(status)
        self.connection.clock.record(Followed(self.server.name, self._conversation.name, self._conversation.id))

    async def _sync(self) -> None:
        with contextlib.suppress(ConnectionError, Blocked):  # the next call finds that out, and says so
            await self._session.sync(self._conversation)

    def _saw(self, frame: SeenFrame) -> None:
        if frame.event:
            self.activity.saw(frame.event)
            self._pending.saw(frame.event)
        if frame.event and frame.kind == "durable":
            position = len(self._published) if frame.position is None else frame.position
            self._published.setdefault(frame.event.id, position)
