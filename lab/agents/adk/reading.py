"""What a session's events mean."""

from collections.abc import Iterator
from typing import Any

from lab.agents.seen import SeenEvent
from lab.history.json_fields import field_of, load_json
from lab.history.kinds import EventKind, Note

QUESTION = "adk_request_confirmation"


def parts_of(event: object, kind: str) -> list[dict[str, Any]]:
    parts = field_of(field_of(event, "content", dict), "parts", list) or ()
    return [found for part in parts if (found := field_of(part, kind, dict))]


def questions_in(event: object) -> list[str]:
    return [call["id"] for call in parts_of(event, "functionCall") if call.get("name") == QUESTION and "id" in call]


def events_in(text: str) -> list[object]:
    """Reads a line of a run's answer. A stream has one event to a line, and `/run` answers with a list."""
    said = load_json(text.removeprefix("data:"))
    return said if isinstance(said, list) else [said]


def error_in(text: str) -> str | None:
    """Finds what the server raised, or an event that reports an error, in a line of a run's answer."""
    for event in events_in(text):
        if error := field_of(event, "error", str) or field_of(event, "errorCode", str):
            return " ".join(filter(None, [error, field_of(event, "errorMessage", str)]))
    return None


def events_of(event: object) -> Iterator[SeenEvent]:
    """A question about a call, its answer, and the result that stands in until then are no part of the conversation."""
    own, parts = field_of(event, "id", str) or "", field_of(field_of(event, "content", dict), "parts", list) or ()
    if text := "".join(field_of(part, "text", str) or "" for part in parts if not field_of(part, "thought", bool)):
        yield SeenEvent(
            id=own, kind="user_message" if field_of(event, "author", str) == "user" else "agent_message", text=text
        )
    if error := field_of(event, "errorCode", str):
        yield SeenEvent(id=f"{own}/error", kind="interrupt" if error == "INVOCATION_ABORTED" else "error", text=error)
    for call in parts_of(event, "functionCall"):
        tool, call_id = field_of(call, "name", str), field_of(call, "id", str)
        if tool != QUESTION:
            command = field_of(call.get("args"), "command", str) or ""
            yield SeenEvent(id=f"{own}/{call_id}", kind="action", text=command, tool=tool, call_id=call_id)
    asked_about = field_of(field_of(event, "actions", dict), "requestedToolConfirmations", dict) or {}
    for result in parts_of(event, "functionResponse"):
        call_id, error = field_of(result, "id", str), field_of(result.get("response"), "error", str)
        if result.get("name") != QUESTION and call_id not in asked_about:
            text = error or field_of(result.get("response"), "result", str) or ""
            note: Note | None = "failed" if text.startswith("The command failed") else None
            note = "not_done" if error and "was aborted" in error else note
            kind: EventKind = "tool_error" if error else "observation"
            yield SeenEvent(
                id=f"{own}/{call_id}", kind=kind, text=text, call_id=call_id, note=note, ok=not (error or note)
            )
