"""Typed facts, in a vocabulary that is no one server's. Each type is a DuckDB table, field for field.

`seq` is the journal record at which a fact began, and its identity; `t` is that record's time in seconds. A
span's `end_seq` is None if the journal ends first. Long text is cut to TEXT_CHARS; the journal has all of it.
"""

from msgspec import Struct

TEXT_CHARS = 2000

STATUSES = ("idle", "running", "paused", "waiting_for_confirmation", "finished", "error", "stuck")
RESULT_KINDS = ("observation", "tool_error", "rejection")
CONTENT_KINDS = (
    "system",
    "user_message",
    "agent_message",
    "action",
    *RESULT_KINDS,
    "pause",
    "interrupt",
    "error",
)
EVENT_KINDS = (*CONTENT_KINDS, "status", "state", "other")
FRAME_KINDS = ("sync", "durable", "transient", "item_started", "delta", "item_aborted", "error", "other")
FILE_KINDS = ("lease", "meta", "base_state", "marker")
RUN_OPS = ("send", "run", "approve")


class Fact(Struct, kw_only=True):
    seq: int
    t: float = 0.0


class Span(Fact, kw_only=True):
    end_seq: int | None = None
    end_t: float | None = None

    def open_at(self, seq: int) -> bool:
        return self.overlaps(seq, seq)

    def overlaps(self, first: int, last: int) -> bool:
        return self.seq <= last and (self.end_seq is None or self.end_seq >= first)

    def ended_before(self, seq: int) -> bool:
        return self.end_seq is not None and self.end_seq < seq


class Step(Fact, kw_only=True):
    lane: str
    line: int
    text: str


class Conversation(Fact, kw_only=True):
    name: str
    id: str = ""
    confirm: str = "never"
    terminal: str = "tmux"
    attempts: int = 1
    timeout_s: float | None = 300.0
    backoff_s: float = 0.0
    forked_from: str | None = None
    stuck_detection: bool = False
    imported: bool = False  # all that is known of it is its log
    whole: bool = True  # False if some of an imported log is missing


class ServerLife(Span, kw_only=True):
    """One server process, from its start to its exit."""

    server: str
    ready_seq: int | None = None
    pid1: bool = False
    upgraded: bool = False  # it runs another target than the run's first server
    leases: bool = True  # False if the schedule switched them off
    keeps_secrets: bool = True  # False if the schedule took away the key that it would store them under
    ending: str = ""


class Call(Span, kw_only=True):
    conversation: str | None
    op: str
    server: str = "server"
    client: str = "steps"
    route: str = ""
    text: str = ""  # a message, or the setting asked for
    outcome: str = "unknown"
    status: int | None = None
    error: str | None = None
    answer: str = ""  # the status that a `status` call reported, or the start of an error's body


class Event(Fact, kw_only=True):
    """One event of a conversation; `seq` is where the lab first saw it."""

    conversation: str
    id: str
    kind: str
    position: int | None = None  # in the last read of the log that had it
    native_kind: str = ""
    parent: str | None = None
    text: str = ""
    tool: str | None = None
    call_id: str | None = None
    note: str | None = None  # not_done: says that a tool did not complete; credentials: an error about the key
    cause: str | None = None  # the restart or interrupt that a tool's error tells of
    turn: str | None = None  # the same for all actions of one answer of the model
    gist: str | None = None  # the same for two actions, or two results, that say exactly the same


class Read(Span, kw_only=True):
    """One reading of a conversation's whole log, by REST (all its pages) or from disk."""

    conversation: str
    via: str
    server: str | None = None
    complete: bool = True
    ids: list[str] = []
    digests: list[str] = []
    positions: list[int] = []
    unreadable: list[int] = []
    pages: list[int] = []  # the calls that brought its pages
    page_ends: list[int] = []  # how many events it had after each
    by_time: bool = False  # a REST read whose events are in the order of their timestamps


class Socket(Span, kw_only=True):
    observer: str
    conversation: str
    transport: str = "session"
    server: str = "server"
    own: bool = False
    client: str | None = None  # a released client, whose own connections come and go unseen
    replay: bool = True  # it asked for history, not only for what comes next
    after: int | None = -1  # the session socket's cursor
    opened_seq: int | None = None
    ending: str | None = None
    code: int | None = None
    reason: str = ""


class Frame(Fact, kw_only=True):
    socket: int
    kind: str
    observer: str = ""
    position: int | None = None  # for `sync`, the end of the replay
    event_id: str | None = None
    digest: str | None = None
    item: str | None = None
    attempt: int | None = None
    text: str = ""


class Status(Fact, kw_only=True):
    """What the server announced on the lab's own socket."""

    conversation: str
    status: str
    server: str = "server"
    snapshot: bool = False


class Request(Span, kw_only=True):
    """One request to the provider, and its answer."""

    conversation: str
    number: int = 1
    streamed: bool = True
    scripted: bool = True
    right_key: bool = True
    status: int | None = 200
    text: str = ""
    finished: bool = True  # the answer was sent up to its finish reason
    fault: str | None = None
    hung_up: bool = False
    dialect: str = "openai-chat"
    quirk: str | None = None
    expects: str | None = None  # what the quirk should come to: same, retry or error


class PromptMessage(Fact, kw_only=True):
    """One message, or one text part of a message, in the request with the same `seq`."""

    role: str
    number: int = 0
    text: str = ""
    calls: list[str] = []
    result_of: str | None = None


class PromptFlaw(Fact, kw_only=True):
    """Something that a real provider would refuse, in the request with the same `seq`."""

    conversation: str
    code: str
    call_id: str | None = None
    sentence: str = ""


class Chunk(Fact, kw_only=True):
    request: int
    text: str
    finishes: bool = False  # it carries the finish reason


class ToolCall(Fact, kw_only=True):
    conversation: str
    call_id: str
    request: int = 0
    tool: str = "terminal"
    arguments: str = ""


class Effect(Span, kw_only=True):
    """One call to the sink. It is an effect only if `happened_seq` is set."""

    conversation: str
    name: str
    token: str
    call_id: str | None = None
    embedded: bool = False
    happened_seq: int | None = None
    happened_t: float | None = None
    hung_up: bool = False
    server: str | None = None
    secret: str | None = None
    got_secret: bool | None = None


class Post(Fact, kw_only=True):
    """One thing that the server posted to its webhook."""

    conversation: str | None
    kind: str  # durable, transient, delta or conversation
    event_id: str | None = None


class Ownership(Fact, kw_only=True):
    """A reading of the lease. `server` is None if there is none, or its holder is dead."""

    conversation: str
    server: str | None
    remaining_s: float | None = None


class Setting(Fact, kw_only=True):
    """A setting, as the server published it on the lab's own socket."""

    conversation: str
    socket: int
    name: str
    value: str


class Census(Fact, kw_only=True):
    occasion: str  # effect, interrupt, delete, create, timeout, stop or end
    server: str = "server"
    conversation: str | None = None
    call: int | None = None


class Process(Fact, kw_only=True):
    """One living process, in the census with the same `seq`."""

    pid: int
    role: str
    command: str = ""
    conversation: str | None = None
    call_id: str | None = None
    started_t: float = 0.0


class Secret(Fact, kw_only=True):
    conversation: str
    name: str
    kind: str = "secret"  # or model-key
    distinctive: bool = True  # otherwise it could turn up by chance, and is not looked for
    used_seq: int | None = None  # where a tool's output or the model's text first showed that it had the value
    planted: str | None = None  # the schedule itself put the value in a `message` or an `action`
    encoded_by_tool: bool = False


class Sighting(Fact, kw_only=True):
    """The first time that a secret was seen on one surface in one encoding."""

    name: str
    surface: str
    kind: str = "secret"
    encoding: str = "plain"


class Fault(Span, kw_only=True):
    kind: str
    subject: str
    conversation: str | None = None
    detail: str = ""
    landed: bool = True


class Point(Span, kw_only=True):
    name: str
    conversation: str | None = None
    barrier: str | None = None
    parked: bool = False
    released: bool | None = None


class Wait(Fact, kw_only=True):
    """The end of a bounded wait; an absence if it was not `met`."""

    what: str
    met: bool
    subject: str = ""
    conversation: str | None = None
    began_seq: int = 0
    seconds: float = 0.0
    deadline_s: float = 30.0
    lag_s: float = 0.0
    server_cpu_s: float = 0.0
    reason: str = ""  # what the conversation was doing: running, starting, provider, effect, call...
    seen: str = ""
    ref: int | None = None


class Expectation(Fact, kw_only=True):
    what: str
    wanted: str
    seen: str
    conversation: str | None = None


class Rule(Fact, kw_only=True):
    """Something that the schedule requires of the target's structure."""

    kind: str  # layer, owner, route, optional-route or computed
    subject: str
    allows: list[str] = []  # packages, modules, or a route's mark


class Module(Fact, kw_only=True):
    name: str
    package: str
    file: str = ""
    flaw: str = ""  # why it could not be read


class Import(Fact, kw_only=True):
    importer: str
    imported: str
    package: str  # of the imported
    line: int = 0
    form: str = "plain"  # aliased, relative, dynamic or attribute


class Construction(Fact, kw_only=True):
    """A class that a rule names is constructed. With no module, only that the class exists."""

    name: str
    module: str | None = None
    line: int = 0


class Route(Fact, kw_only=True):
    route: str  # METHOD /path, or for `computed` the expression
    origin: str  # openapi, source or computed
    place: str = ""


class Knock(Fact, kw_only=True):
    """A route was tried without a key."""

    route: str
    status: int | None
    served: bool = True
    frames: int = 0
    closed: bool = True


class ApiDocument(Fact, kw_only=True):
    role: str  # live or baseline
    document: str  # all its JSON


class Program(Fact, kw_only=True):
    conversation: str
    message: str
    packages: list[str] = []
    exit_code: int | None = 0
    answer: str = ""
    error: str = ""


class Obstacle(Fact, kw_only=True):
    reason: str
