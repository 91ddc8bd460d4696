"""Once an interrupt has stopped a run, nothing of that run goes on."""

from lab.history.facts import Call, Fact, Wait
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, last_status, running_actions
from lab.oracles.shared.ownership import deposed
from lab.oracles.shared.stalls import Stall, interference, server_held, stalled_calls
from lab.oracles.shared.subagents import actor_of
from lab.oracles.shared.tools import earlier_calls, outlives_its_action, tool_call


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for wait in history.waits:
        call = next((each for each in history.calls if each.seq == wait.ref), None) if wait.what == "gone" else None
        if not (call and call.conversation and call.op == "interrupt"):
            continue
        if not (server_held(history, call.seq, wait.seq) or deposed(history, call.conversation, call.server, call.seq)):
            _Interrupt(history, call, call.conversation, wait, judgement).check()
    for stall in stalled_calls(history):
        _check_stalled(history, stall, judgement)
    for call in history.calls:
        if call.op == "pause" and call.outcome == "ok" and call.conversation:
            _check_pause(history, call, call.conversation, judgement)
    return judgement


def _check_stalled(history: History, stall: Stall, judgement: Judgement) -> None:
    call, name = stall.call, stall.call.conversation or ""
    thinking = [each for each in history.requests_of(name) if each.seq < call.seq and each.open_at(stall.wait.seq)]
    waited = call.op == "interrupt" and thinking and stall.lasted_through(thinking[0])
    if waited and not interference(history, name, stall.wait.seq):
        message = f"An interrupt of {name!r} waited {stall.wait.seconds:.1f} s for the model, instead of stopping it."
        judgement.flag("ignored", message, thinking[0], call, stall.wait, status="running")


def _resumed(history: History, conversation: str, stop: Call) -> int:
    """Return the first call that may have started the conversation's work again. The turn that was stopped is none."""
    calls = [call for call in history.starters(conversation) if not call.ended_before(stop.seq)]
    stopped = next((call for call in calls if call.is_turn and call.seq < stop.seq), None)
    return next((call.seq for call in calls if call is not stopped), END)


class _Interrupt:
    """One interrupt, and what went on after it. `looked` ends the time that the work was given to go."""

    def __init__(self, history: History, call: Call, conversation: str, looked: Wait, judgement: Judgement) -> None:
        self._history, self._call, self._name, self._looked = history, call, conversation, looked
        self._judgement = judgement
        self._resumed = _resumed(history, conversation, call)
        self._actions = running_actions(history, conversation, call.seq)
        asked_to = history.calls_for(conversation, "condense")  # such a summary is no part of a run
        self._requests = [
            request
            for request in history.requests_of(conversation, "agent", "subagent", "summary")
            if not any(each.open_at(request.seq) for each in asked_to)
        ]
        signs: list[Fact] = [each for each in history.statuses_of(conversation) if each.status == "paused"]
        signs += [each for each in history.events if each.conversation == conversation and each.kind == "interrupt"]
        self._stopped = next((each for each in signs if call.seq < each.seq < looked.seq), None)

    def check(self) -> None:
        self._judgement.exercised |= bool(self._stopped)
        self._check_provider()
        self._check_commands()
        if self._stopped:
            self._check_nothing_starts()

    def _flag(self, code: str, what: str, *evidence: Fact | int | None, **circumstances: str | None) -> None:
        if not self._stopped and code in ("provider-open", "command-survives"):
            code, circumstances = "ignored", {"status": last_status(self._history, self._name, self._call.seq)}
        message = f"{self._name!r} was interrupted, and {what}."
        self._judgement.flag(code, message, self._call, self._stopped, *evidence, **circumstances)

    def _check_provider(self) -> None:
        life, looked = self._history.life(self._call.server, self._call.seq), self._looked
        faults = [each for each in self._history.faults if each.subject == "provider"]
        crowded = any(each is not life and each.open_at(looked.seq) for each in self._history.servers)
        if crowded or any(each.overlaps(self._call.seq, looked.seq) for each in faults):
            return  # the request may be another server's, or its hang-up may be stuck in the link
        for request in self._requests:
            if request.seq < self._call.seq and request.open_at(looked.seq) and not looked.met:
                what = f"its connection to the provider was still open {looked.seconds:.1f} s later"
                self._flag("provider-open", what, request, looked, actor=actor_of(request))

    def _check_commands(self) -> None:
        census = next((each for each in self._history.censuses if each.call == self._call.seq), None)
        left = [
            each
            for each in self._history.processes
            if census and each.seq == census.seq and each.call_id in self._actions and not self._looked.met
            if self._resumed > census.seq or each.started_t < self._call.t
        ]
        for last in {actor_of(tool_call(self._history, each.call_id)): each for each in left}.values():
            what = f"its command {quoted(last.command)} was still running {self._looked.seconds:.1f} s later"
            self._flag_command("command-survives", what, last.call_id, census)

    def _flag_command(self, code: str, what: str, call_id: str | None, proof: Fact | int | None) -> None:
        history = self._history
        call = tool_call(history, call_id)
        if call and not history.is_shell(call):
            via = next((each.via for each in history.effects if each.call_id == call_id), None)
            self._flag("tool-survives", what, proof, via=via, actor=actor_of(call))
            return
        if outlives_its_action(history, call_id, background_counts=True):
            self._flag("detached-survives", what, proof)
            return
        ahead = [each for each in history.effects if each.call_id in earlier_calls(history, call_id)]
        current = call_id in self._actions and not any(each.open_at(self._call.end_seq or END) for each in ahead)
        terminal = history.conversation(self._name).terminal or None
        if actor_of(call):  # it has a terminal of its own
            self._flag(code, what, proof, actor=actor_of(call))
        else:
            self._flag(code, what, proof, terminal=terminal, call="current" if current else None)

    def _check_nothing_starts(self) -> None:
        quiet = range(self._looked.seq, self._resumed)
        # The first of each actor, so that what a sub-agent does never hides what its parent does.
        for actor, request in {actor_of(each): each for each in reversed(self._requests) if each.seq in quiet}.items():
            self._flag("run-continues", "the model was asked again with no new run", request, actor=actor)
        flagged = set()
        made = {each.call_id for each in self._history.tool_calls if each.seq > self._call.seq}
        for effect in self._history.effects:
            late = effect.conversation == self._name and (effect.happened_seq or 0) in quiet
            actor = actor_of(tool_call(self._history, effect.call_id))
            if late and effect.call_id and effect.call_id in self._actions | made and actor not in flagged:
                what = f"effect {effect.name!r} happened after it had stopped"
                self._flag_command("effect-after-stop", what, effect.call_id, effect.happened_seq)
                flagged.add(actor)


def _check_pause(history: History, call: Call, conversation: str, judgement: Judgement) -> None:
    quiet = range(call.end_seq or END, _resumed(history, conversation, call))
    made = {each.call_id for each in history.tool_calls if each.conversation == conversation and each.seq in quiet}
    if effect := next((e for e in history.effects if e.call_id in made and (e.happened_seq or 0) in quiet), None):
        message = f"{conversation!r} was paused while the model thought, and its answer's effect {effect.name!r} ran."
        said = [each for each in history.statuses_of(conversation) if call.seq < each.seq < effect.seq]
        stopped = next((each for each in said if each.status == "paused"), None)
        status = "paused" if stopped else "running"
        judgement.flag("effect-after-pause", message, call, stopped, effect.happened_seq, status=status)
