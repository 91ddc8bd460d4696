"""How an adapter talks to a running server: what the lab asks of a `Session`, and the connections that it lends."""

import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from lab.agents.runs import RunTracker
from lab.agents.target import Site, Target
from lab.history.kinds import Op, Outcome, StatusName
from lab.schedule import model
from peers.clients.pipe import Pipe


@dataclass(frozen=True, kw_only=True)
class Handle:
    """One conversation."""

    name: str
    id: str  # the lab's proposal, until an answer gives the server's own
    workspace: Path
    confirm: bool  # every action must wait for an approval
    settings: Mapping[str, Any]  # the schedule's `with`
    provider_url: str  # these three are for a server whose `model_config` is `conversation`
    model_key: str
    dialect: str
    notes: dict[str, Any]  # the adapter's own, kept from one call to the next
    spec: model.Conversation = field(repr=False)  # as the schedule declares it, with all its `keys`


@dataclass(frozen=True, kw_only=True)
class Ask:
    """One operation to carry out."""

    op: Op
    conversation: Handle
    target: Target
    text: str = ""  # a message; for `confirm`, always or never; for `fork`, the id to propose; for `approve`, stale
    page_size: int = 100


@dataclass(frozen=True)
class HttpRequest:
    method: str
    path: str
    json: Any = None
    op: Op | None = None  # if it is not the operation that was asked for, as a read that prepares it is not
    also_ok: tuple[int, ...] = ()  # error statuses with which it still takes effect
    also_busy: tuple[int, ...] = ()  # those that mean, as 429 does, that it may be tried again later
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class HttpAnswer:
    outcome: Outcome  # `unknown` for a 5xx, and for no answer
    status: int | None
    body: str


@dataclass(frozen=True)
class Result:
    """How an operation ended that is no HTTP request. One that is `busy` or `refused` surely did not happen."""

    outcome: Literal["accepted", "busy", "refused", "unknown"]
    body: str = ""  # the agent's answer, which `read_answer` gets; or its words for a refusal


class Declined(Exception):
    """The error for an operation that cannot be asked for now, as to approve when nothing waits. Its text says why."""


class Wire(Protocol):
    """The lab's end of one operation. It records and times each call, and sends it through any broken link."""

    async def http(self, request: HttpRequest, *, next_page: bool = False) -> HttpAnswer:
        """Send a request, and read its answer whole. `next_page` makes it one read with the request before it."""

    async def stream(self, request: HttpRequest, *, wait: bool = True) -> None:
        """Send a request whose answer lasts as long as the run. The decoder gets that answer, line by line.

        The answer's status tells whether it was accepted. Where that comes only at the end, pass `wait=False`.
        """

    async def turn(self, request: HttpRequest) -> None:
        """Send a request that is a whole turn. The decoder gets every line of its answer, and says how it ended."""

    async def hang_up(self) -> None:
        """Close the conversation's requests that `stream` and `turn` have left open."""

    async def call(self, name: str, perform: Callable[[], Awaitable[Result]]) -> None:
        """Make a call in some other way, as on the pipe. `perform` raises ConnectionError if the agent is gone."""


@dataclass(frozen=True, kw_only=True)
class Subscription:
    conversation: Handle
    transport: str
    replay: bool  # False asks only for what comes next
    after: int | None = None  # for a stream with a cursor, the last position that it has; -1 for none
    since: str | None = None  # for one that resumes by ids, the newest timestamp that it has
    last_id: str | None = None  # for one that resumes by its last id


@dataclass(frozen=True)
class Stream:
    path: str
    headers: Mapping[str, str] = field(default_factory=dict)


class IO(Protocol):
    """The lab's end of one server, from its start to its exit. All that passes is recorded."""

    pipe: Pipe  # its standard input and output, if its capabilities say `pipe`
    decoder: Any  # the run's own, which has read all that has passed so far
    gone: bool  # the server has exited
    site: Site  # where it was launched

    def status(self, conversation: Handle) -> StatusName | None:
        """Return the last status that the decoder gave."""

    async def until(self, condition: Callable[[], object], within_s: float = math.inf) -> bool:
        """Wait for a condition, which is looked at after each record. Return whether it holds."""

    async def poll(self, conversation: Handle, path: str) -> Any:
        """GET a path, past any link that the schedule breaks. Return its JSON, or None if it fails."""

    async def listen(self, subscription: Subscription) -> None:
        """Take the conversation's statuses and events from a stream, until that closes."""

    async def drain(self, conversation: Handle) -> None:
        """Return once all that the server has written to that stream so far has been read."""


class Session:
    """An adapter's client of one server, from its start to its exit. Only `perform` has to be written."""

    def __init__(self, io: IO) -> None:
        self.io = io

    async def perform(self, ask: Ask, wire: Wire) -> None:
        """Carry out an operation, or raise Declined. A send returns once it is accepted, and not after its run."""
        raise NotImplementedError

    async def greet(self) -> None:
        """Return once an agent on a pipe is ready."""

    async def follow(self, conversation: Handle) -> None:
        """Do what it takes to hear of each change of the status. The lab no longer follows it once this returns."""
        await self.io.until(lambda: self.io.gone)

    async def sync(self, conversation: Handle) -> None:
        """Return once the journal has all that is needed to know the conversation's status as it is now."""

    def has_new_question(self, conversation: Handle) -> bool:
        """Return whether the agent asks for an approval that nobody has tried to give. Unless the schedule says
        `confirm: always`, the lab then gives it. Only an agent that decides for itself when to ask needs this."""
        return False

    def tracker(self) -> RunTracker:
        """Return what works out whether one conversation's run is over."""
        return RunTracker()
