"""What a session's events mean."""

from collections.abc import Iterable, Iterator
from typing import Any

from faultlab import EventKind, Raw, Seen, SeenEvent, StreamedRuns, field_of, kinds, load_json

QUESTION = "adk_request_confirmation"


def parts_of(event: object, kind: str) -> list[dict[str, Any]]:
    parts = field_of(field_of(event, "content", dict), "parts", list) or ()
    return [found for part in parts if (found := field_of(part, kind, dict))]


class Runs(StreamedRuns):
    """A decoder that remembers each conversation's last questions across a restart, as a real client would."""

    def __init__(self) -> None:
        super().__init__()
        self.asked: dict[str, tuple[str | None, list[str]]] = {}  # by conversation, an invocation and its questions

    def read(self, raw: Raw) -> Iterable[Seen]:
        if (raw.kind, raw.op) == ("accepted", "create"):
            self.asked.pop(raw.conversation, None)
            self.waiting.discard(raw.conversation)
        return super().read(raw)

    def read_line(self, raw: Raw) -> str | None:
        """Read the events of a line. A stream has one to a line, and `/run` answers with a list."""
        said, errors = load_json(raw.text.removeprefix("data:")), []
        for event in said if isinstance(said, list) else [said]:
            calls = parts_of(event, "functionCall")
            questions = [call["id"] for call in calls if call.get("name") == QUESTION and "id" in call]
            if questions and not field_of(event, "partial", bool):
                self.asked[raw.conversation] = field_of(event, "invocationId", str), questions
                self.waiting.add(raw.conversation)
            if error := field_of(event, "error", str) or field_of(event, "errorCode", str):
                errors.append(" ".join(filter(None, [error, field_of(event, "errorMessage", str)])))
        return errors[0] if errors else None


def events_of(event: object) -> Iterator[SeenEvent]:
    """Yield what an event adds to the conversation. A question, its answer and its stand-in result add nothing."""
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
            note: kinds.Note | None = "failed" if text.startswith("The command failed") else None
            note = "not_done" if error and "was aborted" in error else note
            kind: EventKind = "tool_error" if error else "observation"
            yield SeenEvent(
                id=f"{own}/{call_id}", kind=kind, text=text, call_id=call_id, note=note, ok=not (error or note)
            )
