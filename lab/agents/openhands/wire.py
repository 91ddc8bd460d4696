"""The server's events and frames, read into the lab's vocabulary. Nothing here trusts its input."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from faultlab import SeenEvent, SeenFrame, SeenKind, encode_json, facts, field_of, kinds, load_json, short_digest

_MOST_REMEMBERED_CHARS = 2**16
POLICIES = {"always": "AlwaysConfirm", "never": "NeverConfirm"}
_KINDS: dict[str, SeenKind] = {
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
_SOURCES: dict[str, SeenKind] = {"user": "user_message", "agent": "agent_message"}
_STATE_KINDS: dict[str, SeenKind] = {"execution_status": "status", "full_state": "snapshot"}
_NOT_DONE = re.compile("did not complete|before completion|cancelled|skipped")
_CAUSES = {"restart": "restart occurred", "interrupt": "interrupted before completion|cancelled by interrupt"}
_LIMITS = ("MaxIterationsReached", "MaxBudgetReached")
_HOOK_MOMENTS: dict[str, kinds.HookMoment] = {
    "sessionstart": "start",
    "userpromptsubmit": "message",
    "pretooluse": "action",
    "posttooluse": "result",
    "stop": "done",
    "sessionend": "end",
}
_GOAL_STATUSES = ("running", "complete", "capped", "interrupted")
_UNREACHABLE = ("Error calling MCP tool", "MCP client not connected")
_BACKGROUND_KEYS = ("stats",)
_OTHER_AGENTS_ERROR = re.compile(r"ACPPromptError: \[-?\d+\] ")  # only an answer of JSON-RPC has a number
_CREDENTIALS = re.compile("Authentication|api[_ ]key|credentials", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class WireEvent(SeenEvent):
    raw: dict[str, Any]

    def _check_status(self) -> None:
        """Accept any status: a later release may have its own, and an imported log may hold anything."""

    @property
    def source(self) -> str:
        return field_of(self.raw, "source", str) or ""

    @property
    def size_bytes(self) -> int:
        return len(encode_json(self.raw))

    @property
    def gist(self) -> str | None:
        """Return a digest of what the server's own detector of loops compares."""
        if self.kind == "agent_message" or self.note == "prompt":
            return short_digest(self.text)
        if self.kind not in ("action", *kinds.RESULT_KINDS):
            return None
        said = [self.raw.get(name) for name in ("thought", "action", "observation", "error", "tool_name")]
        return short_digest(said)

    def report(self) -> facts.Report | None:
        raw, value = self.raw, self.raw.get("value")
        if self.native_kind == "HookExecutionEvent" and (moment := hook_moment(str(raw.get("hook_event_type")))):
            return facts.Hook(
                seq=0,
                moment=moment,
                denied=raw.get("blocked") is True,
                tool=self.tool,
                action_id=field_of(raw, "action_id", str),
                command=field_of(raw, "hook_command", str) or "",
            )
        if self.native_kind == "Condensation":
            forgotten = sorted(map(str, field_of(raw, "forgotten_event_ids", list) or ()))
            return facts.Condensation(seq=0, forgotten=forgotten, summary=field_of(raw, "summary", str) or "")
        status: Any = field_of(value, "status", str)
        if (self.kind, self.text) == ("state", "goal") and status in _GOAL_STATUSES:
            rounds, most = field_of(value, "iteration", int) or 0, field_of(value, "max_iterations", int)
            return facts.Goal(seq=0, status=status, rounds=rounds, max_rounds=most)
        return None

    def digest(self, *, whole: bool) -> str:
        """Return a digest. Between releases only the gist can agree, since a newer one fills in its new fields."""
        gist = [self.native_kind, self.timestamp, self.parent, self.tool, self.call_id]
        if self.kind != "system":
            gist.append(self.text)
        # A state update's value may hold secrets, which are rightly written one way to disk and another to clients.
        if not whole or self.kind == "state":
            return short_digest(gist)
        content = {name: value for name, value in self.raw.items() if name != "parent_id"}
        if isinstance(forgotten := content.get("forgotten_event_ids"), list):  # a set, written in any order
            content["forgotten_event_ids"] = sorted(map(str, forgotten))
        return f"{short_digest(_without_nulls(content))}/{self.raw.get('parent_id') or ''}"

    def settings(self) -> dict[str, str]:
        value = self.raw.get("value")
        state = value if self.kind == "snapshot" else {self.text: value} if self.kind == "state" else None
        if not isinstance(state, dict):
            return {}
        found = {name: str(state[name]) for name in ("max_iterations", "stuck_detection") if name in state}
        if "confirmation_policy" in state:
            found["confirm"] = policy_name(state["confirmation_policy"])
        if "security_analyzer" in state or self.kind == "snapshot":
            found["security_analyzer"] = field_of(state.get("security_analyzer"), "kind", str) or "none"
        if (sources := field_of(state.get("secret_registry"), "secret_sources", dict)) is not None:
            found["secrets"] = ",".join(sorted(sources))
        if model := field_of(field_of(state.get("agent"), "llm", dict), "model", str):
            found["model"] = model
        return found


def hook_moment(name: str) -> kinds.HookMoment | None:
    """Return the moment of a hook, which settings spell as PreToolUse or pre_tool_use."""
    return _HOOK_MOMENTS.get(name.replace("_", "").lower())


def policy_name(policy: object) -> str:
    return next((name for name, kind in POLICIES.items() if kind == field_of(policy, "kind", str)), "other")


def read_event(raw: object) -> WireEvent | None:
    event_id, native = field_of(raw, "id", str), field_of(raw, "kind", str)
    if not isinstance(raw, dict) or not event_id or not native:
        return None
    kind = _KINDS.get(native, "other")
    if native == "MessageEvent":
        kind = _SOURCES.get(field_of(raw, "source", str) or "", "other")
    elif native == "ConversationStateUpdateEvent":
        kind = _STATE_KINDS.get(field_of(raw, "key", str) or "", "state")
    text, parent = _text(kind, raw), field_of(raw, "parent_id", str)
    note, added = _note(kind, text, raw), field_of(raw, "extended_content", list) or ()
    asides = [
        *(field_of(part, "text", str) for part in added),
        field_of(raw.get("llm_message"), "reasoning_content", str),
    ]
    return WireEvent(
        id=event_id,
        kind=kind,
        native_kind=native,
        timestamp=field_of(raw, "timestamp", str) or "",
        parent=None if parent == "__root__" else parent,
        text=text,
        tool=field_of(raw, "tool_name", str),
        call_id=field_of(raw, "tool_call_id", str),
        note=note,
        exit_code=field_of(raw.get("observation"), "exit_code", int),
        aside=" ".join(filter(None, asides)),
        cause=next((name for name, words in _CAUSES.items() if kind == "tool_error" and re.search(words, text)), None),
        turn=field_of(raw, "llm_response_id", str) if kind == "action" else None,
        unreachable=note == "failed" and text.startswith(_UNREACHABLE),
        in_background=native == "LLMCompletionLogEvent" or (kind == "state" and text in _BACKGROUND_KEYS),
        raw=raw,
    )


def _note(kind: str, text: str, raw: dict[str, Any]) -> kinds.Note | None:
    if kind == "rejection" or (kind == "tool_error" and _NOT_DONE.search(text)):
        return "not_done"
    if kind == "error" and raw.get("code") in _LIMITS:
        return "limit"
    if kind == "error" and _CREDENTIALS.search(text):
        return "credentials"
    if kind == "error" and _OTHER_AGENTS_ERROR.match(text):
        return "failed"
    parts = field_of(raw.get("llm_message"), "content", list) or ()
    if kind == "user_message" and any(field_of(part, "image_urls", list) for part in parts):
        return "image"
    if kind == "action" and raw.get("action") is None:
        return "invalid"
    if kind == "observation" and field_of(raw.get("observation"), "is_error", bool):
        return "failed"
    return "prompt" if kind == "other" and "llm_message" in raw else None


def read_frame(text: str, transport: str) -> SeenFrame:
    """Read a frame, through a cache: it is read on every socket that gets it, at its points, and when it is judged."""
    read = _read_frame if len(text) > _MOST_REMEMBERED_CHARS else _remembered_frame
    return read(text, transport)


def _read_frame(text: str, transport: str) -> SeenFrame:
    raw = load_json(text)
    if transport == "legacy":
        event = read_event(raw)
        kind: kinds.FrameKind = event.frame_kind if event else "other"
        return SeenFrame(kind=kind, event=event, text=event.text if event and kind in ("delta", "error") else "")
    kind = next((kind for kind in kinds.FRAME_KINDS if kind == field_of(raw, "type", str)), "other")
    return SeenFrame(
        kind=kind,
        position=field_of(raw, "through_seq" if kind == "sync" else "seq", int),
        event=read_event(field_of(raw, "event", dict)),
        item=field_of(raw, "item_id", str),
        attempt=field_of(raw, "attempt", int),
        text=field_of(raw, "content", str) or field_of(raw, "reason", str) or field_of(raw, "code", str) or "",
    )


_remembered_frame = lru_cache(maxsize=256)(_read_frame)


def delta_texts(text: str) -> dict[str, str]:
    """Return what a delta frame adds to each of the streams that a client joins: the answer, and the reasoning."""
    raw = load_json(text)
    streams = {
        field_of(raw, "kind", str) or "": field_of(raw, "content", str),
        "reasoning_content": field_of(raw, "reasoning_content", str),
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
            command = field_of(raw.get("action"), "command", str) if raw.get("tool_name") == "terminal" else None
            found = command or field_of(raw.get("tool_call"), "arguments", str)
        case "error" | "socket_error":
            found = f"{raw.get('code')}: {raw.get('detail')}"
        case "snapshot":
            found = field_of(raw.get("value"), "execution_status", str)
        case _:
            names = {"status": "value", "state": "key", "tool_error": "error", "rejection": "rejection_reason"}
            found = raw.get(names.get(kind, "content"))
    return found if isinstance(found, str) else ""


def _joined(holder: object) -> str:
    return "".join(field_of(part, "text", str) or "" for part in field_of(holder, "content", list) or ())


def _without_nulls(value: object) -> object:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return [_without_nulls(each) for each in value] if isinstance(value, list) else value
