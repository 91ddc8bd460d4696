"""An observer: a consumer of one conversation's events, across all its connections."""

from collections.abc import Sequence
from pathlib import Path

from lab.conductor.clock import Clock
from lab.conductor.conversations import Conversation
from lab.conductor.points import Points
from lab.conductor.servers import Server
from lab.history.records import FaultInjected
from lab.targets.openhands import api, storage, tampering
from lab.targets.openhands.clients import Client
from lab.targets.openhands.wire import read_frame
from peers.clients.consumer import Consumer
from peers.clients.program import Program
from peers.clients.records import SocketOpening
from peers.clients.socket import Socket
from peers.proxy.exact import AtPiece
from peers.proxy.frames import Piece, text_piece


class FrameControl:
    """A negative control on frames, applied once in a run."""

    def __init__(self, name: str | None, clock: Clock) -> None:
        self._name, self._clock = name, clock
        self._tamper = tampering.FRAME_TAMPERS.get(name or "")

    def apply(self, connection: tampering.Connection, piece: Piece, conversation: str) -> Sequence[Piece]:
        if not (self._name and self._tamper and piece.text):
            return [piece]
        if (changed := connection.tamper(self._tamper, piece.text)) is None:
            return [piece]
        self._tamper = None
        self._clock.record(FaultInjected("control", self._name, conversation=conversation))
        return [text_piece(text) for text in changed]


class Observer:
    def __init__(self, name: str, conversation: Conversation, server: Server, clock: Clock) -> None:
        self.name, self.conversation, self.server, self._clock = name, conversation, server, clock
        self.transport = "session"
        self.socket: Socket | None = None
        self.client: str | None = None  # as `Connect.client` has it
        self.to_inject: list[str] = []
        self.gave_up_at: int | None = None  # a position that this socket was already seen not to reach
        self.forget()

    def forget(self) -> None:
        self._cursor: int | None = None
        self._reached = -1  # on this socket
        self._seen: set[str] = set()
        self._owed_from = 0
        self._newest = ""
        self._since: str | None = None
        self._in_order = False

    @property
    def connected(self) -> bool:
        return bool(self.socket and self.socket.opened and not self.socket.closed)

    def open(self, conversation: Conversation, server: Server, transport: str, after: str | int, port: int) -> Socket:
        if (conversation, transport) != (self.conversation, self.transport) or after == "start":
            self.forget()
        self.conversation, self.server, self.transport = conversation, server, transport
        if transport == "legacy":
            # Replay and live events interleave, so the newest one seen is a safe place to resume only
            # if this observer had caught up.
            self._since = self._newest if self._in_order else self._since
            path = api.legacy_socket(conversation.id, replay=after != "live", since=self._since)
        else:
            cursor = after if isinstance(after, int) else -1 if self._cursor is None else self._cursor
            self._cursor = None if after == "live" else cursor
            path = api.session_socket(conversation.id, self._cursor)
        self._in_order, self._reached, self.gave_up_at = False, -1, None
        self.socket = Socket(
            SocketOpening(self.name, server.name, conversation.name, path),
            port=port,
            record=self._clock.record,
            on_text=self._on_text,
            on_change=self._clock.pulse,
            headers=server.headers,
        )
        return self.socket

    def attach(self, conversation: Conversation, server: Server, client: Client, program: Program) -> Consumer:
        """Every released client follows the legacy socket, and starts from nothing."""
        self.forget()
        self.conversation, self.server, self.transport, self.gave_up_at = conversation, server, "legacy", None
        path = api.legacy_socket(conversation.id, replay=True)
        opening = SocketOpening(self.name, server.name, conversation.name, path, client=client.label)
        clock = self._clock
        self.socket = Consumer(opening, program, record=clock.record, on_held=self._seen.update, on_change=clock.pulse)
        return self.socket

    def skip_to(self, position: int) -> None:
        """A live-only legacy socket is owed nothing from before it subscribed."""
        self._owed_from = position

    def owed(self, folder: Path) -> tuple[int, set[str]]:
        """The log's last position, and the ids that a legacy consumer still lacks up to there."""
        files = storage.list_events(folder)
        while files and not storage.load_event(folder, files[-1]):
            files.pop()
        lacking = set()
        for file in files if self.transport == "legacy" else ():
            if file.position >= self._owed_from and file.id not in self._seen:
                event = storage.load_event(folder, file)
                if event and event.kind != "state":  # stamped before it is stored, so `since` may pass it by
                    lacking.add(file.id)
        return files[-1].position if files else -1, lacking

    def has(self, position: int, ids: set[str]) -> bool:
        if self.transport == "legacy":
            self._in_order |= (whole := ids <= self._seen)
            return whole
        return self._reached >= position

    def _on_text(self, text: str) -> None:
        frame = read_frame(text, self.transport)
        if frame.kind == "sync":
            end = -1 if frame.position is None else frame.position
            self._reached = end if self._cursor is None else min(self._cursor, end)
        elif frame.kind == "durable" and frame.position is not None:
            self._cursor = self._reached = frame.position
        elif frame.kind == "durable" and frame.event:
            self._seen.add(frame.event.id)
            self._newest = max(self._newest, frame.event.timestamp)

    def frame_points(self, points: Points, control: FrameControl) -> AtPiece:
        """What the proxy calls at each frame of one connection."""
        connection, conversation = tampering.Connection(self.transport), self.conversation.name

        async def at_piece(piece: Piece) -> Sequence[Piece]:
            kinds = read_frame(piece.text, connection.transport).point_kinds() if piece.text is not None else ("open",)
            await points.at(tuple(f"frame/{self.name}/{kind}" for kind in kinds), conversation=conversation)
            extra = [] if piece.text is None else list(map(text_piece, self.to_inject))
            if extra:
                self.to_inject.clear()
                self._clock.record(FaultInjected("inject", self.name, conversation=conversation))
            return [*extra, *control.apply(connection, piece, conversation)]

        return at_piece
