"""Where a server keeps its conversations: folders, leases and databases."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from lab.agents.seen import SeenEvent
from lab.agents.target import Target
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
        """Return the name of a conversation's folder within the site's storage."""

    def event_files(self, names: Iterable[str]) -> list[EventFile]:
        """Return those of a folder's files that hold an event, in the order of the log."""

    def read_stored(self, text: str) -> SeenEvent | None:
        """Return the event in a file's text, or None if the file is torn."""

    def file_kind(self, name: str) -> FileKind | None:
        """Return the kind of a file that holds no event."""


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
        """Return the lease terms of a server with these variables in its schedule."""

    def lease_environment(self, seconds: float) -> dict[str, str]:
        """Return the variables that make a lease last this long."""


@runtime_checkable
class Databases(Protocol):
    """Servers that share databases, which the lab starts for each run. The link `database` leads to the first."""

    def databases(self, target: Target, schedule_env: Mapping[str, str]) -> Collection[str]: ...


def _names(folder: Path) -> list[str]:
    return [f"{parent}/{name}".removeprefix(f"{folder}/") for parent, _, names in os.walk(folder) for name in names]


def list_events(storage: Storage, folder: Path) -> list[EventFile]:
    return storage.event_files(_names(folder))


def load_event(storage: Storage, folder: Path, file: EventFile) -> SeenEvent | None:
    try:
        return storage.read_stored((folder / file.name).read_text(errors="replace"))
    except OSError:
        return None


def replaced_file(storage: Storage, name: str) -> str | None:
    """Return the kind of a file that the server replaces again and again."""
    kind = storage.file_kind(name)
    return None if kind == "marker" else kind


def find_file(storage: Storage, folder: Path, which: str) -> tuple[Path, str] | None:
    """Return a file by a schedule's name for it, and what it holds: an event's id, or its own kind."""
    if which.endswith("-event"):
        if not (files := list_events(storage, folder)):
            return None
        file = files[0 if which == "first-event" else -1]
        return folder / file.name, file.id
    kind = which.replace("-", "_")
    return next(((folder / name, kind) for name in _names(folder) if storage.file_kind(name) == kind), None)
