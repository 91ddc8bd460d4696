"""Runs and goals keep to their limits, end, and say truly why."""

from lab.history.facts import Call, Conversation, Event, Fact, Goal, Request, Wait
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import END, all_requests, disturbance, follows_events, own_events, provider_failed
from lab.oracles.shared.ownership import carried_across, several_servers
from lab.oracles.shared.rests import at_rest, next_rest
from lab.oracles.shared.upsets import first_unknown_write


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        if conversation.imported:
            continue
        own = Judgement()
        _check_steps(history, conversation, own)
        if history.can("history"):
            _check_errors(history, conversation, own)
        _Goals(history, conversation.name, own).check()
        # A route that the lab does not know may change a limit or end a loop, from then on.
        horizon = first_unknown_write(history, conversation.name)
        before = [each for each in own.violations if max(each.evidence) < horizon]
        judgement.violations += before
        judgement.unjudged += own.unjudged
        judgement.exercised |= bool(before) or (own.exercised and horizon == END)
    return judgement


def used_all_steps(history: History, conversation: str, seq: int) -> bool:
    """Return whether the run that ended by a record may have reached its limit.

    A summary takes a step, and so may an action that was waiting. An approval that is no `run` may keep the count.
    """
    starters = [e for e in history.starters(conversation) if e.op != "approve" or "run" in history.target.consent_by]
    began = max((call.seq for call in starters if call.seq < seq), default=0)
    rests = [wait.seq for wait in history.waits_of(conversation, "settle") if wait.met and wait.seq < began]
    asked = [each for each in history.requests_of(conversation, "agent", "summary") if each.seq < seq]
    since = [each for each in asked if each.seq > max(rests, default=0)]
    limit = history.conversation(conversation).max_steps
    return limit is not None and len(since) + (len(since) < len(asked) or bool(rests)) >= limit


def _was_published(history: History, fact: Fact) -> bool:
    """Return whether the lab heard an event live. Of one first seen in a read, it does not know when it came about."""
    return any(frame.seq == fact.seq for frame in history.frames)


def _check_steps(history: History, conversation: Conversation, judgement: Judgement) -> None:
    """Flag a run with more steps than its limit.

    A run may begin at a call that asks for one, at a judge's ruling, and in a server that takes up the runs of another.
    A message that comes during a run is owed one more.
    """
    name, limit = conversation.name, conversation.max_steps
    if limit is None:
        return
    steps: list[Request] = []
    allowed = 0
    rests = [wait.seq for wait in history.waits_of(name, "settle") if wait.met]
    starts = (*history.starters(name), *(life for life in history.servers[1:] if life.recovers))
    for fact in sorted((*starts, *history.requests_of(name, "agent", "judge")), key=lambda each: each.seq):
        rested = any(steps and steps[-1].seq < seq < fact.seq for seq in rests)
        if not (isinstance(fact, Request) and fact.actor == "agent"):
            steps, allowed = ([], limit) if rested else (steps, allowed + limit)
        elif fact.finished and not fact.fault:
            steps.append(fact)
            judgement.exercised |= len(steps) >= limit
            if len(steps) > max(allowed, limit):
                message = f"A run of {name!r} took more than its limit of {limit} steps."
                across = carried_across(history, name, conversation.seq, fact.seq) or "nothing"
                judgement.flag("over-limit", message, conversation, steps[0], fact, of="steps", across=across)
                return


def _check_errors(history: History, conversation: Conversation, judgement: Judgement) -> None:
    name = conversation.name
    errors = [event for event in own_events(history, name) if event.kind == "error"]
    for error in errors:
        if error.note == "limit" and (limit := conversation.max_steps) and _came_too_soon(history, error):
            message = f"A run of {name!r} says that it reached its limit, before it had taken {limit} steps."
            judgement.flag("wrong-reason", message, conversation, error, of="steps")
    for status in history.statuses_of(name):
        began = [call for call in history.starters(name) if call.seq < status.seq]
        life = history.life(status.server, status.seq)
        if status.status != "error" or status.snapshot or not (began and life and life.seq < began[-1].seq):
            continue
        if rest := next_rest(history, name, status.seq):
            judgement.exercised = True
            if not _says_why(history, began[-1], rest, errors) and _is_new(history, name, status.seq):
                message = f"A run of {name!r} ended with the status error, and no event says why."
                judgement.flag("failed-silently", message, began[-1], status, rest)


def _came_too_soon(history: History, error: Event) -> bool:
    """Return whether no run that an error may belong to had used all its steps. One from a read may be any run's."""
    name, ends = error.conversation, [error.seq]
    if not _was_published(history, error):
        if follows_events(history):
            return False
        ends += [call.seq for call in history.starters(name) if call.seq < error.seq]
    return not any(used_all_steps(history, name, seq) for seq in ends)


def _says_why(history: History, start: Call, rest: Wait, errors: list[Event]) -> bool:
    """Return whether a failed run gave a reason, or may have: in an event, or in the answer to its call or turn."""
    name, until = start.conversation or "", rest.seq
    if not follows_events(history):
        until = next((read.end_seq or END for read in history.reads_of(name, "rest") if read.seq > rest.seq), 0)
    in_turn = any(turn.error and start.seq < turn.seq < rest.seq for turn in history.turns_of(name))
    return not until or in_turn or bool(start.answer) or any(start.seq < each.seq <= until for each in errors)


def _is_new(history: History, conversation: str, seq: int) -> bool:
    """Return whether a failure is the work of the last call alone, and of no run or crash before it."""
    *earlier, last = [call for call in history.starters(conversation) if call.seq < seq]
    rests = [wait.seq for wait in history.waits_of(conversation, "settle") if wait.met and wait.seq < last.seq]
    since = max(rests, default=0)
    broken = disturbance(history, conversation, since, seq, faults_first=True).fact
    return not broken and all(call.seq < since for call in earlier) and not several_servers(history)


class _Goals:
    def __init__(self, history: History, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement
        own = {event.id for event in own_events(history, conversation)}
        self._all = {goal.event_id: goal for goal in history.goals if goal.conversation == conversation}
        self._goals = [goal for goal in self._all.values() if goal.event_id in own and _was_published(history, goal)]
        self._calls = history.calls_for(conversation, "goal")
        # A hook's judge cannot be told from a goal's.
        self._hooked = any(hook.conversation == conversation for hook in history.hooks)
        self._rulings = [each for each in history.requests_of(conversation, "judge") if each.finished]

    def check(self) -> None:
        for goal in self._goals:
            began = next((call for call in reversed(self._calls) if call.seq < goal.seq), None)
            if began and goal.status != "running":
                self._judgement.exercised = True
                self._check_reason(goal, began.seq)
                self._check_over(goal)
        for call, following in zip(self._calls, [*self._calls[1:], None], strict=False):
            self._check_rounds(call.seq, following.seq if following else END)
        self._check_stops()
        stored = [self._all[event.id] for event in self._history.log(self._name) if event.id in self._all]
        if stored and stored[-1].status == "running" and at_rest(self._history, self._name):
            cause = disturbance(self._history, self._name, stored[-1].seq, END)
            message = f"{self._name!r} is at rest, and its log says that its goal is still being pursued."
            self._judgement.flag("still-running", message, stored[-1], cause.fact, after=cause.kind)

    def _check_rounds(self, first: int, last: int) -> None:
        limits = [goal.max_rounds for goal in self._goals if first < goal.seq < last and goal.max_rounds]
        rulings = [each for each in self._rulings if first < each.seq < last]
        if limits and len(rulings) > limits[0] and not self._hooked:
            message = f"A goal of {self._name!r} went on for more than its limit of {limits[0]} rounds."
            self._judgement.flag("over-limit", message, first, rulings[limits[0]], of="rounds")

    def _check_reason(self, goal: Goal, began: int) -> None:
        history, name = self._history, self._name
        rulings = [each for each in self._rulings if began < each.seq < goal.seq]
        approved = rulings[-1].approves if rulings else False
        why = None
        if goal.status == "complete" and approved is False:
            why = "no judge had said so"
        elif goal.status == "capped" and approved:
            why = "its judge had said that it was complete"
        elif goal.status == "capped" and goal.rounds < (goal.max_rounds or 0):
            why = "it had rounds left"
        elif goal.status == "interrupted":
            calls = [*history.calls_of(name, "send", "queue"), *history.calls_for(name, "goal-stop")]
            troubles = [*calls, *filter(provider_failed, all_requests(history, name)), *history.faults]
            failed = any(each.status == "error" and began < each.seq < goal.seq for each in history.statuses_of(name))
            broken = failed or disturbance(history, name, began, goal.seq).fact
            if not (broken or any(each.overlaps(began, goal.seq) for each in troubles)):
                why = "nothing had stopped it"
        if why:
            message = f"The goal of {name!r} ended as {goal.status}, though {why}."
            self._judgement.flag("wrong-reason", message, began, *rulings[-1:], goal, of="goal", says=goal.status)

    def _check_over(self, goal: Goal) -> None:
        """Flag a request after a goal has ended. An interrupted goal may leave its last run going."""
        starters = (call.seq for call in self._history.starters(self._name) if not call.ended_before(goal.seq))
        quiet = range(goal.seq, next(starters, END))
        late = next((each for each in self._history.requests_of(self._name) if each.seq in quiet), None)
        if late and goal.status != "interrupted":
            message = f"The goal of {self._name!r} ended as {goal.status}, and the model was asked again."
            self._judgement.flag("goes-on", message, goal, late, after=goal.status)

    def _check_stops(self) -> None:
        """Flag a judge that is asked after a stop. One may be on its way, but not after an answer that came later."""
        for stop in self._history.calls_for(self._name, "goal-stop") if not self._hooked else ():
            done = stop.end_seq or END
            quiet = range(done, next((call.seq for call in self._calls if not call.ended_before(stop.seq)), END))
            asked = {each.seq for each in self._history.requests_of(self._name)}
            answers = (e.seq for e in self._history.chunks if e.finishes and e.request in asked and e.seq in quiet)
            after = range(next(answers, END), quiet.stop)
            late = next((each for each in self._history.requests_of(self._name, "judge") if each.seq in after), None)
            if late and stop.outcome == "ok":
                message = f"The goal of {self._name!r} was stopped, and a judge was still asked about it."
                self._judgement.flag("goes-on", message, stop, late, after="stop")
