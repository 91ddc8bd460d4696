"""What became of one tool call: its effects, its results, and what the model was shown of it."""

import re

from lab.history.facts import Effect, Event, Request, ToolCall
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS

_EFFECT = re.compile(r"\$\{effect\.[^}]+\}")


def effects_of(history: History, call_id: str | None) -> list[Effect]:
    return [effect for effect in history.effects if effect.call_id == call_id]


def results_of(history: History, call_id: str | None) -> list[Event]:
    return [event for event in history.events if event.call_id == call_id and event.kind in RESULT_KINDS]


def shows_result(history: History, request: Request, call_id: str | None) -> bool:
    return any(message.result_of == call_id for message in history.prompt_of(request))


def was_shown(history: History, conversation: str, call_id: str | None, first: int, last: int) -> bool:
    """Return whether a request between two records showed the model a call's result."""
    requests = (each for each in history.requests_of(conversation) if first < each.seq < last)
    return any(shows_result(history, request, call_id) for request in requests)


def has_an_effect(history: History, call: ToolCall) -> bool:
    """Return whether a call causes an effect. Of one that never ran, only its arguments can tell."""
    return bool(effects_of(history, call.call_id)) or "${effect." in call.arguments


def is_only_an_effect(history: History, call: ToolCall) -> bool:
    """Return whether a call does nothing but cause an effect, so that the sink knows how it went."""
    if history.target.shell_tool:
        return bool(_EFFECT.fullmatch(history.command_of(call) or ""))
    return has_an_effect(history, call) and not any(each.embedded for each in effects_of(history, call.call_id))
