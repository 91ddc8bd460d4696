"""Negative controls. Each changes what a healthy agent says, on its way to the lab."""

import json
from collections.abc import Callable, Mapping

from faultlab import Tamper, field_of, message_in


def _update_in(message: Mapping[str, object]) -> object:
    return field_of(message.get("params"), "update", dict)


def _kind_of_update(text: str) -> str | None:
    return field_of(_update_in(message_in(text) or {}), "sessionUpdate", str)


def _stop_reason(text: str) -> str | None:
    return field_of((message_in(text) or {}).get("result"), "stopReason", str)


def _change_stop_reason(true: str, false: str) -> Tamper:
    def tamper(text: str) -> list[str] | None:
        if _stop_reason(text) != true:
            return None
        return [json.dumps(json.loads(text) | {"result": {"stopReason": false}})]

    return tamper


def _change_tool_status(true: str, false: str) -> Tamper:
    def tamper(text: str) -> list[str] | None:
        message = message_in(text) or {}
        if field_of(_update_in(message), "status", str) != true:
            return None
        message["params"]["update"]["status"] = false
        return [json.dumps(message)]

    return tamper


def _log_to_output(text: str) -> list[str] | None:
    return ["INFO the turn is over", text] if _stop_reason(text) else None


def _text_after_cancel(_transport: str) -> Tamper:
    """Send the last piece of text again, after the answer to a cancelled turn."""
    last: list[str] = []

    def tamper(text: str) -> list[str] | None:
        if _kind_of_update(text) == "agent_message_chunk":
            last[:] = [text]
        return [text, *last] if last and _stop_reason(text) == "cancelled" else None

    return tamper


def _replay_only_answers(text: str) -> list[str] | None:
    return [] if _kind_of_update(text) == "user_message_chunk" else None


TAMPERS: Mapping[str, Callable[[str], Tamper]] = {
    "invent-token-limit": lambda _: _change_stop_reason("end_turn", "max_tokens"),
    "invent-stop-reason": lambda _: _change_stop_reason("end_turn", "done"),
    "finish-cancelled-turn": lambda _: _change_stop_reason("cancelled", "end_turn"),
    "log-to-output": lambda _: _log_to_output,
    "text-after-cancel": _text_after_cancel,
    "replay-only-answers": lambda _: _replay_only_answers,
    "fail-completed-call": lambda _: _change_tool_status("completed", "failed"),
    "complete-failed-call": lambda _: _change_tool_status("failed", "completed"),
}
