"""What an adapter may know better than the lab's defaults. It inherits one of these, and overrides some of it."""

import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from lab.agents.seen import SeenEvent
from lab.agents.target import Target
from lab.history.configuration import Configuration
from lab.history.facts import Listing
from lab.history.kinds import CallPurpose, Op, SideActor, ToolPurpose
from lab.schedule.model import Conversation, Schedule
from peers.provider.script import Prompt

T = TypeVar("T")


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
    also_busy: tuple[int, ...] = ()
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


class Actors:
    """On whose behalf the model is asked, and what a tool call means to the agent itself."""

    def side_actor(self, prompt: Prompt) -> SideActor | None:
        """Return who asks, for a prompt that the server wrote for itself. A sub-agent is known by its task."""
        return None

    def default_answer(self, actor: SideActor) -> str:
        return "Done."

    def approves(self, answer: str) -> bool | None:
        """Return what the server should make of a judge's answer."""
        return None

    def intent(self, tool: str, arguments: str) -> Intent:
        return Intent()

    def risk_in(self, arguments: str) -> str:
        return "unknown"

    def caller_id(self, headers: Mapping[str, str]) -> str | None:
        """Return the id of the conversation that a provider request says that it is for."""
        return None

    def subagent_log(self, name: str) -> str | None:
        """Return the sub-agent whose event a file in a conversation's folder holds, if it is one's."""
        return None


class Settings:
    """What a conversation's keys and its `with` bind the agent to, such as a step limit or hooks."""

    def effective(self, spec: Conversation) -> Conversation:
        """Return the conversation with its keys changed where its `with` overrides them."""
        return spec

    def configuration(self, target: Target, spec: Conversation) -> Configuration:
        return Configuration(max_steps=spec.max_steps)

    def patience(self, spec: Conversation) -> Patience:
        return Patience()

    def keeps_secrets(self, environments: Iterable[Mapping[str, str]]) -> bool:
        """Return whether each of these servers can read the secrets that another has stored."""
        return True


class RawTraffic:
    """What can be read from requests, errors and JSON that no operation or stream explains."""

    mask: str | None = None  # what it writes in the place of a secret
    ciphertext: str | None = None  # a pattern for a secret that it has encrypted

    def classify(self, method: str, path: str, body: str | None, /) -> Classified | None:
        """Return the operation that a request is, so that a schedule's raw `request` is judged like its verb."""
        return None

    def classify_socket(self, path: str) -> tuple[str, bool, int | None]:
        """Return a socket's transport, whether it replays, and its cursor, for a journal that has only its path."""
        raise LookupError(path)

    def read_error(self, body: str) -> tuple[str, str | None]:
        """Return an error's words, and what it blames."""
        return body, None

    def read_listing(self, route: str, body: str) -> Listing | None:
        """Return the page that answers a search, given as `GET /path?query`. The caller says where and when."""
        return None

    def event_in(self, value: object, /) -> SeenEvent | None:
        """Return the event that some JSON is, wherever it was found."""
        return None

    def delta_texts(self, text: str) -> dict[str, str] | None:
        """Return what a delta frame adds to each of the streams that a client joins, if there are several."""
        return None

    def timed_out(self, answer: str) -> bool:
        """Return whether the command of a `bash` call was stopped for taking too long."""
        return False


class Project:
    """What the commands use when they are not told otherwise, and what they need of the machine."""

    title: str = ""  # the agent's name as people write it
    suite: Sequence[str] = ()  # what `run` plays if nothing is named; by default, all that is shipped
    core_files: Sequence[str] = ("*",)  # patterns: what `mutate` changes if no file is named
    main_packages: Collection[str] = ()  # those whose versions a brief names
    allow: Sequence[str] = ()  # as the options of these names, and beside them
    writable: Sequence[str] = ()

    def rows(self) -> Mapping[str, str]:
        """Return the targets that `compare` plays, each with its setting in words. With none, it is the default one."""
        return {}

    def needed_programs(self, schedule: Schedule) -> set[str]:
        return set()

    def requirements(self, python: str | None) -> list[Requirement]:
        return [Requirement("curl", shutil.which("curl"), "effects", "install your system's curl package")]

    def installed_releases(self) -> list[str]:
        return []


def details(agent: object, kind: type[T]) -> T:
    """Return the agent if it inherits one of the classes above, or else that class's defaults."""
    return agent if isinstance(agent, kind) else kind()
