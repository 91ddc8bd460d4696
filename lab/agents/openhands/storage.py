"""Where the server keeps a conversation."""

import re
from collections.abc import Iterable
from pathlib import Path

from faultlab import EventFile, Lease, field_of, kinds, load_json

LEASE_FILE = "owner_lease.json"
_FILES: dict[str, kinds.FileKind] = {LEASE_FILE: "lease", "meta.json": "meta", "base_state.json": "base_state"}
EVENTS_FOLDER, SETTINGS_FILES = "events", ("base_state.json", "meta.json")
_MOST_DIGITS = 18  # what a 64-bit column holds
_EVENT_FILE = re.compile(r"events/event-([0-9]+)-([^/.]+)\.json")


def event_files(names: Iterable[str]) -> list[EventFile]:
    matches = filter(None, map(_EVENT_FILE.fullmatch, names))
    return sorted(EventFile(int(match[1].lstrip("0")[:_MOST_DIGITS] or 0), match[2], match[0]) for match in matches)


def subagent_log(name: str) -> str | None:
    match = re.fullmatch(rf"subagents/(.+)/{_EVENT_FILE.pattern}", name)
    return match[1] if match else None


def event_name(position: int) -> str:
    return f"events/event-{position:05}-*.json"


def file_kind(name: str) -> kinds.FileKind | None:
    return "marker" if name.endswith(".marker") else _FILES.get(name)


def saved_status(settings: Iterable[object]) -> str | None:
    """Return the status from what the SETTINGS_FILES hold."""
    statuses = (field_of(each, "execution_status", str) for each in settings)
    return next((status for status in statuses if status in kinds.STATUSES), None)


def read_lease(folder: Path) -> Lease | None:
    try:
        raw = load_json((folder / LEASE_FILE).read_text(errors="replace"))
    except OSError:
        return None
    owner = field_of(raw, "owner_instance_id", str)
    return Lease(owner, field_of(raw, "owner_pid", int), field_of(raw, "expires_at", float) or 0.0) if owner else None
