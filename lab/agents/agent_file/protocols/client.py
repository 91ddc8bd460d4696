"""What the clients of the protocols have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from lab.agents.agent_file.answers import messages_in
from lab.history.kinds import CallEnding

Event = dict[str, Any]


def events_in(body: str) -> list[Event]:
    values = (message.value for message in messages_in(body))
    return [each for each in values if isinstance(each, dict) and isinstance(each.get("type"), str)]


class Client(ABC):
    """One conversation, as the protocol's own client would hold it. It passes over events that make no sense."""

    def __init__(self) -> None:
        self.messages: list[dict[str, Any]] = []

    @staticmethod
    @abstractmethod
    def ending(events: Sequence[Event]) -> tuple[CallEnding, str]:
        """Return how a turn ended, and the server's words if it failed."""

    @property
    @abstractmethod
    def is_asked(self) -> bool:
        """Return whether a call waits for a decision."""

    @abstractmethod
    def say(self, text: str) -> None: ...

    @abstractmethod
    def decide(self, *, approved: bool) -> None: ...

    @abstractmethod
    def hear(self, events: Sequence[Event]) -> None:
        """Take in the answer to the last request, as far as it came."""

    @abstractmethod
    def request(self, conversation: str) -> dict[str, Any]:
        """Return the body of the next request."""

    def _add(self, role: str, given_id: object = None, **fields: Any) -> dict[str, Any]:
        self.messages.append({"id": given_id or f"message-{len(self.messages) + 1}", "role": role, **fields})
        return self.messages[-1]
