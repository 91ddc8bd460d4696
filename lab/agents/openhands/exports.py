"""What the OpenHands app and its evaluation harness write, and the format that came before the Agent Server."""

import re
from dataclasses import dataclass
from typing import Any

from faultlab import field_of

V0 = "is in OpenHands' old V0 format (actions and observations with no `kind`), which is not read"
_APP_EVENT_FILE = re.compile(r"event_([0-9]+)_([^/.]+)\.json")


@dataclass(frozen=True)
class Evaluated:
    """One line of an evaluation's output."""

    name: str
    events: list[Any]
    settings: object
    error: str | None


def stored_name(name: str) -> str | None:
    """Return the name that the server would give an event file of the app's export."""
    match = _APP_EVENT_FILE.fullmatch(name)
    return f"event-{match[1]}-{match[2]}.json" if match else None


def app_event_name(position: int) -> str:
    return f"event_{position:06}_*.json"


def evaluated(document: object) -> Evaluated | None:
    if not (isinstance(document, dict) and "instance_id" in document and {"history", "test_result"} & document.keys()):
        return None
    attempt = field_of(document, "attempt", int) or 1
    return Evaluated(
        name=f"{document['instance_id']}" + (f"-attempt-{attempt}" if attempt > 1 else ""),
        events=field_of(document, "history", list) or [],
        settings=document.get("metadata"),
        error=field_of(document, "error", str),
    )


def is_v0(item: object) -> bool:
    """Return whether this is V0: an event, a pair of them from an evaluation, or the trajectory route's answer."""
    first = (item if isinstance(item, list) else field_of(item, "trajectory", list) or [item])[:1]
    return any(
        isinstance(each, dict) and "kind" not in each and isinstance(each.get("action", each.get("observation")), str)
        for each in first
    )
