"""Each action gets one result, below it in the tree, and the provider is shown them in pairs."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import pairwise

from lab.history.facts import Event, Fact, PromptFlaw
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS, WAITING
from lab.oracles.judgement import Judgement
from lab.oracles.shared.circumstances import action_context, is_offered_again
from lab.oracles.shared.context import END, describe
from lab.oracles.shared.logs import began_again, left_on_purpose, recovered, statuses
from lab.oracles.shared.messages import is_an_emptied_image, squeezed
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.rests import at_rest
from lab.oracles.shared.tools import results_of, shown_results, tool_call
from lab.oracles.shared.upsets import last_damage, next_upset

_MOST_VIOLATIONS = 50  # each takes a look at the whole history


def judge(history: History) -> Judgement:
    judgement, overlaps = Judgement(), Overlaps(history)
    for conversation in history.conversations:
        _Actions(history, overlaps, conversation.name, judgement).check()
    return judgement


class _Actions:
    def __init__(self, history: History, overlaps: Overlaps, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement
        self._declared, self._overlaps = history.conversation(conversation), overlaps
        self._damage = last_damage(history, conversation)

    def _is_spoilt(self, call_id: str | None) -> bool:
        """Return whether the lab damaged the log after a call was made, or is not sure that it did so before."""
        call = self._damage and tool_call(self._history, call_id)
        return bool(self._damage) and not (call and call.seq > self._damage)

    def check(self) -> None:
        actions: dict[str | None, Event] = {}
        results: dict[str | None, list[Event]] = defaultdict(list)
        issued = Counter[str | None](each.call_id for each in self._history.tool_calls)
        if self._declared.imported:
            issued.update(each.call_id for each in self._history.events if each.kind == "action")
        for event in self._history.log(self._name):
            if issued[event.call_id or ""] > 1 or self._is_spoilt(event.call_id):  # an id given twice pairs nothing
                continue
            if event.kind == "action":
                actions.setdefault(event.call_id, event)
            elif event.kind in RESULT_KINDS:
                results[event.call_id].append(event)
        self._judgement.exercised |= bool(results)
        if not self._history.can("history"):  # then only the requests show results
            prompts = map(self._history.prompt_of, self._history.requests_of(self._name))
            self._judgement.exercised |= any(message.result_of for prompt in prompts for message in prompt)
        for call_id, action in actions.items():
            if len(self._judgement.violations) >= _MOST_VIOLATIONS:
                return
            self._check_action(action, results.pop(call_id, []))
        for call_id, orphans in list(results.items())[:_MOST_VIOLATIONS] if self._declared.whole else ():
            self._flag("result-without-action", f"The {describe(orphans[0])} has no action.", call_id, orphans[0])
        reported = set()
        for flaw in self._history.prompt_flaws:
            by = "image" if is_an_emptied_image(self._history, flaw) else "parts" if self._is_split(flaw) else None
            if self._is_spoilt(flaw.call_id) and flaw.seq > self._damage:
                continue
            if flaw.conversation == self._name and (flaw.code, flaw.call_id, by) not in reported:
                reported.add((flaw.code, flaw.call_id, by))
                message = f"A request to the provider {flaw.sentence}, which a real one refuses."
                self._flag(flaw.code, message, flaw.call_id, flaw, until=flaw.seq, by=by)

    def _is_split(self, flaw: PromptFlaw) -> bool:
        """Return whether the results that a request holds for a call are the parts of its one stored result."""
        stored = results_of(self._history, flaw.call_id) if flaw.code == "result-repeated" else []
        if len(stored) != 1:
            return False
        request = next(each for each in self._history.requests if each.seq == flaw.seq)
        parts = shown_results(self._history, request, flaw.call_id)
        return squeezed("".join(parts)).count(squeezed(stored[0].text)) == 1

    def _flag(
        self, code: str, message: str, call_id: str | None, *evidence: Fact, until: int = END, by: str | None = None
    ) -> None:
        context = action_context(self._history, self._overlaps, self._name, call_id, until=until)
        circumstances: dict[str, str | None] = {"by": by} if by else dict(context.circumstances)
        if code == "result-out-of-place":  # the message that came between is the cause, whatever else happened
            circumstances = {"approved": circumstances["approved"], "between": self._between(call_id)}
            circumstances["by"] = "goal" if self._has_goals_message(call_id) else None
        if code == "result-without-call" and self._is_stored_in_order(call_id):
            circumstances["log"] = "intact"
        self._judgement.flag(code, message, *context.evidence, *evidence, **circumstances)

    def _from_action_to_result(self, call_id: str | None) -> list[Event]:
        own = [n for n, event in enumerate(self._log) if event.call_id == call_id]
        return self._log[own[0] : own[-1] + 1] if own else []

    def _between(self, call_id: str | None) -> str | None:
        events = self._from_action_to_result(call_id)
        if any(event.kind == "user_message" for event in events):
            return "message"
        # A call that is refused at once gets its error before the next call of the same answer is stored.
        splits = (
            a.kind == "tool_error" and b.kind == "action" and b.turn == events[0].turn for a, b in pairwise(events)
        )
        return "refused-call" if any(splits) else None

    def _has_goals_message(self, call_id: str | None) -> bool:
        sent = {call.text for call in self._history.calls if call.op in ("send", "queue")}
        between = (event for event in self._from_action_to_result(call_id) if event.kind == "user_message")
        return bool(self._history.calls_for(self._name, "goal")) and any(each.text not in sent for each in between)

    def _is_stored_in_order(self, call_id: str | None) -> bool:
        events = self._from_action_to_result(call_id)
        return len(events) > 1 and events[0].kind == "action" and self._descends(events[-1], events[0])

    def _check_action(self, action: Event, results: list[Event]) -> None:
        if len(results) > 1:
            message = f"The {describe(action)} has {len(results)} results."
            self._flag("result-doubled", message, action.call_id, *results)
        elif results and results[0].parent and not self._descends(results[0], action):
            parent = self._history.event(self._name, results[0].parent)
            message = f"The result of the {describe(action)} hangs off the {describe(parent)}, on another branch."
            self._flag("result-misparented", message, action.call_id, results[0])
        elif results and self._declared.imported:
            self._check_logged_pair(action, results[0])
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
    def _log(self) -> list[Event]:
        return self._history.log(self._name)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {event.id: number for number, event in enumerate(self._log)}

    @cached_property
    def _left(self) -> set[str]:
        return left_on_purpose(self._history, self._name)

    def _check_logged_pair(self, action: Event, result: Event) -> None:
        """Flag what lies between an action and its result in an imported log, which has no request to look at."""
        between = self._log[self._index[action.id] : self._index[result.id]]
        if result.kind == "observation" and (again := began_again(between)):
            message = f"The {describe(action)} was started again after a crash, with no notice of its first start."
            self._flag("started-again", message, action.call_id, again, result)
            message = f"Loaded while it was pending, the {describe(action)} is left out, and its result is sent alone."
            self._flag("result-without-call", message, action.call_id, again, result)
        elif result.kind == "observation" and (error := next((e for e in between if e.kind == "error"), None)):
            message = f"The run failed under the {describe(action)}, which may have run twice."
            self._flag("resumed-after-error", message, action.call_id, error, result)
        elif (sent := next((e for e in between if e.kind == "user_message"), None)) and (
            not result.parent or self._descends(result, sent)
        ):
            message = f"A message stands between the {describe(action)} and its result, which a provider refuses."
            self._flag("result-out-of-place", message, action.call_id, sent, result)

    def _logged_moving_on(self, action: Event) -> Event | None:
        if not self._declared.whole or action.id in self._left:
            return None
        later = self._log[self._index[action.id] :]
        answers = (e for e in later if e.kind == "agent_message" or (e.kind == "action" and e.turn != action.turn))
        if answer := next(answers, None):
            return answer
        if is_offered_again(self._history, self._name, later) or (recovered(later) and WAITING not in statuses(later)):
            return later[-1]
        if statuses(self._log)[-1:] == ["running"]:
            self._judgement.unjudged.append(f"the log ends under the {describe(action)}, whose outcome is unknown")
        return None

    def _moved_on(self, action: Event) -> Fact | None:
        """Return proof that the conversation went on past an action. Until the model is asked, it may be waiting."""
        if self._declared.imported:
            return self._logged_moving_on(action)
        asked = tool_call(self._history, action.call_id)
        if asked is None or not at_rest(self._history, self._name):
            return None
        horizon = next_upset(self._history, self._name, asked.seq)
        return next((each for each in self._history.requests_of(self._name) if asked.seq < each.seq < horizon), None)
