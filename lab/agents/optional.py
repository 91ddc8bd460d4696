"""What an adapter may also do. Each unlocks some steps, contracts or commands, and the lab finds it by its methods."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from lab.agents.seen import SeenEvent
from lab.agents.target import Installing, Target
from lab.history.kinds import FileKind


@dataclass(frozen=True, order=True)
class EventFile:
    position: int
    id: str
    name: str  # relative to the conversation's folder


@runtime_checkable
class Storage(Protocol):
    """A folder for each conversation, with a file for each event. It gives `disk` steps and reads from disk; and
    `store/` points, if the server starts as `python -m MODULE`."""

    def folder_name(self, conversation_id: str) -> str:
        """Within the site's storage."""

    def event_files(self, names: Iterable[str]) -> list[EventFile]:
        """Those of a folder's files that hold an event, in the order of the log."""

    def read_stored(self, text: str) -> SeenEvent | None:
        """None if the file is torn."""

    def file_kind(self, name: str) -> FileKind | None:
        """Of a file that holds no event."""


@dataclass(frozen=True)
class Lease:
    owner: str
    pid: int | None
    expires_at: float  # in seconds since the epoch


@dataclass(frozen=True)
class LeaseTerms:
    seconds: float  # 0 if leases are switched off
    renewed: bool


@runtime_checkable
class Leases(Protocol):
    """Servers that share a storage, and own a conversation by a lease in its folder. It gives takeovers."""

    def read_lease(self, folder: Path) -> Lease | None: ...

    def lease_terms(self, env: Mapping[str, str]) -> LeaseTerms:
        """Of a server with these variables in its schedule."""

    def lease_environment(self, seconds: float) -> dict[str, str]:
        """The variables that make a lease last this long."""


@runtime_checkable
class Releases(Protocol):
    """Numbered releases. It gives `--baseline`, `bisect` and `track-record`."""

    def release_named(self, word: str) -> str | None:
        """None if the word is no release's number."""

    def releases_between(self, low: str, high: str, how: Installing) -> list[str]:
        """Oldest first, without those two."""


@dataclass(frozen=True)
class WarmStart:
    """`script` imports the server, and defines `configure()`, which may also build what needs no `schedule_env`."""

    python: str
    script: Path
    env: Mapping[str, str]


@runtime_checkable
class WarmStarts(Protocol):
    """A Python server that is imported once, and forked for each run."""

    def warm_start(self, target: Target, env: Mapping[str, str]) -> WarmStart | None:
        """`env` is as a site's. None if this target cannot be forked."""

    def forks_faithfully(self, schedule_env: Mapping[str, str]) -> bool:
        """False if a variable might be read on import, which a forked server has already done without it."""


@runtime_checkable
class PythonCode(Protocol):
    """A server that runs on its target's `python`, 3.12 or newer, and is imported from its target's `code`. It gives
    `code/` points, `--coverage` and `mutate`."""

    @property
    def own_modules(self) -> Sequence[str]:
        """The packages and modules that are the agent itself, and not its dependencies."""
