"""A run in which nothing was broken ends without an error, and its tools work. One that failed says so."""

from lab.history.facts import Event, Fact, Request, ToolCall
from lab.history.history import History
from lab.history.json_fields import load_json
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.runs.failures import check_failures_told, check_going_on
from lab.oracles.runs.loops import used_all_steps
from lab.oracles.shared.context import (
    END,
    STOPS,
    all_requests,
    follows_events,
    is_out_of_turn,
    lineage,
    mistaken_setting,
    own_events,
    provider_failed,
    stopped_to_ask,
)
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.tools import effects_of, is_only_an_effect, tool_call

_HARMLESS_FAULTS = ("clock", "control", "deafen", "inject", "webhook")


def judge(history: History) -> Judgement:
    judgement, overlaps = Judgement(), Overlaps(history)
    for conversation in history.conversations:
        if not conversation.imported:
            _Runs(history, overlaps, conversation.name, judgement).check()
            check_going_on(history, conversation.name, judgement)
            check_failures_told(history, conversation.name, judgement)
    return judgement


def _troubled(request: Request) -> bool:
    return provider_failed(request) or request.hung_up or bool(request.fault or request.quirk)


class _Runs:
    def __init__(self, history: History, overlaps: Overlaps, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement
        names, observers = lineage(history, conversation), {each.observer for each in history.sockets}
        self._breaks: list[Fact] = [
            fault
            for fault in history.faults
            if fault.kind not in _HARMLESS_FAULTS and fault.subject not in observers
            if (fault.kind, fault.detail) != ("mcp", "changed")
            if fault.conversation in (None, *names)
        ]
        self._breaks += history.servers[1:]  # another may take the conversation over
        for name in names:
            self._breaks += [*filter(_troubled, all_requests(history, name)), *history.unknown_writes(name)]
            self._breaks += [call for call in history.calls_of(name, *STOPS) if call.outcome != "fail"]
        self._whole_until = min((each.seq for each in self._breaks), default=END)
        self._events, self._overlaps = own_events(history, conversation), overlaps
        self._errors = [event for event in self._events if event.kind == "error"]
        self._failures = [e for e in history.statuses_of(conversation) if e.status == "error" and not e.snapshot]

    def check(self) -> None:
        history, name = self._history, self._name
        statuses = [each for each in history.statuses_of(name) if each.seq < self._whole_until]
        self._judgement.exercised |= any(each.status == "finished" for each in statuses)
        for error in self._errors:
            self._check_error(error)
        failures = [each for each in self._failures if each.seq < self._whole_until and not self._errors]
        if not history.can("history"):  # then no event can say that a run ended at its limit
            failures = [each for each in failures if not used_all_steps(history, name, each.seq)]
        turns = {call.end_seq: call for call in history.calls_of(name) if call.is_turn}
        # An exit code or an exception is all that some agents have for a refusal. After one, the status is as it was.
        refusals = {seq for seq, call in turns.items() if call.ending == "refused" or is_out_of_turn(history, call)}
        failures = [each for each in failures if each.seq not in refusals]
        for overlap, failed in self._overlaps.firsts(name, failures).items():
            said = f": {turns[failed.seq].answer}" if failed.seq in turns else "."
            message = f"With nothing broken, {name!r} ended in an error{said}"
            self._judgement.flag("run-failed", message, failed, overlap=overlap)
        for event in self._events:
            if event.seq < self._whole_until and event.kind in ("observation", "tool_error"):
                self._check_result(event)

    def _check_error(self, error: Event) -> None:
        if error.note == "limit":
            return
        if error.note == "failed" and self._history.calls_for(self._name, "other-agent"):
            self._judgement.unjudged.append(f"the agent behind {self._name!r} answered {quoted(error.text)}")
            return
        started = [call for call in self._history.starters(self._name) if call.seq < error.seq]
        if reason := mistaken_setting(self._history, self._name, error.seq, error.text[:300]):
            self._judgement.blocked.append(reason)
            return
        if error.seq < self._whole_until:
            message = f"With nothing broken, a run of {self._name!r} ended in {quoted(error.text)}."
            fork = "fork" if self._history.conversation(self._name).forked_from else None
            how = {"error": error.note, "across": fork, "overlap": self._overlap_of(error)}
            self._judgement.flag("run-failed", message, *started[-1:], error, **how)
            return
        if not self._history.target.stores_on_ack:  # the error is first seen in a read, long after it happened
            return
        rests = [w.seq for w in self._history.waits_of(self._name, "settle") if started and w.seq < started[-1].seq]
        lasting = (each for each in self._history.faults if each.kind == "damage" or each.open_at(error.seq))
        if not any(max(rests, default=0) < each.seq < error.seq for each in self._breaks) and not any(lasting):
            self._judgement.unjudged.append(
                f"a run of {self._name!r} ended in {quoted(error.text)}, some time after the last fault"
            )

    def _overlap_of(self, error: Event) -> str | None:
        """Return `yes` if an error may be that of two runs at once. A read shows it late, so its status places it."""
        first = last = error.seq
        if len(self._errors) == len(self._failures):
            first = last = self._failures[self._errors.index(error)].seq
        elif not follows_events(self._history):
            reads = self._history.reads_of(self._name, "rest")
            first = max((read.seq for read in reads if read.ended_before(error.seq)), default=0)
        return self._overlaps.during(self._name, first, last, until=error.seq)

    def _check_result(self, result: Event) -> None:
        """Flag a tool that failed. The schedule's own commands may fail, and may spoil the shell for later ones."""
        call = tool_call(self._history, result.call_id)
        action = next((each for each in self._events if (each.kind, each.call_id) == ("action", result.call_id)), None)
        if not (call and action) or action.note == "invalid" or result.exit_code == -1:
            return
        if any(effect.fails for effect in effects_of(self._history, call.call_id)):
            return
        if result.kind == "tool_error" and self._was_rejected(call, action):  # not every agent has a word for that
            return
        plain = self._only_effects(call.seq) and not any(e.exit_code == -1 and e.seq < result.seq for e in self._events)
        failed = result.kind == "tool_error" or result.note == "failed"
        # The server writes a tool's error itself when the tool has raised. A command alone cannot ask for that.
        raised = result.kind == "tool_error" and self._has_plain_arguments(call)
        if raised or (plain and (failed or result.exit_code)):
            message = f"With nothing broken, the call {quoted(action.text)} failed: {quoted(result.text)}."
            rejects = [each for each in self._history.calls_of(self._name, "reject") if each.outcome != "fail"]
            raced = any(effect.open_at(e.seq) for effect in effects_of(self._history, call.call_id) for e in rejects)
            self._judgement.flag("tool-failed", message, call, result, rejected="while-running" if raced else None)
        elif failed:
            message = f"The tool {call.tool!r} reported a failure: {quoted(result.text)}."
            self._judgement.flag("tool-error", message, call, result)

    def _was_rejected(self, call: ToolCall, action: Event) -> bool:
        asked = stopped_to_ask(self._history, call)
        refused = any(each.seq > asked for each in self._history.calls_of(self._name, "reject"))
        refused |= any(hook.denied and hook.action_id == action.id for hook in self._history.hooks)
        return refused and not effects_of(self._history, call.call_id)

    def _only_effects(self, until: int) -> bool:
        """Return whether every call so far was one that the lab wrote."""
        calls = [each for each in self._history.tool_calls if each.conversation == self._name and each.seq <= until]
        return all(is_only_an_effect(self._history, call) and self._has_plain_arguments(call) for call in calls)

    def _has_plain_arguments(self, call: ToolCall) -> bool:
        """Return whether a call is not to the shell, or has a command and no other arguments than the lab gives one."""
        history, arguments = self._history, load_json(call.arguments)
        plain = isinstance(arguments, dict) and arguments.keys() <= set(history.target.shell_arguments)
        return not history.is_shell(call) or (plain and history.command_of(call) is not None)
