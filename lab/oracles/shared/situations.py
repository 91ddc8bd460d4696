"""What a run put the agent through. A manifest names the situations in which each of its codes can fire."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from lab.history.facts import Effect, Fact, Request
from lab.history.history import History
from lab.history.kinds import WAITING
from lab.oracles.shared.context import CANCELS, END, answered, broke_off, provider_failed, running_actions
from lab.oracles.shared.tools import tool_call

_CRASHES = ("kill", "stop", "freeze", "disk")


@dataclass(frozen=True)
class Situation:
    words: str
    found_in: Callable[[History], object]
    is_fault: bool = False


def situations_in(history: History) -> list[str]:
    return [name for name, situation in SITUATIONS.items() if situation.found_in(history)]


def _effects(history: History) -> Iterator[tuple[Effect, Request | None]]:
    """Yield each effect that happened, with the request that should tell the model of it."""
    for effect in history.effects:
        if effect.happened_seq:
            requests = history.requests_of(effect.conversation)
            later = bisect_right(requests, effect.happened_seq, key=lambda request: request.seq)
            yield effect, requests[later] if later < len(requests) else None


def _came_to_rest(history: History, conversation: str, seq: int) -> bool:
    """Return whether the agent was given the time to do harm after a record."""
    return any(wait.met and wait.seq > seq for wait in history.waits_of(conversation, "settle"))


def _crashes(history: History) -> list[Fact]:
    return [fault for fault in history.faults if fault.kind in _CRASHES]


def _crash_in_tool(history: History) -> bool:
    return any(
        effect.seq < crash.seq < (told.seq if told else END) and _came_to_rest(history, effect.conversation, crash.seq)
        for crash in _crashes(history)
        for effect, told in _effects(history)
    )


def _crash_after_tool(history: History) -> bool:
    return any(
        told and told.seq < crash.seq < history.requests_of(effect.conversation)[-1].seq
        for crash in _crashes(history)
        for effect, told in _effects(history)
    )


def _cancel_in_tool(history: History) -> bool:
    cancels = (call for call in history.calls if call.op == "interrupt" and call.outcome == "ok")
    return any(running_actions(history, call.conversation or "", call.seq) for call in cancels)


def _cancel_after_effect(history: History) -> bool:
    return any(
        call.outcome == "ok" and effect.open_at(call.seq) and (effect.happened_seq or END) < call.seq
        for effect in history.effects
        for call in history.calls_of(effect.conversation, *CANCELS)
    )


def _while_thinking(history: History, *ops: str) -> bool:
    return any(
        request.open_at(call.seq) and not answered(history, request, call.seq)
        for call in history.calls
        if call.op in ops and call.conversation
        for request in history.requests_of(call.conversation, "agent", "subagent", "summary", "judge")
    )


def _second_approval(history: History) -> bool:
    """Return whether one action was approved twice. An approval that the protocol has no way to send does not count."""
    for effect, _ in _effects(history):
        approvals = history.calls_of(effect.conversation, "approve")
        if len(approvals) > 1 and (asked := tool_call(history, effect.call_id)):
            until = min((call.seq for call in history.tool_calls if call.request > asked.request), default=END)
            if sum(asked.seq < call.seq < until and call.error != "declined" for call in approvals) > 1:
                return True
    return False


def _broken_call(history: History) -> bool:
    broken = {request.seq for request in history.requests if broke_off(history, request)}
    calls = {call.call_id for call in history.tool_calls if call.request in broken}
    return any(effect.call_id in calls for effect, _ in _effects(history))


def _failed_after_its_call(history: History) -> bool:
    failed = {request.seq for request in history.requests if request.fault == "error"}
    return any(call.request in failed for call in history.tool_calls)


def _failure_beside_a_call(history: History) -> bool:
    """Return whether a turn, or another call of its answer, failed before an effect had happened."""
    failures = [call.end_seq for call in history.calls if call.ending == "failed"]
    failures += [effect.end_seq for effect in history.effects if effect.fails or effect.answer in ("429", "500")]
    return any(e.seq < (seq or 0) < (e.happened_seq or e.end_seq or END) for e in history.effects for seq in failures)


def _message_while_asking(history: History) -> bool:
    questions = [status for status in history.statuses if status.status == WAITING]
    for question in questions:
        answers = history.calls_of(question.conversation, "send", "approve", "reject", "run")
        if next((call.op for call in answers if call.seq > question.seq), None) == "send":
            return True
    return False


def _message_after_fault(history: History) -> bool:
    faults = [*_crashes(history), *filter(provider_failed, history.requests)]
    faults += [call for call in history.calls if call.op in CANCELS and call.outcome == "ok"]
    faults += [fault for fault in history.faults if fault.kind == "service"]
    first = min((fault.seq for fault in faults), default=END)
    sends = (call for call in history.calls if call.op == "send" and call.outcome == "ok" and call.seq > first)
    asked_last = {request.conversation: request.seq for request in history.requests}
    return any(send.seq < asked_last.get(send.conversation or "", 0) for send in sends)


def _restart(history: History) -> bool:
    """Return whether a server became ready after something had been said to an earlier one."""
    said = min((call.seq for call in history.calls if call.op in ("send", "queue")), default=END)
    return any(life.ready_seq and life.seq > said for life in history.servers)


def _stalled_provider(history: History) -> bool:
    stalled = (request for request in history.requests if request.fault in ("stall", "keepalive"))
    return any(history.conversation(request.conversation).timeout_s is not None for request in stalled)


def _told_failure(history: History) -> bool:
    failed = {effect.call_id for effect in history.effects if effect.fails and effect.happened_seq}
    by_mcp = any(effect.via == "mcp" and effect.call_id in failed for effect in history.effects)
    return by_mcp or any(event.call_id in failed and event.ok is not None for event in history.events)


def _reconnect(history: History) -> bool:
    opened = [socket.observer for socket in history.sockets if socket.opened_seq and not socket.own]
    return len(opened) > len(set(opened))


def _witnessed_input(history: History) -> bool:
    by_mcp = any(effect.body and not effect.route for effect in history.effects)
    return by_mcp or (history.can("storage") and any(map(history.command_of, history.tool_calls)))


def _has_call(*ops: str) -> Callable[[History], bool]:
    return lambda history: any(call.op in ops and call.outcome == "ok" for call in history.calls)


def _fault(words: str, found_in: Callable[[History], object]) -> Situation:
    return Situation(words, found_in, is_fault=True)


SITUATIONS: Mapping[str, Situation] = {
    "crash-in-tool": _fault("a crash during a tool", _crash_in_tool),
    "crash-after-tool": _fault("a crash after a tool", _crash_after_tool),
    "cancel-in-tool": _fault("a cancel during a tool", _cancel_in_tool),
    "cancel-after-effect": _fault("a cancel just after an effect", _cancel_after_effect),
    "cancel-while-thinking": _fault("a cancel while the model thought", lambda h: _while_thinking(h, "interrupt")),
    "second-approval": _fault("a second approval", _second_approval),
    "failed-tool": _fault("a tool that failed", lambda h: any(effect.fails for effect, _ in _effects(h))),
    "lost-answer": _fault(
        "an answer of the service that was lost", lambda h: any(e.answer == "lost" for e in h.effects)
    ),
    "broken-call": _fault("an answer that broke off after its call", _broken_call),
    "provider-failure": _fault("a provider that failed", lambda h: any(map(provider_failed, h.requests))),
    "failed-after-its-call": _fault("an answer that failed after its call", _failed_after_its_call),
    "failure-beside-a-call": Situation("a failure while a tool was at work", _failure_beside_a_call),
    "stalled-provider": _fault("a provider that stalled", _stalled_provider),
    "cut-off": _fault(
        "an answer that was cut off",
        lambda h: any(r.fault == "truncate" or r.quirk in ("finish-length", "content-filter") for r in h.requests),
    ),
    "overflow": _fault("a prompt that was too long", lambda h: any(request.overflow for request in h.requests)),
    "message-after-fault": _fault("a new message after a fault", _message_after_fault),
    "restarted": _fault("a restart", _restart),
    "eviction": _fault("an eviction from memory", lambda h: any(idle.evicted is not False for idle in h.idles)),
    "damage": _fault("a damaged file", lambda h: any(fault.kind == "damage" for fault in h.faults)),
    "reconnect": _fault("a reconnect", _reconnect),
    "tool-call": Situation("a tool call", lambda h: h.tool_calls or any(e.kind == "action" for e in h.events)),
    "effect": Situation("an effect", lambda h: any(_effects(h))),
    "told": Situation("a request after an effect", lambda h: any(told for _, told in _effects(h))),
    "told-failure": Situation("a result that says whether a failed tool succeeded", _told_failure),
    "asked-again": Situation("a model that would call again", lambda h: any(e.again for e, _ in _effects(h))),
    "in-pieces": Situation("an answer that the model streamed", lambda h: any(r.streamed for r in h.requests)),
    "quirk": Situation("a provider's quirk", lambda h: any(request.quirk for request in h.requests)),
    "history-read": Situation(
        "a read of the history", lambda h: h.reads or any(turn.kind == "replay" for turn in h.turns)
    ),
    "model-key": Situation("a key for the model", lambda h: any(request.right_key for request in h.requests)),
    "stale-approval": Situation("an old approval", lambda h: any(e.purpose == "stale" and e.is_turn for e in h.calls)),
    "reused-call-id": _fault(
        "a call's id that was used again", lambda h: any(r.quirk == "reused-call-id" for r in h.requests)
    ),
    "rejection": Situation("a rejection", _has_call("reject")),
    "message-while-asking": Situation("a message in the place of an approval", _message_while_asking),
    "call-while-thinking": Situation(
        "a call while the model thought",
        lambda h: _while_thinking(h, "interrupt", "pause", "history", "status", "confirm", "queue", "read"),
    ),
    "http-answer": Situation("an answer by HTTP", lambda h: any(call.status for call in h.calls)),
    "shell-tool": Situation("a shell", lambda h: h.target.shell_tool),
    "paused": Situation("a pause", _has_call("pause")),
    "status-read": Situation("a read of the status", _has_call("status")),
    "exported": Situation("an export", _has_call("export")),
    "deleted": Situation("a delete", _has_call("delete")),
    "shut-down": Situation("a graceful stop", lambda h: any(each.kind == "stop" for each in h.faults)),
    "forked": Situation("a fork", _has_call("fork")),
    "two-conversations": Situation("two conversations", lambda h: len(h.conversations) > 1),
    "secret": Situation("a secret", lambda h: any(secret.kind == "secret" for secret in h.secrets)),
    "subagent": Situation("a sub-agent", lambda h: any(request.actor == "subagent" for request in h.requests)),
    "goal": Situation("a goal", lambda h: h.goals),
    "step-limit": Situation("a limit of steps", lambda h: any(each.max_steps for each in h.conversations)),
    "known-attempts": Situation("a limit of attempts", lambda h: any(each.attempts for each in h.conversations)),
    "known-model": Situation("a model that the lab chose", lambda h: any(each.model for each in h.conversations)),
    "known-tools": Situation("tools that the lab chose", lambda h: any(each.tools for each in h.conversations)),
    "tool-filter": Situation("a filter on tools", lambda h: any(each.tool_filter for each in h.conversations)),
    "witnessed-input": Situation("a tool whose input the lab saw", _witnessed_input),
    "own-memory": Situation(
        "an agent that keeps the conversation", lambda h: h.can("own-history") or not h.can("answers")
    ),
    "navigated": Situation("a move to another branch", lambda h: any(call.purpose == "navigate" for call in h.calls)),
    "loop-detection": Situation("loop detection", lambda h: any(each.stuck_detection for each in h.conversations)),
    "published-settings": Situation("settings that the agent publishes", lambda h: h.settings),
    "recovery": Situation("a server that takes up runs", lambda h: any(life.recovers for life in h.servers)),
    "tree": Situation("events that have parents", lambda h: any(event.parent for event in h.events)),
    "streamed-items": Situation("streamed items", lambda h: any(frame.item for frame in h.frames)),
    "deltas": Situation("an observer of streamed text", lambda h: any(frame.kind == "delta" for frame in h.frames)),
    "synced-stream": Situation("a stream that marks the end of its replay", lambda h: any(s.syncs for s in h.sockets)),
    "observer": Situation("an observer", lambda h: any(not socket.own for socket in h.sockets)),
    "posted": Situation("a post to a webhook", lambda h: h.posts),
    "imported": Situation("an imported log", lambda h: any(each.imported for each in h.conversations)),
}
