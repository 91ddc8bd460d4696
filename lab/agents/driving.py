"""For an agent that has no stream of a conversation's status. Its adapter keeps track, and tells the lab.

A run may live in an open request, or have to be polled. The lab still owns every connection and records what passes.
All of this is private.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from lab.agents.protocol import Ask, Handle, HttpAnswer, HttpRequest, Wire
from lab.agents.target import Target
from lab.history.kinds import StatusName, ToolStatus, TurnEnding, UpdateKind
from peers.clients.rpc import Rpc

Perform = Callable[[int], Awaitable[HttpAnswer]]
"""Carries out a call, given the number of its record. It raises ConnectionError if the agent is gone."""


class Declined(Exception):
    """The protocol has no way to ask for this now, as to approve when nothing waits. Its text says why."""


class Channel(Protocol):
    """The lab's end of one life of one server."""

    rpc: Rpc  # for an agent on a pipe
    over: bool  # the server is gone

    def tell(self, conversation: Handle, status: StatusName) -> None: ...

    def hear(self, call: int, text: str) -> None:
        """Records what the agent said later about a call that it had accepted."""

    def spawn(self, task: Callable[[], Awaitable[object]]) -> None:
        """It is cancelled when the server is gone."""

    async def until(self, condition: Callable[[], object], within_s: float = ...) -> bool:
        """The condition is looked at after each record, and after each `pulse`."""

    def pulse(self) -> None: ...

    async def look(self, path: str) -> Any:
        """The JSON of a GET that is not recorded, and that no schedule can break. None if it fails."""

    def stream(self, call: int, request: HttpRequest) -> AbstractAsyncContextManager[tuple[int, AsyncIterator[str]]]:
        """The status, and the data of each server-sent event; or else the whole body. Leaving hangs up."""


class Driver(Protocol):
    """It lasts for one life of one server."""

    async def follow(self, conversation: Handle) -> None:
        """Tell its status as it is now, and from now on each change."""

    async def invoke(self, ask: Ask, wire: "DrivingWire") -> None: ...


class DrivingWire(Wire, Protocol):
    @property
    def driver(self) -> Driver: ...

    @property
    def last_call(self) -> int:
        """The number of the record of the call that was just made."""

    async def call(self, request: HttpRequest, perform: Perform) -> HttpAnswer:
        """As `http`, for a call that is no plain exchange. `request` only describes it."""


@runtime_checkable
class Driven(Protocol):
    def driver(self, channel: Channel) -> Driver: ...


@runtime_checkable
class FailsLate(Protocol):
    """An agent that accepts a call first, and may report an error for it afterwards, as inside a stream."""

    def late_error(self, text: str) -> str | None:
        """Returns the words of the error in a line that was heard about a call, if it is one. Pure, like a Reader."""


@dataclass(frozen=True, kw_only=True)
class SeenLine:
    kind: Literal["prompt", "replay", "ending", "other", UpdateKind]
    conversation_id: str | None = None
    text: str = ""  # a message, a piece of an answer, a tool's command, or an error
    ending: TurnEnding | None = None
    item: str | None = None
    call_id: str | None = None
    status: ToolStatus | None = None


@runtime_checkable
class Piped(Protocol):
    """An agent that speaks JSON-RPC on its standard input and output, in turns."""

    async def greet(self, driver: Any) -> None:
        """Returns once the agent is ready."""

    def read_line(self, text: str, *, sent: bool) -> SeenLine:
        """Pure, like a Reader."""


@runtime_checkable
class Databases(Protocol):
    """Its servers share databases, which the lab starts for each run. The link `database` leads to the first."""

    def databases(self, target: Target, schedule_env: Mapping[str, str]) -> Collection[str]: ...
