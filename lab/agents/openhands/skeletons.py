"""An event without its free text. It is built anew from the fields listed here, so nothing else gets through."""

import re
from collections.abc import Callable
from typing import Any

from faultlab import field_of, kinds
from lab.agents.openhands.wire import read_event

_IDS = ("id", "parent_id", "tool_call_id", "llm_response_id", "action_id", "timestamp")
_NAMES = ("kind", "source", "tool_name", "key", "code", "hook_event_type")
_ID, _NAME = re.compile(r"[\w.:+-]{1,100}", re.ASCII), re.compile(r"[A-Za-z][A-Za-z_.-]{0,59}")
# The server's own words for what went wrong, by which its errors are told apart.
_PHRASES = re.compile(
    "restart occurred|interrupted before completion|cancelled by interrupt|did not complete|before completion|cancelled"
    "|skipped|RateLimit|BadRequest|ContextWindow|(?i:Authentication|api[_ ]key|credentials)"
)
_LOST_SERVER = re.compile("Error calling MCP tool|MCP client not connected")


def skeleton(raw: dict[str, Any], label: Callable[[str], str]) -> dict[str, Any]:
    """Return an event with a `label` for each text. An id or a name that does not look like one counts as text."""
    event = read_event(raw)
    assert event

    def shaped(value: str, shape: re.Pattern[str]) -> str:
        return value if shape.fullmatch(value) else label(value)

    kept: dict[str, Any] = {}
    for names, shape in ((_IDS, _ID), (_NAMES, _NAME)):
        kept |= {name: shaped(raw[name], shape) for name in names if isinstance(raw.get(name), str)}
    content = [{"text": label(event.text)}]
    match event.kind:
        case "action":
            kept["action"] = None if raw.get("action") is None else {}
            kept["tool_call"] = {"arguments": label(event.text)}
        case "observation":
            if lost := _LOST_SERVER.match(event.text):
                content.insert(0, {"text": f"{lost[0]}: "})
            kept["observation"] = {"content": content, "is_error": event.note == "failed", "exit_code": event.exit_code}
        case "tool_error":
            kept["error"] = _with_phrases(event.text, label)
        case "error" | "socket_error":
            kept["detail"] = _with_phrases(str(raw.get("detail") or ""), label)
        case "rejection":
            kept["rejection_reason"] = label(event.text)
        case "status" | "snapshot":
            status = event.text if event.text in kinds.STATUSES else label(event.text)
            kept["value"] = status if event.kind == "status" else {"execution_status": status}
        case _ if "llm_message" in raw:
            kept["llm_message"] = {"content": content}
    if isinstance(raw.get("blocked"), bool):
        kept["blocked"] = raw["blocked"]
    if forgotten := field_of(raw, "forgotten_event_ids", list):
        kept["forgotten_event_ids"] = [shaped(str(each), _ID) for each in forgotten]
    return kept


def _with_phrases(text: str, label: Callable[[str], str]) -> str:
    phrases = dict.fromkeys(_PHRASES.findall(text))
    return f"{label(text)} ({'; '.join(phrases)})" if phrases else label(text)
