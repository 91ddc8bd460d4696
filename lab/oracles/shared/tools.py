"""Questions about one tool call: its command, its effects, its results, and what the model was shown of it."""

import re
from collections.abc import Collection

from lab.history.facts import Effect, Event, Request, ToolCall
from lab.history.history import History
from lab.history.json_fields import load_json
from lab.history.kinds import RESULT_KINDS

_EFFECT = re.compile(r"\$\{effect\.[^}]+\}")
_DETACHES = re.compile(r"\b(nohup|setsid|disown|trap|daemon)\b")
_BACKGROUNDS = re.compile(r"(?<![&>|])&(?![&>])")


def effects_of(history: History, call_id: str | None) -> list[Effect]:
    return [effect for effect in history.effects if effect.call_id == call_id]


def route_kind(route: str) -> str:
    """Return a route with no query and no ids, which may be new in each request."""
    return re.sub(r"[^/ ]*(\d|\$\{)[^/]*", "*", route.partition("?")[0])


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


def tool_call(history: History, call_id: str | None) -> ToolCall | None:
    return next((call for call in history.tool_calls if call.call_id == call_id), None)


def cause_of(history: History, effect: Effect) -> ToolCall | None:
    """Return the call that caused an effect. Where the provider gave out its id twice, that is the later one."""
    calls = [call for call in history.tool_calls if call.call_id == effect.call_id]
    own = [call for call in calls if f"${{effect.{effect.name}}}" in call.arguments]
    return next(iter(own or [call for call in calls if call.seq < effect.seq][-1:] or calls), None)


def outlives_its_action(history: History, call_id: str | None, *, background_counts: bool) -> bool:
    """Return whether a command's own text asks for it to go on after its action has been stopped."""
    call = tool_call(history, call_id)
    return bool(call and _DETACHES.search(call.arguments)) or (background_counts and starts_a_job(history, call_id))


def starts_a_job(history: History, call_id: str | None) -> bool:
    call = tool_call(history, call_id)
    return bool(call and _BACKGROUNDS.search(call.arguments))


def changed_argument(written: str, passed_on: str, among: Collection[str] | None = None) -> str | None:
    """Return the name of an argument that is not passed on as the model wrote it. Null is as good as left out."""
    given, got = load_json(written), load_json(passed_on)
    if not (isinstance(given, dict) and isinstance(got, dict)):  # it was malformed, or cut for its length
        return None
    names = given if among is None else [name for name in {**given, **got} if name in among or name not in given]
    return next((name for name in names if given.get(name) != got.get(name)), None)


def earlier_calls(history: History, call_id: str | None) -> list[str | None]:
    """Return the ids of the calls before this one in the same answer of the model."""
    if call := tool_call(history, call_id):
        ids: list[str | None] = [each.call_id for each in history.tool_calls if each.request == call.request]
    else:
        actions = [each for each in history.events if each.kind == "action"]
        turns = {each.turn for each in actions if each.call_id == call_id and each.turn}
        ids = [each.call_id for each in actions if each.turn in turns]
    return ids[: ids.index(call_id)] if call_id in ids else []


def shown_results(history: History, request: Request, call_id: str | None) -> list[str]:
    return [each.text for each in history.prompt_of(request) if each.result_of == call_id]
