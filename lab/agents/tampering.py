"""Negative controls for protocols. Each changes what a healthy agent says, on its way to the lab.

A control is given one connection's messages in turn. It returns what to pass on in a message's place, or None to
leave it alone.
"""

import json
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

from lab.agents.extras import Tamper
from lab.agents.target import Target
from lab.errors import Blocked
from lab.history.json_fields import field_of
from peers.clients.rpc import Message, message_in
from peers.sse import fields_of


def _update_in(message: Message) -> object:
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


def _log_to_output() -> Tamper:
    return lambda text: ["INFO the turn is over", text] if _stop_reason(text) else None


def _text_after_cancel() -> Tamper:
    """Sends the last piece of text again, after the answer to a cancelled turn."""
    last: list[str] = []

    def tamper(text: str) -> list[str] | None:
        if _kind_of_update(text) == "agent_message_chunk":
            last[:] = [text]
        return [text, *last] if last and _stop_reason(text) == "cancelled" else None

    return tamper


def _replay_only_answers() -> Tamper:
    return lambda text: [] if _kind_of_update(text) == "user_message_chunk" else None


def _repeat_first_of_resumed(times: int) -> Tamper:
    """Passes on the first piece of text of a resumed stream so many times. Only a new stream has `metadata`."""
    events: set[str] = set()

    def tamper(text: str) -> list[str] | None:
        event = fields_of(text).get("event", "")
        is_first = event == "messages" and not events & {"metadata", "messages"}
        events.add(event)
        return [text] * times if is_first else None

    return tamper


ACP_TAMPERS: Mapping[str, Callable[[], Tamper]] = {
    "invent-token-limit": partial(_change_stop_reason, "end_turn", "max_tokens"),
    "invent-stop-reason": partial(_change_stop_reason, "end_turn", "done"),
    "finish-cancelled-turn": partial(_change_stop_reason, "cancelled", "end_turn"),
    "log-to-output": _log_to_output,
    "text-after-cancel": _text_after_cancel,
    "replay-only-answers": _replay_only_answers,
    "fail-completed-call": partial(_change_tool_status, "completed", "failed"),
    "complete-failed-call": partial(_change_tool_status, "failed", "completed"),
}
LANGGRAPH_TAMPERS: Mapping[str, Callable[[], Tamper]] = {
    "skip-on-resume": partial(_repeat_first_of_resumed, 0),
    "stutter-on-resume": partial(_repeat_first_of_resumed, 2),
}


class Tampering:
    """The `Controls` of an adapter that changes messages, and patches no code."""

    tampers: Mapping[str, Callable[[], Tamper]]
    patches: Collection[str] = ()

    def tamper(self, control: str, transport: str) -> Tamper:
        return self.tampers[control]()

    def patched(self, target: Target, control: str, folder: Path) -> Target:
        raise Blocked(f"the control {control!r} is no patch of this agent's code")
