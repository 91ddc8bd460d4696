"""What `import faultlab` gives. Every name here is public for good, so add one only with care."""

from lab.agents.optional import (
    EventFile,
    Lease,
    Leases,
    LeaseTerms,
    PythonCode,
    Releases,
    Storage,
    WarmStart,
    WarmStarts,
)
from lab.agents.protocol import (
    Adapter,
    Ask,
    Client,
    Command,
    Handle,
    HttpAnswer,
    HttpRequest,
    Launcher,
    Reader,
    Site,
    Stream,
    Subscription,
    Wire,
)
from lab.agents.seen import RawFrame, SeenAnswer, SeenEvent, SeenFrame
from lab.agents.target import Installing, Target
from lab.api.histories import linearize
from lab.api.schedules import Schedule, assert_passes, load, run
from lab.errors import Blocked, InputError
from lab.history import facts
from lab.history.capabilities import Capabilities, StreamKind
from lab.history.history import History
from lab.history.kinds import EventKind, Op, StatusName
from lab.history.operations import Operation
from lab.history.story import Story
from lab.oracles.judgement import Judgement, Violation
from lab.oracles.linearizability.model import ILLEGAL, Model
from lab.runner.linearizing import Linearized
from lab.verdicts.results import ContractResult, RunResult, ViolationResult

__all__ = [
    "ILLEGAL",
    "Adapter",
    "Ask",
    "Blocked",
    "Capabilities",
    "Client",
    "Command",
    "ContractResult",
    "EventFile",
    "EventKind",
    "Handle",
    "History",
    "HttpAnswer",
    "HttpRequest",
    "InputError",
    "Installing",
    "Judgement",
    "Launcher",
    "Lease",
    "LeaseTerms",
    "Leases",
    "Linearized",
    "Model",
    "Op",
    "Operation",
    "PythonCode",
    "RawFrame",
    "Reader",
    "Releases",
    "RunResult",
    "Schedule",
    "SeenAnswer",
    "SeenEvent",
    "SeenFrame",
    "Site",
    "StatusName",
    "Storage",
    "Story",
    "Stream",
    "StreamKind",
    "Subscription",
    "Target",
    "Violation",
    "ViolationResult",
    "WarmStart",
    "WarmStarts",
    "Wire",
    "assert_passes",
    "facts",
    "linearize",
    "load",
    "run",
]
