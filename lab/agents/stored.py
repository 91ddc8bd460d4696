"""A conversation's folder, read with an adapter's `Storage`."""

import os
from pathlib import Path

from lab.agents.optional import EventFile, Storage
from lab.agents.seen import SeenEvent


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
    """The kind of a file that the server replaces again and again."""
    kind = storage.file_kind(name)
    return None if kind == "marker" else kind


def find_file(storage: Storage, folder: Path, which: str) -> tuple[Path, str] | None:
    """A file by a schedule's name for it, and what it holds: an event's id, or its own kind."""
    if which.endswith("-event"):
        if not (files := list_events(storage, folder)):
            return None
        file = files[0 if which == "first-event" else -1]
        return folder / file.name, file.id
    kind = which.replace("-", "_")
    return next(((folder / name, kind) for name in _names(folder) if storage.file_kind(name) == kind), None)
