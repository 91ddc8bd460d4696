"""The server's events and frames, read into the lab's vocabulary. Nothing here trusts its input."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any, TypeVar

from lab.history.facts import FRAME_KINDS, RESULT_KINDS
from lab.history.text import encode_json

T = TypeVar("T")

_KINDS = {
    "SystemPromptEvent": "system",
    "ActionEvent": "action",
    "ObservationEvent": "observation",
    "AgentErrorEvent": "tool_error",
    "UserRejectObservation": "rejection",
    "PauseEvent": "pause",
    "InterruptEvent": "interrupt",
    "ConversationErrorEvent": "error",
    "StreamingDeltaEvent": "delta",
    "ServerErrorEvent": "socket_error",
}
_STATE_KINDS = {"execution_status": "status", "full_state": "snapshot"}
_NEVER_STORED = {"delta": "delta", "snapshot": "transient", "socket_error": "error"}
_NOT_DONE = re.compile("did not complete|before completion|cancelled|skipped")
_CAUSES = {"restart": "restart occurred", "interrupt": "interrupted before completion|cancelled by interrupt"}
_LIMITS = ("MaxIterationsReached", "MaxBudgetReached")
_BACKGROUND_KEYS = ("stats",)
_CREDENTIALS = re.compile("Authentication|api[_ ]key|credentials", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class WireEvent:
    id: str
    kind: str  # one of EVENT_KINDS, or of _NEVER_STORED
    native_kind: str
    timestamp: str
    parent: str | None
    text: str  # for a status or a snapshot, the status
    tool: str | None
    call_id: str | None
    note: str | None
    raw: dict[str, Any]

    @property
    def storable(self) -> bool:
        return self.kind not in _NEVER_STORED

    @property
    def in_background(self) -> bool:
        """Another thread stores it, whenever it gets the conversation's lock."""
        return self.native_kind == "LLMCompletionLogEvent" or (self.kind == "state" and self.text in _BACKGROUND_KEYS)

    @property
    def source(self) -> str:
        return field(self.raw, "source", str) or ""

    @property
    def exit_code(self) -> int | None:
        return field(self.raw.get("observation"), "exit_code", int)

    @property
    def size_bytes(self) -> int:
        return len(encode_json(self.raw))

    @property
    def cause(self) -> str | None:
        told = (name for name, words in _CAUSES.items() if re.search(words, self.text))
        return next(told, None) if self.kind == "tool_error" else None

    @property
    def turn(self) -> str | None:
        return field(self.raw, "llm_response_id", str) if self.kind == "action" else None

    @property
    def gist(self) -> str | None:
        """What the server's own detector of loops compares."""
        if self.kind == "agent_message" or self.note == "prompt":
            return hashlib.sha256(json.dumps(self.text).encode()).hexdigest()[:12]
        if self.kind not in ("action", *RESULT_KINDS):
            return None
        said = [self.raw.get(name) for name in ("thought", "action", "observation", "error", "tool_name")]
        return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()[:12]

    def digest(self, *, whole: bool) -> str:
        """Between releases only the gist can agree, since a newer one fills in its new fields."""
        gist = [self.native_kind, self.timestamp, self.parent, self.tool, self.call_id]
        if self.kind != "system":
            gist.append(self.text)
        # A state update's value may hold secrets, which are rightly written one way to disk and another to clients.
        content = _without_nulls(self.raw) if whole and self.kind != "state" else gist
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]

    def point_kinds(self) -> tuple[str, ...]:
        """Every KIND by which a point may name this event."""
        if not self.storable:
            return (_NEVER_STORED[self.kind], self.native_kind)
        group = ("message",) if self.kind.endswith("_message") else ("result",) if self.kind in RESULT_KINDS else ()
        return (self.kind, *group, "event", self.native_kind)


@dataclass(frozen=True, kw_only=True)
class WireFrame:
    kind: str  # one of FRAME_KINDS
    position: int | None = None
    event: WireEvent | None = None
    item: str | None = None
    attempt: int | None = None
    text: str = ""

    def point_kinds(self) -> tuple[str, ...]:
        own = self.event.point_kinds() if self.event and self.kind == "durable" else ()
        return tuple(dict.fromkeys((*own, self.kind)))


def load(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def field(holder: object, name: str, kind: type[T]) -> T | None:
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) and (kind is not int or abs(value) < 2**62) else None  # type: ignore[arg-type]


def read_event(raw: object) -> WireEvent | None:
    event_id, native = field(raw, "id", str), field(raw, "kind", str)
    if not isinstance(raw, dict) or not event_id or not native:
        return None
    kind = _KINDS.get(native, "other")
    if native == "MessageEvent":
        kind = {"user": "user_message", "agent": "agent_message"}.get(field(raw, "source", str) or "", "other")
    elif native == "ConversationStateUpdateEvent":
        kind = _STATE_KINDS.get(field(raw, "key", str) or "", "state")
    text, parent = _text(kind, raw), field(raw, "parent_id", str)
    return WireEvent(
        id=event_id,
        kind=kind,
        native_kind=native,
        timestamp=field(raw, "timestamp", str) or "",
        parent=None if parent == "__root__" else parent,
        text=text,
        tool=field(raw, "tool_name", str),
        call_id=field(raw, "tool_call_id", str),
        note=_note(kind, text, raw),
        raw=raw,
    )


def _note(kind: str, text: str, raw: dict[str, Any]) -> str | None:
    if kind == "rejection" or (kind == "tool_error" and _NOT_DONE.search(text)):
        return "not_done"
    if kind == "error" and raw.get("code") in _LIMITS:
        return "limit"
    if kind == "error" and _CREDENTIALS.search(text):
        return "credentials"
    if kind == "action" and raw.get("action") is None:
        return "invalid"
    if kind == "observation" and field(raw.get("observation"), "is_error", bool):
        return "failed"
    return "prompt" if kind == "other" and "llm_message" in raw else None


def read_frame(text: str, transport: str) -> WireFrame:
    raw = load(text)
    if transport == "legacy":
        event = read_event(raw)
        kind = _NEVER_STORED.get(event.kind, "durable") if event else "other"
        return WireFrame(kind=kind, event=event, text=event.text if event and kind in ("delta", "error") else "")
    kind = field(raw, "type", str) or ""
    return WireFrame(
        kind=kind if kind in FRAME_KINDS else "other",
        position=field(raw, "through_seq" if kind == "sync" else "seq", int),
        event=read_event(field(raw, "event", dict)),
        item=field(raw, "item_id", str),
        attempt=field(raw, "attempt", int),
        text=field(raw, "content", str) or field(raw, "reason", str) or field(raw, "code", str) or "",
    )


def delta_texts(text: str) -> dict[str, str]:
    """What a delta frame adds to each of the streams that a client joins: the answer, and the reasoning."""
    raw = load(text)
    streams = {
        field(raw, "kind", str) or "": field(raw, "content", str),
        "reasoning_content": field(raw, "reasoning_content", str),
    }
    return {name: part for name, part in streams.items() if part}


def _text(kind: str, raw: dict[str, Any]) -> str:
    match kind:
        case "user_message" | "agent_message":
            found: object = _joined(raw.get("llm_message"))
        case "other" if "llm_message" in raw:
            found = _joined(raw["llm_message"])
        case "observation":
            found = _joined(raw.get("observation"))
        case "action":
            command = field(raw.get("action"), "command", str) if raw.get("tool_name") == "terminal" else None
            found = command or field(raw.get("tool_call"), "arguments", str)
        case "error" | "socket_error":
            found = f"{raw.get('code')}: {raw.get('detail')}"
        case "snapshot":
            found = field(raw.get("value"), "execution_status", str)
        case _:
            names = {"status": "value", "state": "key", "tool_error": "error", "rejection": "rejection_reason"}
            found = raw.get(names.get(kind, "content"))
    return found if isinstance(found, str) else ""


def _joined(holder: object) -> str:
    return "".join(field(part, "text", str) or "" for part in field(holder, "content", list) or ())


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value
