"""Each action gets one result, below it in the tree, and the provider is shown them in pairs."""

from collections import Counter, defaultdict
from functools import cached_property

from lab.history.facts import RESULT_KINDS, Event, Fact
from lab.history.history import History
from lab.oracles.context import END, action_context, at_rest, damaged, describe, tool_call
from lab.oracles.judgement import Judgement

_MOST_VIOLATIONS = 50  # each takes a look at the whole history


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        if not damaged(history, conversation.name):
            _Actions(history, conversation.name, judgement).check()
    return judgement


class _Actions:
    def __init__(self, history: History, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement
        self._declared = history.conversation(conversation)

    def check(self) -> None:
        actions: dict[str | None, Event] = {}
        results: dict[str | None, list[Event]] = defaultdict(list)
        issued = Counter[str | None](each.call_id for each in self._history.tool_calls)
        if self._declared.imported:
            issued.update(each.call_id for each in self._history.events if each.kind == "action")
        for event in self._history.log(self._name):
            if issued[event.call_id or ""] > 1:  # the provider gave out this id twice, so it pairs nothing
                continue
            if event.kind == "action":
                actions.setdefault(event.call_id, event)
            elif event.kind in RESULT_KINDS:
                results[event.call_id].append(event)
        self._judgement.exercised |= bool(results)
        for call_id, action in actions.items():
            if len(self._judgement.violations) >= _MOST_VIOLATIONS:
                return
            self._check_action(action, results.pop(call_id, []))
        for call_id, orphans in list(results.items())[:_MOST_VIOLATIONS] if self._declared.whole else ():
            self._flag("result-without-action", f"The {describe(orphans[0])} has no action.", call_id, orphans[0])
        reported = set()
        for flaw in self._history.prompt_flaws:
            if flaw.conversation == self._name and (flaw.code, flaw.call_id) not in reported:
                reported.add((flaw.code, flaw.call_id))
                message = f"A request to the provider {flaw.sentence}, which a real one refuses."
                self._flag(flaw.code, message, flaw.call_id, flaw, until=flaw.seq)

    def _flag(self, code: str, message: str, call_id: str | None, *evidence: Fact, until: int = END) -> None:
        context = action_context(self._history, self._name, call_id, until=until)
        circumstances = dict(context.circumstances)
        if code == "result-out-of-place":  # the message that came between is the cause, whatever else happened
            del circumstances["after"]
        self._judgement.flag(code, message, *context.evidence, *evidence, **circumstances)

    def _check_action(self, action: Event, results: list[Event]) -> None:
        if len(results) > 1:
            self._flag(
                "result-doubled",
                f"The {describe(action)} has {len(results)} results.",
                action.call_id,
                *results,
            )
        elif results and results[0].parent and not self._descends(results[0], action):
            parent = self._history.event(self._name, results[0].parent)
            message = f"The result of the {describe(action)} hangs off the {describe(parent)}, on another branch."
            self._flag("result-misparented", message, action.call_id, results[0])
        elif not results and (proof := self._moved_on(action)):
            message = f"The {describe(action)} has no result, and the conversation has moved on."
            self._flag("result-missing", message, action.call_id, proof)

    def _descends(self, result: Event, action: Event) -> bool:
        event: Event | None = result
        for _ in self._history.events:
            if event is None or event is action:
                break
            if (event.position or 0) < (action.position or 0) and self._declared.imported:
                return False
            parent, event = event.parent, self._history.event(self._name, event.parent)
            if parent and not event and not self._declared.whole:
                return True  # the way up leads through an event that is missing
        return event is action

    @cached_property
    def _answered_after(self) -> dict[str, Event]:
        """For each event that the model's last answer follows, in the tree or in a log that has none, that answer."""
        log = self._history.log(self._name)
        last = next((each for each in reversed(log) if each.kind == "agent_message"), None)
        if not (last and last.parent):
            return {each.id: last for each in log if last and each.seq < last.seq}
        found: dict[str, Event] = {}
        event: Event | None = last
        while event and event.id not in found:
            found[event.id], event = last, self._history.event(self._name, event.parent)
        return found

    def _moved_on(self, action: Event) -> Fact | None:
        """Until the model is asked again, an action may be waiting: for approval, or for the run to resume."""
        if self._declared.imported:
            return self._answered_after.get(action.id) if self._declared.whole else None
        asked = tool_call(self._history, action.call_id)
        if asked is None or not at_rest(self._history, self._name) or self._history.calls_of(self._name, "write"):
            return None
        return next((request for request in self._history.requests_of(self._name) if request.seq > asked.seq), None)
