"""What only one adapter does so far. These are private, and each becomes public when a second adapter needs it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from msgspec import Struct

from lab.agents.incidents import Found
from lab.agents.protocol import HttpRequest
from lab.agents.runs import RunTracker
from lab.agents.seen import SeenEvent
from lab.agents.target import Installing, Target
from lab.history import facts
from lab.history.configuration import Configuration
from lab.history.kinds import CallPurpose, Op, SideActor, ToolPurpose
from lab.schedule.model import Conversation, Schedule
from peers.provider.script import Prompt

SDK_ALONE = "sdk-alone"

Install = Callable[[str], Target]


class ClientProgram(Struct, frozen=True, kw_only=True):
    """A released client. `argv` is given the server's URL and the conversation's id."""

    label: str
    argv: tuple[str, ...] = ()
    installed_in: Target = Target(label="")
    folder: str = ""  # of its packages, if it is installed in no target
    missing: str = ""  # why it cannot be had


class ApiBaseline(Struct, frozen=True):
    text: str = ""
    missing: str = ""  # why it cannot be had


@runtime_checkable
class ReleasedClients(Protocol):
    def released_client(self, word: str, target: Target, how: Installing, install: Install) -> ClientProgram:
        """`word` is as `Connect.client` has it, or SDK_ALONE."""

    def client_version(self, transport: str, baseline: str) -> str:
        """The one that a step gets if it names none."""

    def client_environment(self, installed_in: Target, env: Mapping[str, str]) -> dict[str, str]: ...

    def unknown_event(self, event_id: str) -> object:
        """What a later server might publish."""


@runtime_checkable
class Surface(Protocol):
    """Its Python source and its OpenAPI document."""

    namespace: str
    server_package: str
    openapi_path: str
    key_variable: str

    def filled_in(self, path: str, conversation_id: str) -> str:
        """A route's path, with a value for each parameter."""

    def api_baseline(self, release: str, install: Install) -> ApiBaseline: ...


@runtime_checkable
class Views(Protocol):
    """Other ways to read a history than whole and oldest first."""

    def every_view(self, conversation_id: str, events: Sequence[SeenEvent]) -> Iterator[HttpRequest]: ...

    def next_page(self, first: HttpRequest, body: str) -> HttpRequest | None: ...

    def read_view(self, path: str, conversation: str | None, server: str) -> facts.View | None: ...

    def add_to_view(self, view: facts.View, body: str, *, whole: bool) -> None: ...


@runtime_checkable
class Webhooks(Protocol):
    def webhook_environment(self, url: str) -> dict[str, str]: ...

    def webhook_queue(self, env: Mapping[str, str]) -> int: ...

    def read_webhook(self, path: str, body: str) -> tuple[str, Sequence[SeenEvent] | None]:
        """The name of the conversation's folder, and the events posted; None for news of the conversation itself."""


Tamper = Callable[[str], list[str] | None]
"""Given one connection's frames in turn. It returns what to forward in a frame's place, or None to leave it."""


@runtime_checkable
class Controls(Protocol):
    """Planted faults: patches of the server's code, and changes to frames on their way."""

    @property
    def patches(self) -> Collection[str]: ...

    @property
    def tampers(self) -> Collection[str]: ...

    def patched(self, target: Target, control: str, folder: Path) -> Target: ...

    def tamper(self, control: str, transport: str) -> Tamper: ...


@runtime_checkable
class MemoryPatches(Protocol):
    """Some of its patches need no copy of the code, so that a server with one can be forked."""

    @property
    def in_memory(self) -> Collection[str]: ...

    def planter(self, target: Target, control: str) -> list[str]:
        """Return a script and its arguments, to put after `python` in the server's command."""


@runtime_checkable
class Incidents(Protocol):
    def find_conversations(self, paths: Sequence[Path]) -> Iterator[Found]: ...


@dataclass(frozen=True)
class Built:
    server: Target
    sdk: ClientProgram
    wheels: list[str]


@runtime_checkable
class Candidates(Protocol):
    """A source that the gate can build."""

    namespace: str

    def projects_in(self, root: Path, label: str) -> tuple[Sequence[Path], Sequence[Path]]:
        """The folders that are built, and the others that belong to the source."""

    def build_candidate(
        self, label: str, projects: Sequence[Path], baseline: Target, scratch: Path, how: Installing, *, confined: bool
    ) -> Built:
        """With no projects, `label` is a release."""


@dataclass(frozen=True)
class Classified:
    """Which operation a request is."""

    op: Op
    text: str = ""
    setting: str | None = None  # the one setting that a `write` changes
    risks: list[str] | None = None  # those that a policy confirms, if it goes by risk
    secrets: Mapping[str, str] | None = None
    later_page: bool = False
    also_ok: tuple[int, ...] = ()
    purpose: CallPurpose | None = None


@dataclass(frozen=True)
class Intent:
    """What a tool call means to the agent itself."""

    purpose: ToolPurpose | None = None
    tasks: Sequence[str] = ()  # the messages that it sends to sub-agents


@dataclass(frozen=True)
class Patience:
    """How long the server was told to bear with its provider."""

    attempts: int = 0  # 0 is unknown
    timeout_s: float | None = None
    backoff_s: float = 0.0


@dataclass(frozen=True)
class Requirement:
    """A program that `doctor` looks for."""

    name: str
    found: str | None
    blocks: str
    fix: str
    required: bool = True


class Refinements:
    """The lab's defaults, for what an adapter may know better. Such an adapter inherits from this."""

    has_state_model = False  # `explore` and MODEL-001 walk this target's own states
    knows_actors = False  # it can tell its main agent's requests from the others
    scripts_side_requests = True  # a schedule with no `for` and no `with` plays its replies to whoever asks
    suite: Sequence[str] = ()  # what `run` plays if nothing is named; by default, all that is shipped
    mask: str | None = None  # what it writes in the place of a secret
    ciphertext: str | None = None  # a pattern for a secret that it has encrypted
    core_files: Sequence[str] = ("*",)  # patterns: what `mutate` changes if no file is named
    main_packages: Collection[str] = ()  # those whose versions a brief names

    def classify(self, method: str, path: str, body: str | None) -> Classified | None:
        """From the wire, so that a schedule's raw `request` is judged like the verb that it equals."""
        return None

    def classify_socket(self, path: str) -> tuple[str, bool, int | None]:
        """For a journal from before adapters: its transport, whether it asks for history, and its cursor."""
        raise LookupError(path)

    def read_error(self, body: str) -> tuple[str, str | None]:
        """Its words, and what it blames."""
        return body, None

    def event_in(self, value: object) -> SeenEvent | None:
        """The event that some JSON is, wherever it was found."""
        return None

    def delta_texts(self, text: str) -> dict[str, str] | None:
        """What a delta frame adds to each of the streams that a client joins, if there are several."""
        return None

    def risk_in(self, arguments: str) -> str:
        return "unknown"

    def side_actor(self, prompt: Prompt) -> SideActor | None:
        """Of a request that the server makes with a prompt of its own. A sub-agent is known by its task."""
        return None

    def default_answer(self, actor: SideActor) -> str:
        return "Done."

    def approves(self, answer: str) -> bool | None:
        """What the server should make of a judge's answer."""
        return None

    def intent(self, tool: str, arguments: str) -> Intent:
        return Intent()

    def shell_call(
        self, command: str, offered: Sequence[str], *, confirm: bool
    ) -> tuple[str, Mapping[str, Any]] | None:
        """In the place of `effect_call`, where that depends on the tools that the model is offered or on the policy."""
        return None

    def shell_among(self, offered: Sequence[str]) -> tuple[str, list[str]] | None:
        """The shell tool and its arguments, for an adapter that learns them from the model's requests."""
        return None

    def insert_call(self, spec: Conversation, path: Path, line: str) -> tuple[str, Mapping[str, Any]] | None:
        """The call with which the model adds a line to a file, if it has a tool for that."""
        return None

    def subagent_log(self, name: str) -> str | None:
        """Whose event a file in a conversation's folder holds, if that is a sub-agent's."""
        return None

    def effective(self, spec: Conversation) -> Conversation:
        """With its keys changed where its `with` overrides them."""
        return spec

    def configuration(self, target: Target, spec: Conversation) -> Configuration:
        return Configuration()

    def caller_id(self, headers: Mapping[str, str]) -> str | None:
        """The conversation that a provider request says that it is for."""
        return None

    def timed_out(self, answer: str) -> bool:
        """Whether the command of a `bash` call was stopped for taking too long."""
        return False

    def patience(self, spec: Conversation) -> Patience:
        return Patience()

    def keeps_secrets(self, environments: Iterable[Mapping[str, str]]) -> bool:
        """Whether each of these servers can read the secrets that another has stored."""
        return True

    def needed_programs(self, schedule: Schedule) -> set[str]:
        return set()

    def requirements(self, python: str | None) -> list[Requirement]:
        return []

    def installed_releases(self) -> list[str]:
        return []

    def run_tracker(self) -> RunTracker | None:
        return None


def refinements(adapter: object) -> Refinements:
    return adapter if isinstance(adapter, Refinements) else Refinements()
