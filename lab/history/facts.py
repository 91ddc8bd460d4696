"""Typed facts: what the journal's records mean. Each type is a DuckDB table, field for field.

`seq` is the journal record at which a fact began, and its identity; `t` is that record's time in seconds. A
span's `end_seq` is None if the journal ends first. Long text is cut to TEXT_CHARS; the journal has all of it.
"""

from typing import Literal

from msgspec import Struct, field

from lab.history.kinds import (
    Actor,
    CallEnding,
    CallPurpose,
    EffectVia,
    EventKind,
    FaultKind,
    FileKind,
    FrameKind,
    HookMoment,
    MessageRole,
    Note,
    Occasion,
    Op,
    Outcome,
    ProcessRole,
    Resume,
    SendWhileRunning,
    StatusName,
    ToolPurpose,
    ToolStatus,
    TurnEnding,
    UpdateKind,
    Via,
    WaitKind,
)

TEXT_CHARS = 2000
CLOCK_TICK_S = 0.02  # the start of a process is known no more exactly than this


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


class Capability(Fact, kw_only=True):
    """What the target can do, and what its operations mean. A history has one."""

    features: list[str] | None = None  # None stands for all
    send_while_running: SendWhileRunning = "join"
    consent_by: list[Op] = field(default_factory=lambda: ["approve", "run"])
    tool_blocks_calls: bool = True
    shell_tool: str = "terminal"
    shell_arguments: list[str] = field(default_factory=lambda: ["command"])  # the first holds the command
    stores_on_ack: bool = True


class Step(Fact, kw_only=True):
    lane: str
    line: int
    text: str


class Conversation(Fact, kw_only=True):
    name: str
    id: str = ""
    confirm: str = "never"
    terminal: str = "tmux"
    attempts: int = 1  # 0 if the adapter does not know
    timeout_s: float | None = 300.0
    backoff_s: float = 0.0
    forked_from: str | None = None
    stuck_detection: bool = False
    imported: bool = False  # all that is known of it is its log
    whole: bool = True  # False if some of an imported log is missing
    saved_status: str | None = None  # of an import, the status in its saved state
    # The rest is its Configuration.
    custom: bool = False
    setup_s: float = 0.0
    model: str | None = None
    tools: list[str] = []
    absent_tools: list[str] = []
    tool_filter: str | None = None
    own_tools: list[str] = []
    max_steps: int | None = None
    condenses: bool = False
    max_tokens: int | None = None
    hooks: list[HookMoment] = []
    guarded_tools: list[str] = []
    hook_effects: list[str] = []
    analyzer: str | None = None
    risks: list[str] | None = None
    subagent_policy: bool = False
    titles: bool = False


class ServerLife(Span, kw_only=True):
    """One server process, from its start to its exit."""

    server: str
    ready_seq: int | None = None
    pid1: bool = False
    upgraded: bool = False  # it runs another target than the run's first server
    leases: bool = True  # False if the schedule switched them off
    keeps_secrets: bool = True  # False if the schedule took away the key that it would store them under
    ending: str = ""
    lease_s: float | None = None  # how long a lease lasts
    renews: bool = False  # its leases last long enough for it to renew them
    webhook_queue: int = 0  # how many events it may keep for its webhook; 0 if it has none
    recovers: bool | None = None  # it takes up the runs of a server that has gone; None if its adapter does not say


class Call(Span, kw_only=True):
    conversation: str | None
    op: Op
    server: str = "server"
    client: str = "steps"
    route: str = ""
    text: str = ""  # a message, or the setting asked for
    outcome: Outcome = "unknown"
    busy: bool = False  # it failed only because the agent had too much to do, and may be tried again
    status: int | None = None
    error: str | None = None
    answer: str = ""  # the status that a `status` call reported, or the start of an error's body
    setting: str | None = None  # for a `write` that only changes one setting, its name; `text` is the value
    risks: list[str] | None = None  # for a policy that goes by risk, the risks that it confirms
    cause: str | None = None  # what an error's body blames: cipher
    purpose: CallPurpose | None = None
    is_turn: bool = False  # it lasts as long as the work that it asks for
    ending: CallEnding | None = None  # of such a call

    @property
    def answered(self) -> bool:
        """Whether the agent itself answered. One that does not speak HTTP gives no status."""
        return self.status is not None or (self.end_seq is not None and self.error in (None, "late"))


class Piece(Fact, kw_only=True):
    """One text in the answer to a call. The pieces of a stream share a `channel`, such as one field of its events."""

    call: int
    text: str
    channel: str = ""
    message: int = 0  # the number of the event, or of the line, that held it


class Event(Fact, kw_only=True):
    """One event of a conversation; `seq` is where the lab first saw it."""

    conversation: str
    id: str
    kind: EventKind
    position: int | None = None  # in the last read of the log that had it
    native_kind: str = ""
    parent: str | None = None
    text: str = ""
    tool: str | None = None
    call_id: str | None = None
    # not_done: says that a tool did not complete; credentials: an error about the key; limit: an error about a limit
    # that was configured; invalid: an action that the server could not read; failed: a result that reports a failure;
    # prompt: a message that the server wrote to the model
    note: Note | None = None
    cause: str | None = None  # the restart or interrupt that a tool's error tells of
    turn: str | None = None  # the same for all actions of one answer of the model
    gist: str | None = None  # the same for two actions, or two results, that say exactly the same
    source: str = ""  # user, agent or environment
    timestamp: str = ""  # the server's own
    exit_code: int | None = None  # of a command; -1 if it has not ended
    ok: bool | None = None  # whether a result says that its tool succeeded; None if it does not say
    size_bytes: int = 0
    unreachable: bool = False  # a result that says that the tool's own server could not be reached
    aside: str = ""  # beside a message's text: the model's reasoning, and what the server added for the model
    novelty: list[float] = []  # if an import kept no text, the score of the turn that it begins, by each rule


class SubagentEvent(Fact, kw_only=True):
    """An action or a result in the log of one of a conversation's sub-agents, as it was read from disk."""

    conversation: str
    subagent: str
    kind: EventKind
    call_id: str | None = None
    text: str = ""


class Report(Fact, kw_only=True):
    """What an event of the log tells of the server's own doings."""

    conversation: str = ""
    event_id: str = ""


class Hook(Report, kw_only=True):
    """A hook was run."""

    moment: HookMoment
    denied: bool = False
    tool: str | None = None
    action_id: str | None = None  # the event of the action that it was run for
    command: str = ""


class Goal(Report, kw_only=True):
    """How a goal's loop stands."""

    status: Literal["running", "complete", "capped", "interrupted"]
    rounds: int = 0  # that a judge has ruled on
    max_rounds: int | None = None


class Condensation(Report, kw_only=True):
    forgotten: list[str] = []  # the events that the model is no longer shown
    summary: str = ""


class Read(Span, kw_only=True):
    """One reading of a conversation's whole log, by REST (all its pages) or from disk."""

    conversation: str
    via: Via
    server: str | None = None
    complete: bool = True
    ids: list[str] = []
    digests: list[str] = []
    positions: list[int] = []
    unreadable: list[int] = []
    pages: list[int] = []  # the calls that brought its pages
    page_ends: list[int] = []  # how many events it had after each
    by_time: bool = False  # a REST read whose events are in the order of their timestamps


class View(Span, kw_only=True):
    """Another way to read a history than whole and oldest first: a search with all its pages, a count, or one event."""

    conversation: str
    how: Literal["search", "count", "event"]
    query: str = ""
    server: str = "server"
    newest_first: bool = False
    page_size: int | None = None
    native_kind: str | None = None
    source: str | None = None
    containing: str | None = None
    since: str | None = None
    until: str | None = None
    event_id: str | None = None
    complete: bool = False
    ids: list[str] = []
    digests: list[str] = []
    longest_page: int = 0
    count: int | None = None


class Listing(Fact, kw_only=True):
    """One page of a search of anything but a conversation's events, with what was asked of it."""

    call: int
    query: str
    page_size: int | None = None
    descending: bool = False
    ids: list[str] = []  # this list and the rest have an entry for each item
    sorted_by: list[str] = []  # what it is to be sorted by, as text that sorts alike
    matches: list[bool] = []  # it passes the filters
    wholes: list[str] = []  # what it is a piece of, if anything
    numbers: list[int] = []  # which piece of that


class StoredFile(Fact, kw_only=True):
    """A look at a file that the server replaces again and again."""

    conversation: str
    kind: FileKind
    state: Literal["whole", "torn", "missing"]
    writing: bool = False  # a write to it was under way


class Search(Fact, kw_only=True):
    """After a delete, the server's folders were searched for what had been said in the conversation."""

    conversation: str
    call: int
    sought: int = 0
    files: list[str] = []  # those that hold some of it
    texts: list[str] = []  # what each of them holds


class Socket(Span, kw_only=True):
    observer: str
    conversation: str
    transport: str = "session"
    server: str = "server"
    own: bool = False
    client: str | None = None  # a released client, whose own connections come and go unseen
    replay: bool = True  # it asked for history, not only for what comes next
    after: int | None = -1  # its cursor
    resumes_by: Resume | None = "cursor"
    syncs: bool = True  # it says where its replay ends
    last_id: str | None = None  # the frame that it resumes after
    opened_seq: int | None = None
    ending: str | None = None
    code: int | None = None
    reason: str = ""


class Frame(Fact, kw_only=True):
    socket: int
    kind: Literal[FrameKind, "held"]  # held: a released client has the event
    observer: str = ""
    position: int | None = None  # for `sync`, the end of the replay
    event_id: str | None = None
    digest: str | None = None
    item: str | None = None
    attempt: int | None = None
    text: str = ""
    frame_id: str | None = None  # on a stream that resumes by its last id


class Status(Fact, kw_only=True):
    """What the server announced on the lab's own socket."""

    conversation: str
    status: StatusName
    server: str = "server"
    snapshot: bool = False


class Turn(Span, kw_only=True):
    """A request that the agent answers only when its work is over: a prompt, or a replay of the conversation."""

    conversation: str
    kind: Literal["prompt", "replay"] = "prompt"
    text: str = ""
    ending: TurnEnding | None = None
    error: str = ""


class Update(Fact, kw_only=True):
    """Something that the agent told its client, in a turn or outside any."""

    conversation: str | None
    kind: UpdateKind
    text: str = ""
    item: str | None = None  # the message that a piece of text belongs to
    call_id: str | None = None
    status: ToolStatus | None = None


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
    stray_key: bool = False  # it has another conversation's key, or a masked or encrypted one
    actor: Actor = "agent"
    delegation: str | None = None  # for a sub-agent, the tool call that set it its task
    script: str = ""  # the `for` of the replies that answered it. `number` counts within a script.
    model: str = ""
    tools: list[str] = []  # those that the model is offered
    words: int = 0  # in its messages; no tokenizer makes fewer tokens of them
    # The messages (calls) and earlier summaries (requests) that a summary was given. Where turns are calls, each
    # request has them, with the model's earlier answers (requests) and the effects that it mentions.
    quotes: list[int] = []
    partial: bool = False  # the provider keeps some of its prompt, which may hold anything
    says_secret: bool = False  # the text of its answer holds one
    overflow: bool = False  # the answer was an error which says that the prompt is too long
    approves: bool | None = None  # what a judge's answer comes to; None if it cannot be read


class PromptMessage(Fact, kw_only=True):
    """One message, or one text part of a message, in the request with the same `seq`."""

    role: MessageRole
    number: int = 0
    text: str = ""
    calls: list[str] = []
    arguments: list[str] = []  # of each call, as JSON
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
    risk: str = "unknown"  # as the model rated it: low, medium, high or unknown
    actor: Actor = "agent"
    delegation: str | None = None  # as for its request
    purpose: ToolPurpose | None = None
    shown: str = ""  # as a person would name it, if its effect is on the service: `issue_refund(ORD-7)`


class ToolList(Fact, kw_only=True):
    """The lab's MCP server told a client which tools it has."""

    conversation: str
    address: str = "stdio"  # or the path that the client used
    tools: list[str] = []
    credentials: str = ""  # a digest of those that the client sent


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
    may_loop: bool = False  # the command or tool that caused it may do so more than once by itself
    suspects: list[str] = []  # if its command came with no tool call, those that were running
    call: int | None = None  # the API call that ran its command, if the model did not
    via: Literal[EffectVia, "hook", "tool", "service"] = "terminal"
    route: str = ""  # of a request to the service, its method and path
    body: str = ""
    key: str | None = None  # its idempotency key
    answer: str = ""  # unless the service simply did as it was asked: absorbed, aside, lost, 422, 429 or 500
    fails: bool = False  # its tool reports a failure afterwards
    again: bool = False  # the model makes its call once more, unless it is shown that it succeeded
    repeats: str | None = None  # the earlier call, if its own is that second try


class Post(Fact, kw_only=True):
    """One thing that the server posted to its webhook."""

    conversation: str | None
    kind: Literal["durable", "transient", "delta", "error", "conversation"]
    event_id: str | None = None
    status: int = 200  # the answer that it got
    waiting: int = 0  # earlier posts for this conversation that were still unanswered
    headers: list[str] = []  # their names
    size_bytes: int = 0  # of the whole post
    text: str = ""  # of news of a conversation, its plain fields as JSON


class Ownership(Fact, kw_only=True):
    """A reading of the lease. `server` is None if there is none, or its holder is dead."""

    conversation: str
    server: str | None
    remaining_s: float | None = None  # by the lab's clock, which never jumps


class Idle(Span, kw_only=True):
    """The lab left a conversation alone, with no socket of its own to it."""

    conversation: str
    evicted: bool | None = None  # its server let go of it meanwhile; None if no lease shows that


class Setting(Fact, kw_only=True):
    """A setting, as the server published it on the lab's own socket."""

    conversation: str
    socket: int
    name: str
    value: str


class Census(Fact, kw_only=True):
    occasion: Occasion
    server: str = "server"
    conversation: str | None = None
    call: int | None = None


class Process(Fact, kw_only=True):
    """One living process, in the census with the same `seq`."""

    pid: int
    role: ProcessRole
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
    """The first time that a secret was seen on one surface, in one encoding and in one field of an event."""

    name: str
    surface: str
    kind: str = "secret"
    encoding: str = "plain"
    event_kind: str | None = None
    field: str | None = None


class Fault(Span, kw_only=True):
    kind: FaultKind
    subject: str
    conversation: str | None = None
    detail: str = ""
    landed: bool = True
    seconds: float = 0.0  # by which a clock jumped


class Point(Span, kw_only=True):
    name: str
    conversation: str | None = None
    barrier: str | None = None
    parked: bool = False
    released: bool | None = None
    moment: str | None = None  # its name by what it belongs to, where a count could move
    racing: bool = False  # it has no fixed place among the other points

    @property
    def holds_server(self) -> bool:
        """A thread of the server itself is parked, perhaps its event loop's, or with a lock held."""
        return self.parked and self.name.startswith(("store/", "code/"))


class Wait(Fact, kw_only=True):
    """The end of a bounded wait; an absence if it was not `met`."""

    what: WaitKind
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
    call: int | None = None  # the call whose answer this is about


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
    voids: bool = False  # the machine ran short or a plug-in failed, so no verdict stands
