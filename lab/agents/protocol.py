"""What every adapter must do. It says what to send and how to read it; the lab owns the wire and the journal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from lab.agents.seen import RawFrame, SeenAnswer, SeenFrame
from lab.agents.target import Installing, Target
from lab.history.capabilities import Capabilities
from lab.history.kinds import Op, Outcome
from lab.schedule import model


@dataclass(frozen=True, kw_only=True)
class Site:
    """Where one server runs."""

    port: int  # to listen on, at 127.0.0.1
    folder: Path  # its working directory, for as long as the run lasts
    storage: Path  # for all that must survive a restart. A failed run keeps it.
    env: Mapping[str, str]  # an empty home, a PATH, and proxies that lead nowhere
    schedule_env: Mapping[str, str]  # the server's `env` in the schedule
    provider_url: str  # with no version, such as /v1, at its end
    model_key: str
    dialect: str
    databases: Mapping[str, int] = field(default_factory=dict)  # their ports; no part of the public protocol


@dataclass(frozen=True, kw_only=True)
class Command:
    argv: Sequence[str]
    ready_path: str  # it is ready once a GET of this gives 200, or 404
    env: Mapping[str, str] = field(default_factory=dict)  # added to the site's
    health_path: str | None = None  # asked all through the run, to see whether the whole server stalls
    headers: Mapping[str, str] = field(default_factory=dict)  # for every request to it
    recovers: bool | None = None  # whether it takes up, unasked, the runs of a server that has gone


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
    spec: model.Conversation = field(repr=False)  # no part of the public protocol


@dataclass(frozen=True, kw_only=True)
class Ask:
    op: Op
    conversation: Handle
    target: Target
    text: str = ""  # a message; for `confirm`, always or never; for `fork`, the id to propose
    page_size: int = 100


@dataclass(frozen=True)
class HttpRequest:
    method: str
    path: str
    json: Any = None
    op: Op | None = None  # if it is not the operation that was asked for, as a read that prepares it is not
    also_ok: tuple[int, ...] = ()  # error statuses with which it still takes effect


@dataclass(frozen=True)
class HttpAnswer:
    outcome: Outcome  # `unknown` for a 5xx, and for no answer
    status: int | None
    body: str


class Wire(Protocol):
    """The lab's end. It records each request, times it, and sends it through any link that the schedule breaks."""

    async def http(self, request: HttpRequest, *, next_page: bool = False) -> HttpAnswer:
        """`next_page` makes it one read with the request before it."""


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


class Launcher(Protocol):
    default_target: str

    def install(self, target: str, how: Installing) -> Target:
        """From what `--target` says. Raises InputError for a bad word, and Blocked if it cannot be had."""

    def launch(self, target: Target, site: Site) -> Command: ...


class Client(Protocol):
    def effect_call(self, command: str) -> tuple[str, Mapping[str, Any]]:
        """The tool, and its arguments, with which the model runs a shell command."""

    async def invoke(self, ask: Ask, wire: Wire) -> None:
        """Send the request for an operation. A send must return once it is accepted, and not wait for the run."""

    def subscribe(self, subscription: Subscription) -> Stream:
        """Without `replay`, the stream must begin with a `snapshot` of the status, and then tell each change of it."""


class Reader(Protocol):
    """Pure, since a stored run is read again. It must return for any text at all."""

    def read_answer(self, op: Op, body: str) -> SeenAnswer:
        """Called only for a request that succeeded."""

    def read_frame(self, frame: RawFrame) -> SeenFrame: ...


class Adapter(Launcher, Client, Reader, Protocol):
    """One instance serves many runs, so it keeps nothing of any."""

    name: str
    capabilities: Capabilities
    data: Path  # a folder that may hold promises.yaml, exceptions.yaml and track-record.yaml
