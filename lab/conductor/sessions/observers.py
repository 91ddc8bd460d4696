"""An observer: a consumer of one conversation's events, across all its connections."""

from collections.abc import Sequence

from lab.agents.frames import read_frame
from lab.agents.optional.controls import Controls, Tamper
from lab.agents.optional.storage import list_events, load_event
from lab.agents.optional.surface import ClientProgram
from lab.agents.session import Subscription
from lab.conductor.processes.servers import Server
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.setup import Setup
from lab.conductor.waiting.clock import Clock
from lab.conductor.waiting.points import Points
from lab.history.records import FaultInjected
from peers.clients.consumer import Consumer
from peers.clients.program import Program
from peers.clients.records import SocketOpening
from peers.clients.socket import Socket
from peers.proxy.exact import AtPiece
from peers.proxy.frames import Piece, text_piece
from peers.sse import fields_of


class FrameControl:
    """A negative control on frames, applied once in a run."""

    def __init__(self, setup: Setup, clock: Clock) -> None:
        self._adapter, self._unused, self._clock = setup.adapter, setup.control, clock

    def for_connection(self, transport: str) -> Tamper | None:
        if isinstance(self._adapter, Controls) and self._unused and self._unused in self._adapter.tampers:
            return self._adapter.tampers[self._unused](transport)
        return None

    def apply(self, tamper: Tamper | None, piece: Piece, conversation: str) -> Sequence[Piece]:
        if not (self._unused and tamper and piece.text) or (changed := tamper(piece.text)) is None:
            return [piece]
        self._clock.record(FaultInjected("control", self._unused, conversation=conversation))
        self._unused = None
        return [piece if text == piece.text else text_piece(text) for text in changed]


class Observer:
    def __init__(self, name: str, conversation: Conversation, server: Server, setup: Setup, clock: Clock) -> None:
        self.name, self.conversation, self.server = name, conversation, server
        self._setup, self._adapter, self._clock = setup, setup.adapter, clock
        self.stream = setup.adapter.capabilities.streams[0]
        self.socket: Socket | None = None
        self.client: str | None = None  # as `Connect.client` has it
        self.to_inject: list[str] = []
        self.gave_up_at: int | None = None  # a position that this socket was already seen not to reach
        self.forget()

    def forget(self) -> None:
        self._cursor: int | None = None
        self._reached = -1  # on this socket
        self._seen: set[str] = set()
        self._expected_from = 0
        self._newest = ""
        self._since: str | None = None
        self._last_id: str | None = None
        self._in_order = False

    @property
    def connected(self) -> bool:
        return bool(self.socket and self.socket.opened and not self.socket.closed)

    def open(self, conversation: Conversation, server: Server, transport: str, after: str | int, port: int) -> Socket:
        if (conversation, transport) != (self.conversation, self.stream.name) or after == "start":
            self.forget()
        self.conversation, self.server, self.stream = conversation, server, self._adapter.capabilities.stream(transport)
        if self.stream.resumes_by == "cursor":
            cursor = after if isinstance(after, int) else -1 if self._cursor is None else self._cursor
            self._cursor = None if after == "live" else cursor
        elif self._in_order:
            # Replay and live events interleave, so the newest one seen is a safe place to resume only
            # if this observer had caught up.
            self._since = self._newest
        self._in_order, self.gave_up_at = False, None
        self._reached = -1 if self.stream.syncs or self._cursor is None else self._cursor
        replay = after != "live" and self.stream.resumes_by is not None
        subscription = Subscription(
            conversation=conversation.handle(),
            transport=transport,
            replay=replay,
            after=self._cursor,
            since=self._since or None,
            last_id=self._last_id,
        )
        self.socket = server.connection.open_stream(subscription, self.name, port, self._on_text)
        return self.socket

    def attach(self, conversation: Conversation, server: Server, client: ClientProgram, program: Program) -> Consumer:
        """Return a released client's consumer. It merges events by id, and starts from nothing."""
        self.forget()
        self.conversation, self.server, self.gave_up_at = conversation, server, None
        self.stream = next(kind for kind in self._adapter.capabilities.streams if kind.resumes_by == "ids")
        transport = self.stream.name
        subscription = Subscription(conversation=conversation.handle(), transport=transport, replay=True)
        path = self._adapter.subscribe(subscription).path
        opening = SocketOpening(
            self.name, server.name, conversation.name, path, client=client.label, transport=transport, replay=True
        )
        clock = self._clock
        self.socket = Consumer(opening, program, record=clock.record, on_held=self._seen.update, on_change=clock.pulse)
        return self.socket

    def skip_the_past(self) -> None:
        """Expect of a live-only socket nothing from before it subscribed."""
        storage, positions = self._setup.storage, self.conversation.published.values()
        folder = self._setup.folder_of(self.conversation.id)
        self._expected_from = len(list_events(storage, folder)) if storage else max(positions, default=-1) + 1
        if not self.stream.syncs:
            self._reached = max(self._reached, self._expected_from - 1)

    def expected(self) -> tuple[int, set[str]]:
        """Return the log's last position, and the ids that a consumer that merges by id still lacks up to there.

        The disk says what the log holds. Without one, it holds at least what the lab's own stream has seen.
        """
        storage, folder = self._setup.storage, self._setup.folder_of(self.conversation.id)
        if storage is None:
            published = self.conversation.published
            lacking = {event for event, position in published.items() if position >= self._expected_from} - self._seen
            return max(published.values(), default=-1), lacking
        files = list_events(storage, folder)
        while files and not load_event(storage, folder, files[-1]):
            files.pop()
        lacking = set()
        for file in files:
            if self.stream.resumes_by == "ids" and file.position >= self._expected_from and file.id not in self._seen:
                event = load_event(storage, folder, file)
                if event and event.kind != "state":  # stamped before it is stored, so `since` may pass it by
                    lacking.add(file.id)
        return files[-1].position if files else -1, lacking

    def has(self, position: int, ids: set[str]) -> bool:
        if self.stream.resumes_by == "last-id":  # it has all once its stream has ended
            return False
        if self.stream.resumes_by == "ids":
            self._in_order |= (whole := ids <= self._seen)
            return whole
        return self.stream.resumes_by is None or self._reached >= position

    def _on_text(self, text: str) -> None:
        frame = read_frame(self._adapter, text, self.stream.name)
        if self.stream.resumes_by == "last-id":
            self._last_id = fields_of(text).get("id") or self._last_id
        elif frame.kind == "sync":
            end = -1 if frame.position is None else frame.position
            self._reached = end if self._cursor is None else min(self._cursor, end)
        elif frame.kind == "durable" and frame.position is not None and self.stream.resumes_by == "cursor":
            self._cursor = self._reached = frame.position
        elif frame.kind == "durable" and frame.event:
            self._seen.add(frame.event.id)
            self._newest = max(self._newest, frame.event.timestamp)

    def frame_points(self, points: Points, control: FrameControl) -> AtPiece:
        """Return what the proxy calls at each frame of one connection."""
        transport, conversation = self.stream.name, self.conversation.name
        tamper = control.for_connection(transport)

        async def at_piece(piece: Piece) -> Sequence[Piece]:
            kinds = ("open",) if piece.text is None else read_frame(self._adapter, piece.text, transport).point_kinds()
            await points.at(tuple(f"frame/{self.name}/{kind}" for kind in kinds), conversation=conversation)
            extra = [] if piece.text is None else list(map(text_piece, self.to_inject))
            if extra:
                self.to_inject.clear()
                self._clock.record(FaultInjected("inject", self.name, conversation=conversation))
            return [*extra, *control.apply(tamper, piece, conversation)]

        return at_piece
