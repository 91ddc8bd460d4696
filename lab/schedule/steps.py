"""The steps of a schedule, as typed values."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from lab.errors import unknown
from lab.history.routes import route_key
from lab.schedule.shapes import Json

CLIENTS = ("typescript", "python-sdk")


@dataclass(frozen=True, kw_only=True)
class Step:
    verb: str
    line: int = 0
    source: str = ""  # as written, on one line
    conversation: str | None = None  # None is the first declared
    server: str | None = None
    within_s: float = 30.0
    times: int = 1
    background: str | None = None


@dataclass(frozen=True, kw_only=True)
class ApiStep(Step):
    """A call to the server. By itself: `run`, `interrupt`, `hangup`, `pause`, `reject` or `delete`."""

    via: str | None = None  # the observer whose client makes the call


@dataclass(frozen=True, kw_only=True)
class Send(ApiStep):
    text: str
    size_bytes: int = 0


@dataclass(frozen=True, kw_only=True)
class Approve(ApiStep):
    stale: bool = False  # it repeats the last approval, which named an earlier call


@dataclass(frozen=True, kw_only=True)
class ReadHistory(ApiStep):
    page_size: int = 100
    every_way: bool = False  # also in each order, page size, filter and count


@dataclass(frozen=True, kw_only=True)
class Confirm(ApiStep):
    policy: str


@dataclass(frozen=True, kw_only=True)
class Create(ApiStep):
    name: str


@dataclass(frozen=True, kw_only=True)
class Fork(ApiStep):
    name: str


@dataclass(frozen=True, kw_only=True)
class Direct(ApiStep):
    """A call that the schedule spells out itself."""

    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Request(Direct):
    route: str  # "METHOD /path"
    body: Json = None
    status: int | None = None  # the answer that it expects
    answer: Json = None  # what that answer's JSON must hold
    lacks: tuple[str, ...] = ()  # places in that JSON where there must be nothing
    keep: Mapping[str, str] = field(default_factory=dict)  # names for places in that JSON


@dataclass(frozen=True, kw_only=True)
class Socket(Direct):
    path: str
    say: tuple[Json, ...] = ()
    hear: tuple[Json, ...] | None = None  # patterns of frames that must come in this order; empty for no frame at all
    closes: int | None = None  # the code of its close frame, or the status of its refusal

    def __post_init__(self) -> None:
        if not (self.hear or self.closes):
            raise ValueError("'socket' needs frames to 'hear', or the code with which it 'closes'")


@dataclass(frozen=True, kw_only=True)
class Connect(Step):
    observer: str
    transport: str | None = None  # None keeps the observer's last one; at first, the adapter's first
    after: str | int = "cursor"
    version: str | None = None  # of a client

    @property
    def client(self) -> str | None:
        """The released client that it asks for, as one word."""
        return f"{self.transport}@{self.version or ''}" if self.transport in CLIENTS else None

    def __post_init__(self) -> None:
        if self.version and not self.client:
            raise ValueError(f"'version' goes with a transport that is a client: {' or '.join(CLIENTS)}")
        if self.client and self.after != "cursor":
            raise ValueError("a client decides for itself where to start; leave out 'after'")
        if self.transport == "legacy" and isinstance(self.after, int):
            raise ValueError("the legacy socket has no numbered cursor; use 'after: cursor', 'start' or 'live'")


@dataclass(frozen=True, kw_only=True)
class Disconnect(Step):
    observer: str


@dataclass(frozen=True, kw_only=True)
class Deafen(Step):
    observer: str


@dataclass(frozen=True, kw_only=True)
class Inject(Step):
    observer: str
    body: Json = None


@dataclass(frozen=True, kw_only=True)
class LinkStep(Step):
    """A step on a link. By itself: `heal`."""

    link: str


@dataclass(frozen=True, kw_only=True)
class Cut(LinkStep):
    how: str = "reset"
    inside: bool = False

    def __post_init__(self) -> None:
        if self.inside and (self.link in ("api", "provider") or ":" in self.link):
            raise ValueError("only an observer's link has frames to cut inside")


@dataclass(frozen=True, kw_only=True)
class Degrade(LinkStep):
    latency_s: float = 0.0
    jitter_s: float = 0.0
    bytes_per_s: int = 0
    slice_bytes: int = 0
    lose: str | None = None

    def __post_init__(self) -> None:
        if not (self.latency_s or self.jitter_s or self.bytes_per_s or self.slice_bytes or self.lose):
            raise ValueError("'degrade' needs 'latency', 'jitter', 'bandwidth', 'slice' or 'lose'")


@dataclass(frozen=True, kw_only=True)
class Webhook(Step):
    manner: str  # how the receiver answers from now on: accept, slow or refuse


@dataclass(frozen=True, kw_only=True)
class Mcp(Step):
    manner: str  # what becomes of the lab's MCP server: slow, dead, restarted, changed or healthy


@dataclass(frozen=True, kw_only=True)
class Elapse(Step):
    seconds: float


@dataclass(frozen=True, kw_only=True)
class ProcessStep(Step):
    """`start`, `kill`, `stop`, `freeze` or `thaw`, done to `server`."""


@dataclass(frozen=True, kw_only=True)
class PowerLoss(Step):
    """The end of every server and its commands, and of what they had not synced to the storage."""

    names: bool = False  # also of each new, changed or removed name in a folder that was not synced


@dataclass(frozen=True, kw_only=True)
class ClockJump(Step):
    """A jump of the wall clock of `server`, or of every server."""

    seconds: float  # below zero for a jump back


@dataclass(frozen=True, kw_only=True)
class Disk(Step):
    damage: str
    error: str | None = None
    file: str | None = None

    def __post_init__(self) -> None:
        if self.damage == "fail" and self.file:
            raise ValueError("'disk: fail' fails the write that is parked; it takes no 'file'")
        if self.damage == "slow" and self.file:
            raise ValueError("'disk: slow' holds every write to the storage; it takes no 'file'")
        if self.damage != "fail" and self.error:
            raise ValueError("'error' goes with 'disk: fail'")


@dataclass(frozen=True, kw_only=True)
class Reach(Step):
    barrier: str


@dataclass(frozen=True, kw_only=True)
class Release(Step):
    barrier: str


@dataclass(frozen=True, kw_only=True)
class Join(Step):
    name: str


@dataclass(frozen=True, kw_only=True)
class Wait(Step):
    status: str


@dataclass(frozen=True, kw_only=True)
class Settle(Step):
    pass


@dataclass(frozen=True, kw_only=True)
class Claims:
    effects: Mapping[str, int] | None = None
    status: str | None = None
    sql: str | None = None
    rows: int | None = None
    pending: str | None = None

    def __post_init__(self) -> None:
        if (self.sql is None) != (self.rows is None):
            raise ValueError("'sql' and 'rows' go together")
        if self.sql is not None and not self.sql.strip():
            raise ValueError("'sql' needs a query")
        if not (self.effects or self.status or self.sql or self.pending):
            raise ValueError("'expect' needs 'effects', 'status', 'sql' or 'pending'")


@dataclass(frozen=True, kw_only=True)
class Expect(Step):
    claims: Claims
    eventually: bool = False  # it waits for them to come true

    def __post_init__(self) -> None:
        if self.eventually and (self.claims.status or self.claims.pending):
            raise ValueError("'eventually' goes with 'effects' and 'sql'; for a status, use 'wait'")


@dataclass(frozen=True, kw_only=True)
class Serverless(Step):
    """A schedule that has only such steps starts no server."""


@dataclass(frozen=True, kw_only=True)
class Layers(Serverless):
    may_use: Mapping[str, tuple[str, ...]]
    owners: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.may_use:
            raise ValueError("'layers' needs a package or more, each with the list of those that it may use")
        for name in (each for allowed in self.may_use.values() for each in allowed):
            if name not in self.may_use:
                raise ValueError(unknown("package", name, self.may_use))
        if inner := [name for name in self.may_use for outer in self.may_use if name.startswith(f"{outer}.")]:
            raise ValueError(f"{inner[0]} is inside another layer; only top-level packages are layers")


@dataclass(frozen=True, kw_only=True)
class Standalone(Serverless):
    text: str


@dataclass(frozen=True, kw_only=True)
class Routes(Step):
    marks: Mapping[str, str]  # by "METHOD /path"
    optional: Mapping[str, str] = field(default_factory=dict)
    computed: tuple[str, ...] = ()
    release: str | None = None

    def __post_init__(self) -> None:
        counts = Counter(map(route_key, (*self.marks, *self.optional)))
        if twice := [route for route, count in counts.items() if count > 1]:
            raise ValueError(f"the route {twice[0]} is listed twice")


@dataclass(frozen=True, kw_only=True)
class CompareApi(Step):
    pass


@dataclass(frozen=True, kw_only=True)
class Concurrently(Step):
    lanes: Mapping[str, tuple[Step, ...]]

    def __post_init__(self) -> None:
        if not self.lanes or not all(self.lanes.values()):
            raise ValueError("'concurrently' needs lanes, each with a step or more")

    def inner(self, lane: str) -> list[Step]:
        """A lane's steps act on this step's conversation and server, unless they name their own."""
        return [
            replace(step, conversation=step.conversation or self.conversation, server=step.server or self.server)
            for step in self.lanes[lane]
        ]


def flattened(script: Iterable[Step], times: int = 1) -> Iterator[tuple[Step, int]]:
    """Each step, those in lanes too, and how often it is played."""
    for step in script:
        yield step, times * step.times
        if isinstance(step, Concurrently):
            for lane in step.lanes:
                yield from flattened(step.inner(lane), times * step.times)
