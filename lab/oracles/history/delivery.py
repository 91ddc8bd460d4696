"""An acknowledged message is shown to the model, once."""

from collections import Counter

from lab.history.facts import TEXT_CHARS, Call, Request, Wait
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.runs.loops import used_all_steps
from lab.oracles.shared.branches import off_branch
from lab.oracles.shared.context import END, disturbance, last_status, recovery, was_taken
from lab.oracles.shared.messages import declined_images, denied_messages, doubled_messages, is_for_an_earlier_message
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.stalls import hang, interference
from lab.oracles.shared.upsets import first_unknown_write, next_upset

_DEFERRING = ("error", "stuck", "waiting_for_confirmation")


def judge(history: History) -> Judgement:
    judgement, overlaps = Judgement(), Overlaps(history)
    for conversation in history.conversations:
        _Messages(history, overlaps, conversation.name, judgement).check()
    return judgement


class _Messages:
    def __init__(self, history: History, overlaps: Overlaps, conversation: str, judgement: Judgement) -> None:
        self._history, self._overlaps, self._name, self._judgement = history, overlaps, conversation, judgement
        self._requests, self._settles = history.requests_of(conversation), history.waits_of(conversation, "settle")
        self._sends = [call for call in history.calls if call.op in ("send", "queue") and call.outcome != "fail"]
        self._sent = Counter(call.text[:TEXT_CHARS] for call in self._sends)
        self._parts = {request.seq: self._count_parts(request) for request in self._requests}
        self._dropped = {event.text for event in off_branch(history, conversation)}
        self._last_chunk = {chunk.request: chunk.seq for chunk in history.chunks}

    def check(self) -> None:
        denied = denied_messages(self._history, self._name)
        for send, request in doubled_messages(self._history, self._name):
            if request.seq <= first_unknown_write(self._history, self._name):  # which may have been a send
                message = f"The message {quoted(send.text)} was sent once, and request {request.number} holds it twice."
                cause = disturbance(self._history, self._name, send.seq, request.seq)
                self._judgement.flag("doubled", message, send, cause.fact, request, after=cause.kind)
        for send in self._sends:
            is_owed = send.conversation == self._name and send.text.strip() and send.text not in denied
            if is_owed and send.outcome == "ok" and send.end_seq and was_taken(self._history, send):
                self._check_shown(send, send.end_seq)

    def _count_parts(self, request: Request) -> Counter[str]:
        return Counter(each.text[:TEXT_CHARS] for each in self._history.prompt_of(request) if each.role == "user")

    def _shows(self, request: Request, send: Call) -> bool:
        """Return whether a request holds a message. A part may be several run together, and may have been cut short."""
        text, parts = send.text[:TEXT_CHARS], self._parts[request.seq]
        return text in parts or any(
            part not in self._sent and (text in part or len(part) == TEXT_CHARS) for part in parts
        )

    def _check_shown(self, send: Call, acknowledged: int) -> None:
        horizon = next_upset(self._history, self._name, send.seq)
        later = [request for request in self._requests if send.seq < request.seq < horizon]
        fresh_from = self._fresh_from(send, acknowledged)
        fresh = (request for request in later if request.seq > fresh_from)
        due = next((each for each in fresh if not is_for_an_earlier_message(self._history, each, send)), None)
        shown = any(self._shows(request, send) for request in later)
        self._judgement.exercised |= shown
        thinking = any(request.open_at(send.seq) for request in self._requests)  # the status may come later
        status = "running" if thinking else last_status(self._history, self._name, send.seq)
        summaries = [each for each in self._history.requests_of(self._name, "summary") if each.seq > send.seq]
        dropped = send.text in self._dropped
        if any(send.seq in each.quotes for each in summaries if not due or each.seq < due.seq) and not dropped:
            return  # what became of it then is a matter of condensing
        if due and not self._shows(due, send):
            cause = disturbance(self._history, self._name, send.seq, due.seq, faults_first=True)
            message = f"The message {quoted(send.text)} was acknowledged, and the model's next request lacks it."
            how = {"branch": "off" if dropped else None, "recovery": recovery(self._history, cause)}
            how["overlap"] = self._overlaps.during(self._name, send.seq, send.seq, until=due.seq)
            self._judgement.flag("skipped", message, send, cause.fact, due, after=cause.kind, status=status, **how)
        elif not shown and send.op == "send" and not send.busy and (rest := self._rest_after(send, horizon)):
            message = (
                f"The message {quoted(send.text)} was acknowledged with a run, and the conversation came to rest "
                "without the model ever seeing it."
            )
            cause = disturbance(self._history, self._name, send.seq, rest.seq)
            after = cause.kind if cause.fact else None
            self._judgement.flag("never-delivered", message, send, acknowledged, rest, status=status, after=after)

    def _fresh_from(self, send: Call, acknowledged: int) -> int:
        """Return the record after which a request was surely put together with the message already stored.

        One that was on its way when the message came, and each retry of it, rightly lacks the message.
        """
        if self._history.target.stores_on_ack and self._was_quiet(send, acknowledged):
            return acknowledged
        answered = [self._last_chunk.get(each.seq, 0) for each in self._requests if each.finished and not each.fault]
        settled = [wait.seq for wait in self._settles if wait.met]
        if self._history.target.send_while_running not in ("join", "reject"):  # it may wait for a run of its own
            return min((seq for seq in settled if seq > acknowledged), default=END)
        alone = [
            life.seq
            for life in self._history.servers
            if all(other.ended_before(life.seq) for other in self._history.servers if other.seq < life.seq)
        ]
        return min((seq for seq in (*answered, *settled, *alone) if seq > acknowledged), default=END)

    def _was_quiet(self, send: Call, acknowledged: int) -> bool:
        """Return whether every run that had been asked for was over when the message was sent."""
        asked = [call for call in self._history.starters(self._name) if call is not send and call.seq < acknowledged]
        if not all(call.ended_before(send.seq) for call in asked):
            return False
        since = max((call.end_seq or 0 for call in asked), default=0)
        life = self._history.life(send.server, send.seq)
        others = [each for each in self._history.servers if each is not life and each.open_at(send.seq)]
        if not asked or (life and life.seq > since and not others):
            return True
        if any(wait.met and since < wait.seq < send.seq for wait in self._settles):
            return True
        before = [request for request in self._requests if request.seq < send.seq]
        statuses = [each for each in self._history.statuses_of(self._name) if each.seq < send.seq]
        others_sent = [
            e for e in self._history.calls_of(self._name, "send", "queue") if e is not send and e.seq < acknowledged
        ]
        # A message that comes as a run finishes makes it idle in passing, and the run goes on.
        return (
            bool(before and statuses)
            and not self._history.calls_for(self._name, "goal")  # each of its rounds finishes in passing
            and asked[-1].seq < before[-1].seq < statuses[-1].seq
            and statuses[-1].status not in ("running", "idle")
            and all(self._shows(before[-1], call) for call in others_sent if call.outcome != "fail")
        )

    def _rest_after(self, send: Call, horizon: int) -> Wait | None:
        """Return where the conversation came to rest, unless something deferred the message to a later run."""
        history, name = self._history, self._name
        for wait in (each for each in self._settles if each.seq < horizon):
            idle = wait.reason == "starting" and hang(history, wait) and not interference(history, name, wait.seq)
            if send.ended_before(wait.began_seq + 1) and (wait.met or idle):
                deferred = (
                    self._was_stopped(send, wait)
                    or any(s.status in _DEFERRING and send.seq < s.seq < wait.seq for s in history.statuses_of(name))
                    or any(call.overlaps(send.seq, wait.seq) for call in history.calls_of(name, "reject"))
                    or any(send.seq < each.seq < wait.seq for each in declined_images(history, name))
                    or used_all_steps(history, name, wait.seq)
                    or any(hook.denied and send.seq < hook.seq < wait.seq for hook in history.hooks)
                )
                return None if deferred else wait
        return None

    def _was_stopped(self, send: Call, rest: Wait) -> bool:
        """Return whether something ended the run of a message. A pause or an interrupt that did so leaves it paused."""
        history, name = self._history, self._name
        cause = disturbance(history, name, send.seq, rest.seq, faults_first=True)
        if cause.kind not in ("pause", "interrupt") or not history.target.stores_on_ack or not history.can("pause"):
            return bool(cause.fact)
        told = [each.status for each in history.statuses_of(name) if send.seq < each.seq < rest.seq]
        deleted = any(call.overlaps(send.seq, rest.seq) for call in history.calls_of(name, "delete"))
        return deleted or "paused" in (*told, last_status(history, name, send.seq))
