"""Where each turn is one call, no tool acts for a turn, or for an answer of the model, that has failed."""

from lab.history.facts import Effect
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.tools import cause_of


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=bool(history.tool_calls) and any(call.ending for call in history.calls))
    for effect in (each for each in history.effects if each.happened_seq):
        _check_turn(history, effect, judgement)
        _check_answer(history, effect, judgement)
    return judgement


def _check_turn(history: History, effect: Effect, judgement: Judgement) -> None:
    """Flag an effect after its turn has failed. One that finished may have handed the work to a queue."""
    turns = [call for call in history.calls_of(effect.conversation) if call.is_turn and call.open_at(effect.seq)]
    ended = [e for e in turns if e.ending == "failed" and e.ended_before(effect.happened_seq or 0)]
    if turns and ended == turns:
        message = f"Effect {effect.name!r} happened after its turn had been reported as failed."
        judgement.flag("effect-after-end", message, effect, ended[-1].end_seq, effect.happened_seq)


def _check_answer(history: History, effect: Effect, judgement: Judgement) -> None:
    """Flag a call that began after its answer had failed. An agent may run a call as soon as it has all of it."""
    call = cause_of(history, effect)
    request = next((each for each in history.requests if call and each.seq == call.request), None)
    if not (call and request and request.fault == "error" and request.ended_before(effect.seq)):
        return
    pauses = (each for each in history.points if each.parked and call.seq < each.seq < (request.end_seq or 0))
    if any(pauses):  # or else the error came so close behind the call that the agent may not have seen it
        message = f"The provider said that its answer had failed, and effect {effect.name!r} of it then happened."
        judgement.flag("failed-answer-acted-on", message, call, request.end_seq, effect.happened_seq)
