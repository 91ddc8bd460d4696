"""What a thread's runs and messages mean."""

from collections.abc import Iterator
from typing import Any

import faultlab as fl
from faultlab import field_of, kinds, load_json

ACTIVE = ("pending", "running")
_AT_REST: dict[str, fl.StatusName] = {"success": "finished", "interrupted": "paused"}
_OF_A_THREAD: dict[str | None, fl.StatusName] = {"interrupted": "waiting_for_confirmation", "busy": "running"}


def runs_in(answer: object) -> list[dict[str, Any]] | None:
    """Return the runs of a list, oldest first."""
    if not isinstance(answer, list):
        return None
    runs = [run for run in answer if all(field_of(run, name, str) for name in ("run_id", "status", "created_at"))]
    return sorted(runs, key=lambda run: run["created_at"])


class Polls(fl.Decoder):
    """A decoder of a thread's status, from a poll of its runs and, if none is active, then of the thread."""

    def __init__(self) -> None:
        self._calls: dict[str | None, int] = {}  # by run, the call that made it
        self._at_rest: dict[tuple[str, str], fl.StatusName] = {}  # by server and conversation

    def read(self, raw: fl.Raw) -> Iterator[fl.Seen]:
        said, key = load_json(raw.text), (raw.server, raw.conversation)
        if raw.kind == "accepted" and raw.path.endswith("/runs"):
            self._calls[field_of(said, "run_id", str)] = raw.call
        elif raw.kind == "line":  # a journal before format 3 has a failed run like this, and no polls
            yield fl.SeenFailure(raw.call, _error_of(said))
        elif raw.kind == "polled" and (runs := runs_in(said)) is not None:
            for run in runs:
                if run["status"] in ("error", "timeout") and run["run_id"] in self._calls:
                    yield fl.SeenFailure(self._calls.pop(run["run_id"]), _error_of(run))
            if any(run["status"] in ACTIVE for run in runs):
                yield fl.SeenStatus(raw.conversation, "running")
            else:
                self._at_rest[key] = _AT_REST.get(runs[-1]["status"], "error") if runs else "idle"
        elif raw.kind == "polled" and raw.path.count("/") == 2 and key in self._at_rest:
            yield fl.SeenStatus(raw.conversation, _OF_A_THREAD.get(field_of(said, "status", str), self._at_rest[key]))


def _error_of(run: object) -> str:
    return field_of(run, "error_message", str) or field_of(run, "status", str) or ""


def events_of(message: Any) -> Iterator[fl.SeenEvent]:
    kind, text = field_of(message, "type", str), field_of(message, "content", str) or ""
    own = field_of(message, "id", str) or ""
    if kind == "human":
        yield fl.SeenEvent(id=own, kind="user_message", text=text)
    elif kind == "tool":
        refused = field_of(message, "status", str) == "error"
        note: kinds.Note | None = "failed" if text.startswith("The command failed") else None
        call_id = field_of(message, "tool_call_id", str)
        result: fl.EventKind = "tool_error" if refused else "observation"
        yield fl.SeenEvent(id=own, kind=result, text=text, call_id=call_id, note=note, ok=not (refused or note))
    elif kind == "ai":
        calls = field_of(message, "tool_calls", list) or []
        if text or not calls:
            yield fl.SeenEvent(id=own, kind="agent_message", text=text)
        for call in calls:
            command, call_id = field_of(field_of(call, "args", dict), "command", str), field_of(call, "id", str)
            tool = field_of(call, "name", str)
            yield fl.SeenEvent(id=f"{own}/{call_id}", kind="action", text=command or "", tool=tool, call_id=call_id)
