"""The conversation's answers and statuses are those that the model in `lifecycle` predicts.

The model follows a history only while the order of things is certain: a call must come at rest, or while the provider
or a tool is parked. After anything else it has no opinion, until the conversation is next seen at rest.
"""

from dataclasses import replace

from faultlab import History, Judgement, facts, judging, kinds
from lab.agents.openhands.oracles.lifecycle import State, after, answer

_CHANGES = ("create", "send", "queue", "run", "approve", "reject", "pause", "interrupt", "delete")
_LOOKS = ("history", "status", "confirm", "fork")
_PASS_A_TOOL = ("run", "approve", "interrupt", "history", "status")  # all others wait for it, and then race
_ANSWERS = {"ok": "be accepted", "conflict": "get 409", "refused": "be refused"}


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations if history.servers else ():
        _Follower(history, conversation, judgement).follow()
    return judgement


def _is_call_as_text(request: facts.Request) -> bool:
    """Return whether an answer holds a call as text, as a model that is offered no tools may be told to write."""
    return not request.tools and "<function=" in request.text


class _Follower:
    def __init__(self, history: History, conversation: facts.Conversation, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation.name, judgement
        self._declared = conversation
        self._states: set[State] = set() if conversation.forked_from else {State("missing")}
        self._since: list[facts.Fact] = []  # what has happened since it was last seen at rest
        self._calm = True
        self._calls = history.calls_of(self._name)
        self._clients = {each.observer for each in history.sockets if each.client}
        self._requests = history.requests_of(self._name)

    def _horizon(self) -> int:
        """Return where the model's knowledge ends: at a second server, a fault, an unknown route or a hook's act."""
        history = self._history
        ends: list[facts.Fact] = [life for life in history.servers if life.server != history.servers[0].server]
        kinds = ("freeze", "disk", "damage", "deafen", "mcp")
        ends += [fault for fault in history.faults if fault.kind in kinds or fault.subject in ("api", "provider")]
        ends += [life for life in history.servers[1:] if life.pid1 or not life.keeps_secrets]
        ends += [e for e in history.points if e.parked and e.name.startswith(("store/", "code/", "webhook/", "mcp/"))]
        ends += [call for call in self._calls if call.op == "write" or call.purpose not in (None, "other-agent")]
        ends += [self._declared for hook in history.hooks if hook.conversation == self._name and hook.denied]
        ends += [effect for effect in history.effects if effect.via == "hook"]
        return min((each.seq for each in ends), default=judging.END)

    def follow(self) -> None:
        history = self._history
        met = (wait for wait in history.waits if wait.conversation == self._name and wait.met)
        rests = [wait for wait in met if wait.what == "settle" or wait.subject == kinds.WAITING]
        ends = [each for each in history.faults if each.kind in ("kill", "stop") and each.seq > self._declared.seq]
        moments: list[tuple[int, facts.Fact]] = [
            (each.seq, each) for each in (*self._calls, *self._requests, *rests, *ends)
        ]
        moments += [
            (each.end_seq, each) for each in self._requests if each.end_seq and (each.finished or not each.hung_up)
        ]
        horizon = self._horizon()
        for seq, fact in sorted(moments, key=lambda moment: moment[0]):
            if seq >= horizon:
                return
            if isinstance(fact, facts.Wait):
                self._at_rest(fact)
            elif self._states and isinstance(fact, facts.Call) and (fact.end_seq or judging.END) < horizon:
                self._call(fact)
            elif self._states and isinstance(fact, facts.Request):
                self._asked(fact) if seq == fact.seq else self._answered(fact)
            elif self._states and isinstance(fact, facts.Fault):
                sure = self._where(fact.seq, fact.seq) in ("rest", "thinking") and not self._overlapped(fact, fact.seq)
                self._apply(fact.kind if sure else None, fact)

    def _apply(self, happening: str | None, fact: facts.Fact) -> None:
        policy = self._policy(
            (fact.end_seq or judging.END) if isinstance(fact, facts.Request) and happening == "calls" else fact.seq
        )
        confirms = policy == "always"
        if happening == "calls" and policy not in ("always", "never"):
            happening = None
        found = [after(replace(state, confirms=confirms), happening) for state in self._states] if happening else [()]
        self._states = {state for each in found for state in each} if all(found) else set()
        self._calm &= all(state.status != "running" for state in self._states)
        self._since.append(fact)

    def _policy(self, seq: int) -> str:
        """Return the policy that the server last published. Whether it is the right one is CONFIG-DURABLE-001's."""
        own = (each for each in self._history.settings if each.conversation == self._name and each.seq < seq)
        said = [each.value for each in own if each.name == "confirm"]
        return said[-1] if said else self._declared.confirm

    def _where(self, first: int, last: int) -> str | None:
        """Return where the conversation surely was from one record to another."""
        if self._calm:
            return "rest"
        for point in self._history.points:
            if point.conversation == self._name and point.parked and point.open_at(first):
                if point.released and point.ended_before(last):
                    continue
                if point.name.startswith("effect/"):
                    return "tool"
                if any(
                    each.open_at(first) and not judging.answered(self._history, each, first) for each in self._requests
                ):
                    return "thinking" if not point.name.startswith("frame/") else None
        return None

    def _overlapped(self, fact: facts.Fact, last: int) -> bool:
        faults = [each for each in self._history.faults if each.kind in ("kill", "stop")]
        others = [*(call for call in self._calls if call.op not in ("history", "status")), *faults]
        return any(each is not fact and each.overlaps(fact.seq, last) for each in others)

    def _call(self, call: facts.Call) -> None:
        if call.op not in (*_CHANGES, *_LOOKS) or call.error == "refused":
            return
        last = call.end_seq or judging.END
        where = self._where(call.seq, last)
        sure = where and not self._overlapped(call, last) and (where != "tool" or call.op in _PASS_A_TOOL)
        sure = sure and call.client not in self._clients  # a client may hide an answer, or ask something else
        sure = sure and not self._hands_on_one_of_several(call, where)
        if not sure or call.outcome == "unknown" or call.busy or call.status in (405, 422) or self._failed_create(call):
            if call.op in (*_CHANGES, "confirm"):
                self._apply(None, call)
            return
        if where != "rest":
            self._states = {state for state in self._states if state.status == "running"}
        got = "ok" if call.outcome == "ok" else "conflict" if call.status == 409 else "refused"
        predicted = {answer(state, call.op) for state in self._states}
        if predicted and self._is_from_an_unknown_event(call):
            predicted = {"refused"}
        if predicted and got not in predicted and self._is_judged(call):
            status = min(state.status for state in self._states)
            message = (
                f"With {self._name!r} {status}, a {call.op} should {_ANSWERS[min(predicted)]}; it got {call.status}."
            )
            self._flag("wrong-answer", message, call, call.end_seq, op=call.op, status=status, got=got)
        elif call.op in _CHANGES:
            self._apply(call.op if got in predicted else None, call)

    def _hands_on_one_of_several(self, call: facts.Call, where: str | None) -> bool:
        """Return whether a call hands another agent one of several waiting messages, each of which gets a turn."""
        if call.op not in ("send", "queue", "run") or not self._history.calls_for(self._name, "other-agent"):
            return False
        return where != "rest" or len(judging.waiting_messages(self._history, self._name, call.seq + 1)) > 1

    def _is_from_an_unknown_event(self, call: facts.Call) -> bool:
        """Return whether a fork's text names an event to begin from that its source does not have."""
        return call.op == "fork" and bool(call.text) and not self._history.event(self._name, call.text)

    def _failed_create(self, call: facts.Call) -> bool:
        return call.op == "create" and call.outcome != "ok"

    def _is_judged(self, call: facts.Call) -> bool:
        """Return whether an answer is this contract's. A missing route, a lease or a taken name may explain it."""
        hidden = call.status == 404 and (len(self._history.servers) > 1 or bool(self._history.obstacles))
        return not hidden and not (call.op == "fork" and call.status == 409)

    def _asked(self, request: facts.Request) -> None:
        if any(each is not request and each.open_at(request.seq) for each in self._requests):
            self._apply(None, request)
        elif running := {state for state in self._states if state.status == "running"}:
            self._states = running
            self._apply("asked", request)
        else:
            status = min(state.status for state in self._states)
            message = f"The model was asked for {self._name!r}, which should have been {status}, with no run to do."
            step = "paused-with-message" if self._paused_with_a_message() else None
            self._flag("unexpected-run", message, request, status=status, after=self._last(), step=step)

    def _paused_with_a_message(self) -> bool:
        """Return whether a message and a pause both came while the model was asked one time."""
        calls = [each for each in self._since if isinstance(each, facts.Call)]
        during = ({call.op for call in calls if request.open_at(call.seq)} for request in self._requests)
        return any("pause" in ops and ops & {"send", "queue"} for ops in during)

    def _answered(self, request: facts.Request) -> None:
        calls = [each for each in self._history.tool_calls if each.request == request.seq]
        invalid = {event.call_id for event in self._history.events if event.note == "invalid"}
        tools = {None if call.call_id in invalid else call.tool for call in calls}
        happening: str | None = None
        if (request.quirk or request.expects in ("retry", "error")) and request.status == 200:
            happening = None  # that is for PROVIDER-QUIRK-001 to judge
        elif (request.status or 0) >= 400 or request.fault in ("garbage", "error"):
            happening = "failure"
        elif request.finished and not request.fault:
            if tools == {self._history.target.shell_tool}:
                happening = "calls"
            elif request.text.strip() and not (tools or _is_call_as_text(request)):
                happening = "text"
        self._apply(happening, request)

    def _last(self) -> str:
        ops = [
            each.op if isinstance(each, facts.Call) else each.kind
            for each in self._since
            if isinstance(each, facts.Call | facts.Fault)
        ]
        return ops[-1] if ops else "nothing"

    def _at_rest(self, wait: facts.Wait) -> None:
        history = self._history
        life = history.life(history.servers[0].server, wait.seq)
        said = [each for each in history.statuses_of(self._name) if life and life.seq < each.seq < wait.seq]
        seen = next((each for each in reversed(said) if not each.snapshot), said[0] if said else None)
        gone = any(call.op == "delete" and call.outcome != "fail" and call.seq < wait.seq for call in self._calls)
        if wait.what != "settle" and not (seen and seen.status == kinds.WAITING and self._waits_alone(wait)):
            return
        between_turns = history.calls_for(self._name, "other-agent") and judging.waiting_messages(
            history, self._name, wait.seq
        )
        if gone or seen is None or seen.status == "running" or between_turns:
            self._states = self._states if self._states == {State("missing")} else set()
            self._calm = True
            return
        predicted = {state.status for state in self._states}
        began = self._since[0].seq if self._since else wait.seq
        reported = any(
            e.conversation == self._name and e.kind == "error" and began < e.seq < wait.seq for e in history.events
        )
        if "running" in predicted and any(
            began < each.seq < wait.seq for each in judging.declined_images(history, self._name)
        ):
            predicted.add("finished")
        self._judgement.exercised |= bool(predicted and self._since)
        if predicted and seen.status not in (*predicted, "stuck", *(("error",) if reported else ())):
            wanted = " or ".join(sorted(predicted)).replace("running", "still running")
            message = f"After {self._last()}, {self._name!r} should be {wanted}, and it is {seen.status}."
            how = {"after": self._last(), "predicted": min(predicted), "seen": seen.status}
            self._flag("wrong-status", message, seen, wait, step=self._garbled(), **how)
        self._states, self._since, self._calm = {State(seen.status)}, [], True

    def _garbled(self) -> str | None:
        """Return the dialect of the last answer, if that held a chunk which is no JSON."""
        last = next((each for each in reversed(self._since) if isinstance(each, facts.Request)), None)
        return f"garbled-{last.dialect}" if last and last.fault == "garbage" else None

    def _waits_alone(self, wait: facts.Wait) -> bool:
        return not any(call.op in _CHANGES and call.overlaps(wait.began_seq + 1, wait.seq) for call in self._calls)

    def _flag(self, code: str, message: str, *evidence: facts.Fact | int | None, **circumstances: str | None) -> None:
        self._judgement.flag(code, message, *self._since[-4:], *evidence, **circumstances)
        self._states = set()
