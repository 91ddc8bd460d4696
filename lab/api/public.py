"""The one list of what `import faultlab` gives. Every name here is public for good, so add one only with care."""

# ruff: noqa: F401
from lab.agents.decoder import Decoder, Raw, Seen, SeenEnding, SeenFailure, SeenLine, SeenStatus
from lab.agents.kits.python_server import PythonServer
from lab.agents.kits.releases import NpmAgent, PortableAgent
from lab.agents.kits.status_stream import Adapter, Client
from lab.agents.kits.streamed_runs import StreamedRuns
from lab.agents.optional import incidents, openapi
from lab.agents.optional.controls import Controls, Tamper
from lab.agents.optional.details import Actors, Classified, Intent, Patience, Project, RawTraffic, Requirement, Settings
from lab.agents.optional.packaging import Built, Candidates, PythonCode, Releases, WarmStart, WarmStarts
from lab.agents.optional.storage import Databases, EventFile, Lease, Leases, LeaseTerms, Storage
from lab.agents.optional.surface import (
    SDK_ALONE,
    ApiBaseline,
    ClientProgram,
    FileEditor,
    Generators,
    Install,
    ReleasedClients,
    Surface,
    Views,
    Webhooks,
)
from lab.agents.protocol import Agent, Call, Command, Effect, Launcher, Reader, Shell
from lab.agents.runs import RunTracker
from lab.agents.seen import RawFrame, SeenAnswer, SeenEvent, SeenFrame, SeenKind, short_digest
from lab.agents.session import (
    IO,
    Ask,
    Declined,
    Handle,
    HttpAnswer,
    HttpRequest,
    Result,
    Session,
    Stream,
    Subscription,
    Wire,
)
from lab.agents.target import Installing, Site, Target
from lab.api import hosting, judging, language
from lab.api.histories import linearize
from lab.api.schedules import Schedule, assert_passes, load, run
from lab.errors import Blocked, InputError
from lab.history import facts, kinds
from lab.history.capabilities import Capabilities, StreamKind
from lab.history.configuration import Configuration
from lab.history.history import History
from lab.history.json_fields import field_of, load_json
from lab.history.kinds import EventKind, Op, StatusName
from lab.history.operations import Operation
from lab.history.story import Story
from lab.history.text import encode_json, read_text
from lab.oracles.judgement import Judgement, Violation
from lab.oracles.linearizability.model import ILLEGAL, Model
from lab.runner.linearizing import Linearized
from lab.verdicts.results import ContractResult, RunResult, ViolationResult
from peers.clients.pipe import message_in
from peers.provider.script import Prompt
from witnesses.service import Service
