"""The lab's own socket to a conversation, from which it learns the status without asking the lagging route."""

from lab.conductor.activity import Activity
from lab.conductor.clock import Clock
from lab.conductor.servers import Server
from lab.targets.openhands import api
from lab.targets.openhands.wire import read_frame
from peers.clients.records import SocketOpening
from peers.clients.socket import Socket


class Feed:
    """It uses the legacy socket, which every release has, and no link that a schedule can break."""

    def __init__(self, conversation: str, conversation_id: str, server: Server, clock: Clock) -> None:
        self.server, self.life = server, server.life
        self.activity = Activity()
        path = api.legacy_socket(conversation_id, replay=False)
        self.socket = Socket(
            SocketOpening("lab", server.name, conversation, path, own=True),
            port=server.port,
            record=clock.record,
            on_text=self._on_text,
            on_change=clock.pulse,
            headers=server.headers,
        )

    @property
    def live(self) -> bool:
        return not self.socket.closed and self.server.alive and self.life == self.server.life

    def _on_text(self, text: str) -> None:
        event = read_frame(text, "legacy").event
        if event and event.kind == "snapshot":
            self.activity.saw_snapshot(event.text)
        elif event and event.kind == "status":
            self.activity.saw_status(event.text)
        elif event and event.kind == "user_message":
            self.activity.saw_message(event.text)
