"""Each action gets one result, below it in the tree, and the provider is shown them in pairs."""

from collections import Counter, defaultdict

from lab.history.facts import RESULT_KINDS, Event, Fact
from lab.history.history import History
from lab.oracles.context import END, action_context, at_rest, damaged, describe, tool_call
from lab.oracles.judgement import Judgement


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        if not damaged(history, conversation.name):
            _Actions(history, conversation.name, judgement).check()
    return judgement


class _Actions:
    def __init__(self, history: History, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement

    def check(self) -> None:
        actions: dict[str | None, Event] = {}
        results: dict[str | None, list[Event]] = defaultdict(list)
        issued = Counter(each.call_id for each in self._history.tool_calls)
        for event in self._history.log(self._name):
            if issued[event.call_id or ""] > 1:  # the provider gave out this id twice, so it pairs nothing
                continue
            if event.kind == "action":
                actions.setdefault(event.call_id, event)
            elif event.kind in RESULT_KINDS:
                results[event.call_id].append(event)
        self._judgement.exercised |= bool(results)
        for call_id, action in actions.items():
            self._check_action(action, results.pop(call_id, []))
        for call_id, orphans in results.items():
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
        elif not results and at_rest(self._history, self._name) and (proof := self._moved_on(action)):
            message = f"The {describe(action)} has no result, and the conversation has moved on."
            self._flag("result-missing", message, action.call_id, proof)

    def _descends(self, result: Event, action: Event) -> bool:
        event: Event | None = result
        for _ in self._history.events:
            if event is None or event is action:
                break
            event = self._history.event(self._name, event.parent)
        return event is action

    def _moved_on(self, action: Event) -> Fact | None:
        """Until the model is asked again, an action may be waiting: for approval, or for the run to resume."""
        asked = tool_call(self._history, action.call_id)
        if asked is None or self._history.calls_of(self._name, "write"):
            return None
        return next((request for request in self._history.requests_of(self._name) if request.seq > asked.seq), None)
