"""The raw records of a journal: the lab's own, and those of its peers and witnesses.

These are stored. A field may be added with a default; none may be renamed or removed.
"""

from msgspec import Struct

from lab.history.capabilities import Declared
from lab.history.configuration import Configuration
from lab.plugins import DEFAULT_ADAPTER
from peers.clients import records as clients
from peers.mcp import records as mcp
from peers.provider import records as provider
from peers.proxy import records as proxy
from witnesses import records as witnesses

FORMAT = 3  # from 2 on, every line has a checksum; from 3 on, no record is an adapter's conclusion


class RunBegan(Struct, frozen=True, kw_only=True, tag="run_began"):
    """Always the first record. Oracles never see it."""

    format: int = FORMAT
    scenario: str
    target: str
    baseline: str  # the release whose known defects apply
    compared_with: str | None = None  # the release that was named for its OpenAPI document
    exercises: tuple[str, ...] = ()
    control: str | None = None
    stock: bool = False
    proxy: str = "exact"
    started_at: str = ""
    known_file: str | None = None  # the project's own list of known defects, if it was judged with one
    known: str | None = None  # the text of that list
    adapter: str = DEFAULT_ADAPTER  # its name. A journal never says where code is.
    declared: Declared | None = None  # None in a journal from before adapters
    own_contracts: tuple[str, ...] = ()  # the ids of the user's contracts that it was played under
    contained: bool = False  # the agent could reach only the lab's peers and what the user opened
    python: str | None = None  # for an agent file, the `--python` that it was given


class RunEnded(Struct, frozen=True, tag="run_ended"):
    """Always the last record of a run that the lab played to its end."""


class Obstructed(Struct, frozen=True, tag="obstructed"):
    """Something kept the run from testing what it was meant to."""

    reason: str
    voids: bool = False  # the lab or a plug-in failed, so nothing that the server did can be held against it


class RanShort(Struct, frozen=True, tag="ran_short"):
    """The machine ran out of space, inodes or descriptors, so nothing that the server did can be held against it."""

    reason: str


class StepBegan(Struct, frozen=True, tag="step_began"):
    lane: str  # steps, a point with a `when`, a background step's name, or ending
    line: int
    text: str


class ConversationDeclared(Struct, frozen=True, kw_only=True, tag="conversation_declared"):
    conversation: str
    id: str
    confirm: str
    terminal: str
    attempts: int  # 0 if the adapter does not know
    timeout_s: float | None  # for one attempt
    backoff_s: float  # the longest wait between attempts
    model_key: str
    secrets: dict[str, str]
    forked_from: str | None = None
    workspace: str = ""
    stuck_detection: bool = False
    configuration: Configuration = Configuration()


class ConversationImported(Struct, frozen=True, kw_only=True, tag="conversation_imported"):
    """The events that follow come from a file of the user's. Their times are their own timestamps."""

    conversation: str
    id: str
    source: str
    whole: bool  # no event is known to be missing
    saved_status: str | None = None  # the status in its saved state, if that came with it


class EventImported(Struct, frozen=True, tag="event_imported"):
    conversation: str
    position: int
    text: str  # its JSON, redacted
    novelty: tuple[float, ...] = ()  # if its text was not kept, the scores of the turn that it begins


class ServerChanged(Struct, frozen=True, tag="server_changed"):
    server: str
    state: str  # starting, ready or exited
    detail: str = ""
    target: str = ""
    pid: int | None = None
    pid1: bool = False
    leases: bool = True
    keeps_secrets: bool = True
    lease_s: float | None = None  # how long a lease lasts
    renews: bool = False  # its leases last long enough for it to renew them
    webhook_queue: int = 0  # how many events it may keep for its webhook; 0 if it has none
    recovers: bool | None = None


class Followed(Struct, frozen=True, tag="followed"):
    """The lab began to follow a conversation on a server."""

    server: str
    conversation: str
    id: str


class StatusTold(Struct, frozen=True, tag="status_told"):
    """A status that an adapter had worked out. Only journals before format 3 have it."""

    server: str
    conversation: str
    status: str
    snapshot: bool  # the first from this life of the server


class FaultInjected(Struct, frozen=True, tag="fault_injected"):
    """A fault that has landed by the time it is recorded, or cannot fail to."""

    fault: str
    subject: str
    detail: str = ""
    conversation: str | None = None
    seconds: float = 0.0  # by which a clock jumped


class FaultLifted(Struct, frozen=True, tag="fault_lifted"):
    fault: str
    subject: str


class PointReached(Struct, frozen=True, tag="point_reached", omit_defaults=True):
    point: str
    conversation: str | None = None
    barrier: str | None = None
    parked: bool = False
    moment: str | None = None  # its name by what it belongs to, where a count could move
    racing: bool = False  # it has no fixed place among the other points


class PointLeft(Struct, frozen=True, tag="point_left"):
    reached: int
    released: bool  # False: the peer went away while parked


class Waited(Struct, frozen=True, kw_only=True, tag="waited"):
    """The end of a bounded wait. One that was not `met` is the record of an absence."""

    what: str
    subject: str
    conversation: str | None
    met: bool
    began: int  # the last record before the wait
    seconds: float
    deadline_s: float
    lag_s: float  # the longest that the lab's own loop was late meanwhile
    server_cpu_s: float = 0.0
    reason: str = ""
    seen: str = ""
    ref: int | None = None  # the position in the log, or the call, that the wait was about


class LeaseRead(Struct, frozen=True, tag="lease_read"):
    conversation: str
    server: str | None
    remaining_s: float | None


class LeftAlone(Struct, frozen=True, tag="left_alone"):
    """The lab had no socket of its own to a conversation from the record `since` until now."""

    conversation: str
    since: int
    evicted: bool | None  # its server gave up its lease meanwhile; None if it had none


class Expected(Struct, frozen=True, tag="expected"):
    what: str
    conversation: str | None
    wanted: str
    seen: str
    call: int | None = None  # the call whose answer this is about


class RulesStated(Struct, frozen=True, tag="rules_stated"):
    """What a step requires of the target's structure. Each rule is a kind, a subject and what it allows."""

    rules: tuple[tuple[str, str, tuple[str, ...]], ...]


class ApiDescribed(Struct, frozen=True, tag="api_described"):
    role: str  # live, or baseline
    text: str  # an OpenAPI document


class ProgramEnded(Struct, frozen=True, kw_only=True, tag="program_ended"):
    """A program that held a conversation with the provider, and no server."""

    conversation: str
    message: str
    packages: tuple[str, ...]  # those of the target that were installed with it
    exit_code: int | None  # None if it had to be ended
    answer: str
    error: str


AnyRecord = (
    RunBegan
    | RunEnded
    | Obstructed
    | RanShort
    | StepBegan
    | ConversationDeclared
    | ConversationImported
    | EventImported
    | ServerChanged
    | Followed
    | StatusTold
    | FaultInjected
    | FaultLifted
    | PointReached
    | PointLeft
    | Waited
    | LeaseRead
    | LeftAlone
    | Expected
    | RulesStated
    | ApiDescribed
    | ProgramEnded
    | clients.Knocked
    | clients.LineSent
    | clients.LineHeard
    | clients.CallInvoked
    | clients.CallEnded
    | clients.RequestOpened
    | clients.RequestAnswered
    | clients.RequestClosed
    | clients.Polled
    | clients.SocketOpening
    | clients.SocketOpened
    | clients.FrameReceived
    | clients.EventsHeld
    | clients.SocketClosed
    | mcp.ToolsListed
    | provider.ProviderAsked
    | provider.ProviderSent
    | provider.ProviderFaulted
    | provider.ProviderQuirked
    | provider.ProviderEnded
    | proxy.LinkFaulted
    | proxy.LinkFaultLanded
    | proxy.LinkHealed
    | witnesses.EffectIssued
    | witnesses.EffectArrived
    | witnesses.EffectHappened
    | witnesses.EffectEnded
    | witnesses.StorageRead
    | witnesses.FileSeen
    | witnesses.StorageSearched
    | witnesses.WebhookPosted
    | witnesses.ProcessesSeen
    | witnesses.LogRead
    | witnesses.SourceRead
)


class Entry(Struct, frozen=True, gc=False):
    """One line of a journal."""

    seq: int  # from 1, with no gaps
    t: float  # seconds since the run began
    record: AnyRecord
