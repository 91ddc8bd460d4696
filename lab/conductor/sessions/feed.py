"""The lab's own stream of a conversation, from which it learns the status. No schedule can break its link."""

from collections.abc import Callable

import trio

from lab.agents.extras import refinements
from lab.agents.frames import read_frame
from lab.agents.protocol import Adapter, Handle, Subscription
from lab.agents.runs import RunTracker, StatusTracker, ToldTracker
from lab.conductor.processes.servers import Server
from lab.conductor.sessions.connection import Follower
from lab.conductor.waiting.clock import Clock
from lab.conductor.waiting.pending_work import PendingWork
from peers.clients.records import SocketOpening
from peers.clients.socket import Socket
from peers.clients.sse import EventStream


def open_stream(
    adapter: Adapter,
    subscription: Subscription,
    observer: str | None,
    server: Server,
    port: int,
    clock: Clock,
    on_text: Callable[[str], None],
) -> Socket:
    """With no observer, it is the lab's own. The caller runs it."""
    stream = adapter.subscribe(subscription)
    opening = SocketOpening(
        observer or "lab",
        server.name,
        subscription.conversation.name,
        stream.path,
        own=observer is None,
        transport=subscription.transport,
        replay=subscription.replay,
        after=subscription.after,
        last_id=stream.headers.get("Last-Event-ID") if subscription.last_id else None,
    )
    connect = EventStream if subscription.transport == "sse" else Socket
    headers = {**server.headers, **stream.headers}
    return connect(opening, port=port, record=clock.record, on_text=on_text, on_change=clock.pulse, headers=headers)


class Feed:
    """It notes the position of each stored event in `published`."""

    def __init__(
        self,
        adapter: Adapter,
        conversation: Handle,
        server: Server,
        clock: Clock,
        published: dict[str, int],
        pending: PendingWork,
    ) -> None:
        capabilities = adapter.capabilities
        self.server, self.life = server, server.life
        self._adapter, self._published, self._pending = adapter, published, pending
        self.socket: Socket | Follower
        self.activity: RunTracker
        if server.driven:
            self.activity = ToldTracker(capabilities.send_while_running)
            self.socket = Follower(server.driven, conversation, self.activity.saw)
        else:
            self.activity = refinements(adapter).run_tracker() or StatusTracker(capabilities.send_while_running)
            self._transport = capabilities.stream(capabilities.own_stream).name
            subscription = Subscription(conversation=conversation, transport=self._transport, replay=False)
            self.socket = open_stream(adapter, subscription, None, server, server.port, clock, self._on_text)

    @property
    def live(self) -> bool:
        return not self.socket.closed and self.server.alive and self.life == self.server.life

    def _on_text(self, text: str) -> None:
        self.server.heard_at = trio.current_time()
        frame = read_frame(self._adapter, text, self._transport)
        if frame.event:
            self.activity.saw(frame.event)
            self._pending.saw(frame.event)
        if frame.event and frame.kind == "durable":
            self._published.setdefault(
                frame.event.id, len(self._published) if frame.position is None else frame.position
            )
