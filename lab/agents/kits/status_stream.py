"""The kit for an HTTP server that announces each conversation's status on a stream."""

from typing import Protocol

from lab.agents.decoder import Decoder
from lab.agents.protocol import Agent, Shell
from lab.agents.runs import RunTracker
from lab.agents.seen import SeenEvent
from lab.agents.session import IO, Ask, Handle, Session, Stream, Subscription, Wire
from lab.history.kinds import RUN_OPS, Op, SendWhileRunning


class Client(Shell, Protocol):
    async def invoke(self, ask: Ask, wire: Wire) -> None:
        """Send the request for an operation. A send must return once it is accepted, and not wait for the run."""

    def subscribe(self, subscription: Subscription) -> Stream:
        """Return where to open a stream. Without `replay`, it begins with a `snapshot`, and then tells each status."""


class Adapter(Agent, Client):
    """An agent whose statuses and events `read_frame` finds on its stream, so that it needs no session or decoder."""

    def connect(self, io: IO) -> Session:
        return _Listening(io, self)

    def decoder(self) -> Decoder:
        return Decoder()

    def run_tracker(self) -> RunTracker:
        return StatusTracker(self.capabilities.send_while_running)


class _Listening(Session):
    def __init__(self, io: IO, adapter: Adapter) -> None:
        super().__init__(io)
        self._adapter = adapter

    async def perform(self, ask: Ask, wire: Wire) -> None:
        await self._adapter.invoke(ask, wire)

    async def follow(self, conversation: Handle) -> None:
        capabilities = self._adapter.capabilities
        transport = capabilities.stream(capabilities.own_stream).name
        await self.io.listen(Subscription(conversation=conversation, transport=transport, replay=False))

    async def sync(self, conversation: Handle) -> None:
        await self.io.drain(conversation)

    def tracker(self) -> RunTracker:
        return self._adapter.run_tracker()


class StatusTracker(RunTracker):
    """A run tracker for a stream of statuses, each of which may come before or after the answer to its call."""

    stops_later = False

    def __init__(self, send_while_running: SendWhileRunning) -> None:
        super().__init__()
        self._send_while_running = send_while_running
        self._begun = self._due = 0  # counts of runs
        self._calls: list[tuple[int, bool]] = []  # for each, how many runs had begun, and whether it was busy
        self._messages: dict[str, bool] = {}  # by text, whether it was stored during a run
        self._joining: set[str] = set()  # messages that were sent during a run, and have not been seen yet
        self._rejecting = False  # some agents go on after a rejection, and only the next status tells

    @property
    def starting(self) -> bool:
        return self._due > self._begun and not self.in_run

    @property
    def doubtful(self) -> bool:
        return bool(self._doubt or self._joining or self._rejecting) and not self.busy

    def give_up_doubt(self) -> None:
        self._doubt = self._rejecting = False
        self._joining.clear()

    def asking(self, op: Op) -> int:
        self._calls.append((self._begun, self.busy))
        return len(self._calls) - 1

    def answered(self, op: Op, text: str, asked: int, accepted: bool | None) -> None:
        begun, was_busy = self._calls[asked]
        if op in ("interrupt", "pause") and accepted is not False and self._due > self._begun:
            self._due, self._doubt = self._begun, True  # a run that had yet to start may have been dropped
        if op == "reject" and accepted is not False:
            self._rejecting = self.status == "waiting_for_confirmation" and self._begun == begun
        if op not in RUN_OPS or accepted is False:
            return
        if accepted and op == "send" and self._send_while_running == "enqueue":
            self._due = max(self._due, begun) + 1
        elif accepted and (not was_busy or self._send_while_running == "reject"):
            self._due = max(self._due, begun + 1)
        elif accepted and op == "send" and self._send_while_running == "join":
            if text not in self._messages:
                self._joining.add(text)
            elif not self._messages[text] and self._begun == begun:
                self._due = max(self._due, begun + 1)
        elif self._begun == begun:
            self._doubt = True

    def saw(self, event: SeenEvent) -> None:
        if event.kind == "user_message":
            self._messages[event.text] = self.in_run
            if event.text in self._joining and not self.in_run:  # it came too late for that run, and starts another
                self._due = max(self._due, self._begun + 1)
            self._joining.discard(event.text)
        elif event.kind in ("status", "snapshot"):
            if event.text == "running" and not self.in_run:
                self._begun, self._doubt = self._begun + 1, False
            self._rejecting = False
        super().saw(event)
