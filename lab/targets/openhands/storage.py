"""Where the server keeps a conversation."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lab.history.facts import STATUSES
from lab.targets.openhands.wire import WireEvent, field, load, read_event

LEASE_FILE = "owner_lease.json"
_FILES = {"lease": LEASE_FILE, "meta": "meta.json", "base_state": "base_state.json"}
EVENTS_FOLDER, SETTINGS_FILES = "events", ("base_state.json", "meta.json")
_MOST_DIGITS = 18  # what a 64-bit column holds
_EVENT_FILE = re.compile(r"events/event-([0-9]+)-([^/.]+)\.json")


@dataclass(frozen=True, order=True)
class EventFile:
    position: int
    id: str
    name: str  # relative to the conversation's folder


@dataclass(frozen=True)
class Lease:
    owner: str
    pid: int | None
    expires_at: float


def conversation_folder(storage: Path, conversation_id: str) -> Path:
    return storage / conversation_id.replace("-", "")


def event_files(names: Iterable[str]) -> list[EventFile]:
    matches = filter(None, map(_EVENT_FILE.fullmatch, names))
    return sorted(EventFile(int(match[1].lstrip("0")[:_MOST_DIGITS] or 0), match[2], match[0]) for match in matches)


def event_name(position: int) -> str:
    return f"events/event-{position:05}-*.json"


def list_events(folder: Path) -> list[EventFile]:
    try:
        return event_files(f"events/{name}" for name in os.listdir(folder / "events"))
    except OSError:
        return []


def load_event(folder: Path, file: EventFile) -> WireEvent | None:
    return read_event(load(_text(folder / file.name)))


def find_file(folder: Path, which: str) -> tuple[Path, str] | None:
    """A file by a schedule's name for it, and what it holds: an event's id, or its own kind."""
    if which.endswith("-event"):
        files = list_events(folder)
        file = files[0 if which == "first-event" else -1] if files else None
        return (folder / file.name, file.id) if file else None
    kind = which.replace("-", "_")
    return (folder / _FILES[kind], kind) if (folder / _FILES[kind]).exists() else None


def commit_kinds(name: str, content: str) -> tuple[str, ...]:
    """Every KIND by which a point may name the commit of a conversation's file."""
    if event_files([name]):
        event = read_event(load(content))
        return event.point_kinds() if event else ("event",)
    if name.endswith(".marker"):
        return ("marker",)
    return tuple(kind for kind, file in _FILES.items() if file == name)


def replaced_file(name: str) -> str | None:
    """The kind of a file that the server replaces again and again."""
    return next((kind for kind, file in _FILES.items() if file == name), None)


def is_background(name: str, content: str) -> bool:
    event = read_event(load(content)) if event_files([name]) else None
    return bool(event and event.in_background)


def saved_status(settings: Iterable[object]) -> str | None:
    """From what the SETTINGS_FILES hold."""
    return next((status for each in settings if (status := field(each, "execution_status", str)) in STATUSES), None)


def read_lease(text: str) -> Lease | None:
    raw = load(text)
    owner = field(raw, "owner_instance_id", str)
    return Lease(owner, field(raw, "owner_pid", int), field(raw, "expires_at", float) or 0.0) if owner else None


def load_lease(folder: Path) -> Lease | None:
    return read_lease(_text(folder / LEASE_FILE))


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
