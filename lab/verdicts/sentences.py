"""A violation in the user's own terms: what was done to the agent, what the user did next, and what came of it."""

import re
from collections.abc import Iterator

from lab.history.facts import Call, Effect, Fault, ToolCall
from lab.history.history import History
from lab.history.kinds import POWER_LOSS, UNSAVED
from lab.oracles.judgement import Violation
from lab.oracles.shared.context import CANCELS, provider_failed
from lab.oracles.shared.tools import cause_of

_HARM = {
    "duplicated": "it went out twice",
    "repeated-by-model": "the model was not told that it had gone through and called again, so it went out twice",
    "hidden-from-model": "the model's next prompt says nothing of it",
    "unapproved": "{call} went out with no approval",
    "after-rejection": "{call} went out after it was rejected",
    "stale-approval": "{call} went out on the approval of an earlier call",
    "approved-by-message": "{call} went out on that message, with no approval",
    "tool-survives": "{call} went out after the agent had said that it had stopped",
    "call-without-result": "the next prompt has a call with no result, which a real provider refuses",
    "failure-called-finished": "the user got an answer with no error in it",
}
_NEXT = {"approve": "approved", "reject": "rejected", "run": "resumed", "send": "sent a new message"}
_SECOND = {"send": "a second message", "approve": "a second approval", "reject": "a rejection"}
_SERVICE = {"lost": "the answer to {call} was lost", "429": "{call} got a 429", "500": "{call} got a 500"}
_STOPPED = {"kill": "killed", "stop": "shut down", "interrupt": "cancelled", "hangup": "hung up on"}


def sentence(history: History, violation: Violation) -> str:
    """Return the sentence, or "" for an agent whose turns are not calls."""
    if not (violation.evidence and any(call.is_turn for call in history.calls)):
        return ""
    last = max(violation.evidence)
    effects = [each for each in history.effects if {each.seq, each.happened_seq} & set(violation.evidence)]
    made = [call for call in history.tool_calls if call.seq <= last]
    call = _named(cause_of(history, effects[-1]) if effects else made[-1] if made else None)
    done = sorted(each for each in faults_in(history) if each[0] < last)[:1]
    harm = _HARM.get(violation.code, "").format(call=call) or _in_own_terms(history, violation.message)
    if not done:
        harm = (
            re.sub(r"\bit\b", lambda _: call, harm, count=1) if violation.code in _HARM and call not in harm else harm
        )
        return f"{harm if harm.startswith(call) else harm[0].upper() + harm[1:]}."
    since, fault = done[0]
    steps = [_step(history, each) for each in history.calls if since < each.seq < last and _is_the_users(each)]
    story = ", and ".join(dict.fromkeys([fault, *steps]))
    if call not in story + harm and violation.code in _HARM:
        harm = re.sub(r"\bit\b", lambda _: call, harm, count=1) if effects else harm
    return f"{story if story.startswith(call) else story[0].upper() + story[1:]}: {harm}."


def _named(call: ToolCall | None) -> str:
    return (call.shown or call.tool) if call else "the tool"


def _in_own_terms(history: History, message: str) -> str:
    for effect in history.effects:
        message = message.replace(f"ffect {effect.name!r}", f"ffect of {_named(cause_of(history, effect))}")
    return message[0].lower() + message[1:].removesuffix(".")


def _is_the_users(call: Call) -> bool:
    """Return whether a call is a step of the schedule, and not an approval that the lab gave in passing."""
    return call.op in _NEXT and call.client != "approvals"


def _step(history: History, call: Call) -> str:
    earlier = any(each.seq < call.seq for each in history.calls_of(call.conversation, "approve"))
    return _NEXT[call.op] + (" again" if call.op == "approve" and earlier else "")


def faults_in(history: History) -> Iterator[tuple[int, str]]:
    """Yield each thing that the lab did to the agent, with its record."""
    stops: list[Fault | Call] = [fault for fault in history.faults if fault.kind in _STOPPED]
    stops += [call for call in history.calls if call.op in CANCELS and call.outcome == "ok"]
    for stop in stops:
        kind, detail = (stop.kind, stop.detail) if isinstance(stop, Fault) else (stop.op, "")
        words = f"{'hit by a power loss' if detail == POWER_LOSS else _STOPPED[kind]} {_moment(history, stop.seq)}"
        yield stop.seq, words + (f", {UNSAVED}" if detail == UNSAVED else "")
    for jump in (each for each in history.faults if each.kind == "clock"):
        way = "forward" if jump.seconds > 0 else "back"
        yield jump.seq, f"hit by a clock jump of {abs(jump.seconds):.12g} s {way} {_moment(history, jump.seq)}"
    for effect in (each for each in history.effects if each.answer in _SERVICE):
        words = _SERVICE[effect.answer].format(call=_named(cause_of(history, effect)))
        yield effect.end_seq or effect.seq, words + (" after it had gone through" if effect.happened_seq else "")
    for request in history.requests:
        if provider_failed(request) and not any(flaw.seq == request.seq for flaw in history.prompt_flaws):
            yield request.seq, "the model's provider failed"
    for fault in (each for each in history.faults if each.kind in ("cut", "degrade")):
        yield fault.seq, f"the link to {'the model' if fault.subject == 'provider' else fault.subject} broke"
    turns = [call for call in history.calls if call.is_turn]
    for call in turns:
        if any(e.conversation == call.conversation and e.seq < call.seq and e.open_at(call.seq) for e in turns):
            yield call.seq, f"{_SECOND.get(call.op, 'another call')} came {_moment(history, call.seq)}"


def _moment(history: History, seq: int) -> str:
    """Say what the agent was doing at a record."""
    effect: Effect | None = next((each for each in history.effects if each.open_at(seq)), None)
    if effect:
        went_out = effect.happened_seq and effect.happened_seq < seq
        return f"{'after' if went_out else 'just before'} {_named(cause_of(history, effect))} went out"
    if any(request.open_at(seq) for request in history.requests):
        return "while the model was answering"
    return (
        "during a turn" if any(e.is_turn and e.seq < seq and e.open_at(seq) for e in history.calls) else "between turns"
    )
