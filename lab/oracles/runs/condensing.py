"""Condensing keeps calls with their results, loses no message, answers an overflow, and may fail without harm."""

from lab.history.facts import TEXT_CHARS, Call, Conversation, Fact, Request
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.branches import off_branch
from lab.oracles.shared.context import END, describe, disturbance, lineage, own_events, provider_failed
from lab.oracles.shared.messages import denied_messages
from lab.oracles.shared.models import switches
from lab.oracles.shared.ownership import carried_across
from lab.oracles.shared.rests import next_rest
from lab.oracles.shared.upsets import first_upset, next_upset


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        _Condensing(history, conversation, judgement).check()
    return judgement


class _Condensing:
    def __init__(self, history: History, conversation: Conversation, judgement: Judgement) -> None:
        self._history, self._declared, self._name, self._judgement = history, conversation, conversation.name, judgement
        self._names = lineage(history, self._name)
        # A route that the lab does not know, or a damaged file, may change how it condenses.
        horizon = first_upset(history, self._name)
        self._requests = [each for each in history.requests_of(self._name) if each.seq < horizon]
        self._summaries = [each for name in self._names for each in history.requests_of(name, "summary")]
        self._errors = [each for each in own_events(history, self._name) if each.kind == "error"]

    def check(self) -> None:
        self._check_pairs()
        if self._summaries:
            self._check_messages()
        if self._declared.condenses:
            self._check_limit()
            for request in self._requests:
                if request.overflow:
                    self._check_overflow(request)
            self._check_failures()

    def _flag(self, code: str, message: str, since: Fact, proof: Fact, **more: str | None) -> None:
        across = carried_across(self._history, self._name, self._declared.seq, proof.seq)
        self._judgement.flag(code, message, since, proof, across=across, **more)

    def _check_pairs(self) -> None:
        log = self._history.log(self._name)
        places = {event.id: place for place, event in enumerate(log)}
        for each in self._history.condensations:
            if each.conversation != self._name or each.event_id not in places:
                continue
            self._judgement.exercised = True
            before, off = log[: places[each.event_id]], off_branch(self._history, self._name)
            actions = {event.call_id: event for event in before if event.kind == "action" and event not in off}
            results = {event.call_id: event for event in reversed(before) if event.kind in RESULT_KINDS}
            for call_id, action in actions.items():
                result = results.get(call_id)
                if result and result not in off and (action.id in each.forgotten) != (result.id in each.forgotten):
                    message = f"A condensation forgets one of the {describe(action)} and its result, and not the other."
                    how = {
                        "forgets": "result" if result.id in each.forgotten else "action",
                        "pending": carried_across(self._history, self._name, action.seq, result.seq),
                    }
                    self._judgement.flag("pair-split", message, action, result, each, **how)
                    return

    def _check_messages(self) -> None:
        """Flag messages that condensing lost. One that a crash left off the branch, or a hook refused, is not such."""
        history = self._history
        stored = {event.text for event in history.log(self._name) if event.kind == "user_message"}
        stored -= {event.text for event in off_branch(history, self._name)} | denied_messages(history, self._name)
        for send in (call for name in self._names for call in history.calls_of(name, "send", "queue")):
            first = next((each for each in self._summaries if send.ended_before(each.seq)), None)
            if first and send.outcome == "ok" and send.text in stored and send.text.strip():
                self._check_message(send, first)

    def _check_message(self, send: Call, first: Request) -> None:
        seen = any(self._holds(each, send.text) for each in self._history.requests if each.actor == "agent")
        horizon = next_upset(self._history, self._name, send.seq)
        for request in (each for each in self._history.requests_of(self._name) if each.seq < horizon):
            if request.seq < first.seq or self._holds(request, send.text):
                continue
            self._judgement.exercised = True
            given = self._given(send, request.seq)
            if not any(each.finished and each.text.strip() and self._holds(request, each.text) for each in given):
                message = f"Request {request.number} has neither the message {quoted(send.text)} nor a summary of it."
                empty = any(each.finished and not each.text.strip() for each in given)
                cause = disturbance(self._history, self._name, first.seq, request.seq)
                how = {"after": cause.kind, "summary": "empty" if empty else None}
                self._judgement.flag("message-lost", message, send, first, cause.fact, request, **how)
                return
            if not seen:
                message = f"The message {quoted(send.text)} was summarised before the model had seen it."
                self._judgement.flag("summarised-unseen", message, send, given[0], request)
                seen = True

    def _holds(self, request: Request, text: str) -> bool:
        start = text.strip()[:TEXT_CHARS]
        parts = (each.text for each in self._history.prompt_of(request) if each.role != "tool")
        return any(start in part or (len(part) > TEXT_CHARS and part[:TEXT_CHARS] in text) for part in parts)

    def _given(self, send: Call, until: int) -> list[Request]:
        """Return the summaries that were made from a message, or from another such summary."""
        sources, found = {send.seq}, []
        for summary in sorted(self._summaries, key=lambda each: each.seq):
            if summary.seq < until and sources.intersection(summary.quotes):
                sources.add(summary.seq)
                found.append(summary)
        return found

    def _check_limit(self) -> None:
        limit = self._declared.max_tokens
        if not limit:
            return
        switched = min((each.seq for each in switches(self._history, self._name)), default=END)  # to another limit
        requests = [each for each in self._requests if each.seq < switched]
        self._judgement.exercised |= bool(requests)
        if request := next((each for each in requests if each.words > limit), None):
            message = f"Request {request.number} has {request.words} words, and the limit is {limit} tokens."
            self._flag("over-limit", message, self._declared, request)

    def _check_overflow(self, request: Request) -> None:
        rest = next_rest(self._history, self._name, request.seq)
        if not rest or any(each.note == "limit" and request.seq < each.seq < rest.seq for each in self._errors):
            return
        self._judgement.exercised = True
        if not any(request.seq < each.seq < rest.seq for each in self._summaries):
            message = f"The provider said that request {request.number} was too long, and nothing was condensed."
            self._flag("overflow-ignored", message, request, rest, dialect=request.dialect)

    def _check_failures(self) -> None:
        """Flag a failed summary that ends a run silently, or ends one that only the number of events made condense."""
        history, name = self._history, self._name
        needed = [each.seq for each in self._requests if (each.status or 0) >= 400]
        needed += [call.seq for each in self._names for call in history.calls_for(each, "condense")]
        for summary in history.requests_of(name, "summary"):
            rest = next_rest(history, name, summary.seq)
            if not (provider_failed(summary) and rest):
                continue
            self._judgement.exercised = True
            later = [
                each for each in history.requests_of(name, "agent", "summary") if summary.seq < each.seq < rest.seq
            ]
            error = next((each for each in self._errors if summary.seq < each.seq < rest.seq), None)
            asked_for = any(call.open_at(summary.seq) for call in history.calls_for(name, "condense"))
            optional = not (self._declared.max_tokens or self._declared.forked_from or needed)
            if later or asked_for:
                continue
            if not error:
                message = "A summary failed, and the run ended with no error and no further request."
                self._judgement.flag("failure-silent", message, summary, rest)
            elif optional and error.note != "limit":
                message = f"A summary that the run could do without failed, and the run ended in {quoted(error.text)}."
                self._judgement.flag("failure-fatal", message, summary, error)
