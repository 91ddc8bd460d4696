"""What a client is told of a tool call is what became of it."""

from lab.history.facts import ToolCall, Update
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import END, Disturbance, disturbance
from lab.oracles.shared.tools import cause_of, effects_of, is_only_an_effect


def judge(history: History) -> Judgement:
    """Judge the last status of each call that the lab wrote, since the sink knows how those went."""
    judgement = Judgement()
    for call in history.tool_calls:
        replays = (each.seq for each in history.turns_of(call.conversation, "replay") if each.seq > call.seq)
        namesakes = (each.seq for each in history.tool_calls if each.call_id == call.call_id and each.seq > call.seq)
        own = range(call.seq, min([*replays, *namesakes], default=END))
        told = [each for each in history.updates if each.call_id == call.call_id and each.status and each.seq in own]
        if told and is_only_an_effect(history, call):
            _check(history, call, told[-1], judgement)
    return judgement


def _check(history: History, call: ToolCall, last: Update, judgement: Judgement) -> None:
    effects = [each for each in effects_of(history, call.call_id) if cause_of(history, each) is call]
    turn = next((each for each in reversed(history.turns_of(call.conversation)) if each.open_at(call.seq)), None)
    cause = disturbance(history, call.conversation, call.seq, last.seq)
    sends = (each for each in history.calls_of(call.conversation, "send") if call.seq < each.seq < last.seq)
    if not cause.fact and (send := next(sends, None)):
        cause = Disturbance("message", send)
    cuts = (each for each in history.faults if each.subject == "provider" and call.seq < each.seq < last.seq)
    if not cause.fact and (cut := next(cuts, None)):
        cause = Disturbance("broken-stream", cut)
    judgement.exercised = True

    def flag(code: str, what: str, **more: str) -> None:
        message = f"A tool call's last status is {last.status}, though {what}."
        judgement.flag(code, message, call, *effects[-1:], cause.fact, last, after=cause.kind, **more)

    if any(each.fails for each in effects):  # a tool may have done its job when it reports a command's failure
        return
    done = any(each.ended_before(last.seq) and not each.hung_up for each in effects)
    if last.status == "completed" and not done:
        if not effects:
            flag("false-success", "its command never ran", command="never-ran")
        elif effects[-1].hung_up:
            flag("false-success", "its command was killed", command="killed")
        else:
            flag("false-success", "its command was still running", command="running")
    elif last.status == "failed" and done and not cause.fact and all(f.kind == "control" for f in history.faults):
        flag("false-failure", "its command succeeded")
    elif last.status in ("pending", "running") and turn and turn.ending == "finished" and done:
        flag("left-open", "its command and its turn have finished")
