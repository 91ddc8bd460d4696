"""A provider's quirk comes to the same result, a retry or a visible error, and never to a silently wrong answer."""

from lab.history.facts import Event, Request, ToolCall
from lab.history.history import History
from lab.history.kinds import RUN_OPS
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, disturbance
from lab.oracles.shared.rests import at_rest


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for request in history.requests:
        name = request.conversation
        is_quirked = request.quirk and request.actor == "agent"
        if is_quirked and at_rest(history, name) and not disturbance(history, name, request.seq, END).fact:
            judgement.exercised = True
            _Quirked(history, request, judgement).check()
    return judgement


def told_failures(history: History) -> list[Event]:
    """Return the failed statuses and turns as error events, for an agent whose log holds no errors."""
    if history.target.stores_on_ack:
        return []
    signs = [(each.seq, each.conversation, "an error") for each in history.statuses if each.status == "error"]
    signs += [
        (turn.end_seq, turn.conversation, turn.error or turn.ending or "")
        for turn in history.turns
        if turn.kind == "prompt" and turn.end_seq and turn.ending != "finished"
    ]
    return [Event(seq=seq, conversation=name, id="", kind="error", text=text) for seq, name, text in sorted(signs)]


class _Quirked:
    def __init__(self, history: History, request: Request, judgement: Judgement) -> None:
        self._history, self._request, self._judgement = history, request, judgement
        name = request.conversation
        self._calls = [each for each in history.tool_calls if each.request == request.seq]
        sends = (call.seq for call in history.calls_of(name, *RUN_OPS) if call.seq > request.seq)
        rests = [each.seq for each in history.waits_of(name, "settle") if each.met and each.seq > request.seq]
        until = next((seq for seq in sends if rests and seq > rests[0]), END)
        self._later = [each for each in history.requests_of(name) if request.seq < each.seq < until]
        told = [*history.log(name), *(each for each in told_failures(history) if each.conversation == name)]
        self._events = [each for each in told if request.seq < each.seq < until]

    def _first(self, kind: str, text: str | None = None) -> Event | None:
        return next((each for each in self._events if each.kind == kind and text in (None, each.text)), None)

    def _flag(self, code: str, what: str, proof: Event | None, answer: str | None = None) -> None:
        request = self._request
        message = f"The provider's answer had the quirk {request.quirk}, and {what}."
        how = {"quirk": request.quirk or "", "dialect": request.dialect, "answer": answer}
        self._judgement.flag(code, message, request, request.end_seq, proof, **how)

    def check(self) -> None:
        request, error = self._request, self._first("error")
        if request.expects == "same":
            self._check_same(error or self._first("tool_error"))
        elif self._calls:
            self._check_refused(self._calls[0], error)
        elif request.text and (stored := self._first("agent_message", request.text)) and not (error or self._later):
            self._flag("silently-wrong", f"{quoted(stored.text)} was stored as the whole answer, with no sign", stored)
        elif not (error or self._later):
            self._flag("silently-wrong", "the run ended with no error and no second attempt", None)
        elif request.expects == "retry" and not self._later and self._had_attempts_left():
            what = f"the run ended in {quoted(error.text if error else '')} with attempts left"
            self._flag("not-retried", what, error)

    def _had_attempts_left(self) -> bool:
        request, failed = self._request, 0
        for each in reversed([e for e in self._history.requests_of(request.conversation) if e.seq <= request.seq]):
            if each.finished and each is not request:
                break
            failed += 1
        return failed < self._history.conversation(request.conversation).attempts

    def _check_same(self, error: Event | None) -> None:
        request = self._request
        actions = [each for each in self._events if each.kind == "action"]
        lost = [
            call
            for call in self._calls
            if not any(each.call_id == call.call_id and _asks(self._history, call, each) for each in actions)
        ]
        answered = self._calls or not request.text or self._first("agent_message", request.text)
        if not lost and answered:
            ran = {each.call_id for each in self._events if each.kind in ("observation", "rejection", "tool_error")}
            if self._later and any(call.call_id not in ran for call in self._calls):
                self._flag("silently-wrong", "its call was never run", actions[0])
        elif error:
            self._flag("broken", f"the server could not read it: {quoted(error.text)}", error)
        elif lost:
            what = f"its call {quoted(lost[0].arguments)} was lost or changed"
            self._flag("silently-wrong", what, next(iter(actions), None), "changed" if actions else "lost")
        elif not any(each.seq > request.seq for each in self._history.unknown_writes(request.conversation)):
            stored = self._first("agent_message")
            what = f"{quoted(request.text)} became {quoted(stored.text) if stored else 'nothing'}"
            is_changed = stored and stored.text and not request.text.startswith(stored.text)
            self._flag("silently-wrong", what, stored, "changed" if is_changed else "lost")

    def _check_refused(self, call: ToolCall, error: Event | None) -> None:
        results = {each.kind: each for each in self._events if each.call_id == call.call_id}
        if "observation" in results:
            self._flag("silently-wrong", "its call was run all the same", results["observation"])
        elif not ("tool_error" in results or error or self._later):
            self._flag("silently-wrong", "its call was dropped without a word", None)


def _asks(history: History, call: ToolCall, action: Event) -> bool:
    """Return whether an action shows its call's command. Another tool's is trusted: its arguments may be rewritten."""
    return history.command_of(call) in (None, action.text)
