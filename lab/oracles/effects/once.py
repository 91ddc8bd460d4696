"""An effect on the outside world happens at most once."""

from collections import defaultdict
from itertools import pairwise

from lab.history.facts import Effect
from lab.history.history import History
from lab.history.kinds import RUN_OPS
from lab.oracles.judgement import Judgement
from lab.oracles.shared.circumstances import action_context, details
from lab.oracles.shared.context import disturbance
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.ownership import deposed
from lab.oracles.shared.tools import results_of, route_kind, shows_result, tool_call, was_shown


def judge(history: History) -> Judgement:
    judgement, overlaps = Judgement(), Overlaps(history)
    witnessed = [effect for effect in history.effects if effect.happened_seq]
    by_cause: dict[object, dict[str, list[Effect]]] = defaultdict(lambda: defaultdict(list))
    for effect in witnessed:
        cause = effect.token, effect.call_id, effect.call, route_kind(effect.route), *effect.suspects
        by_cause[cause][effect.conversation].append(effect)
    for by_conversation in by_cause.values():
        for first, second in pairwise(each[0] for each in by_conversation.values()):
            _flag_fork(first, second, judgement)
        for effects in by_conversation.values():
            _check_once(history, overlaps, effects, judgement)
    firsts = {(effect.call_id, route_kind(effect.route)): effect for effect in reversed(witnessed)}
    for (_, route), second in firsts.items():
        if second.repeats and (second.repeats, route) in firsts:
            _flag_second_try(history, overlaps, firsts[second.repeats, route], second, judgement)
    return judgement


def _check_once(history: History, overlaps: Overlaps, effects: list[Effect], judgement: Judgement) -> None:
    first, count = effects[0], len(effects)
    has_cause = bool(first.call_id or first.call)
    if first.via == "hook":  # it runs at each of its moments
        return
    if count == 1:
        judgement.exercised = True
    elif has_cause and (repeat := next((pair for pair in pairwise(effects) if _ran_again(history, *pair)), None)):
        _flag_repeat(history, overlaps, *repeat, count, judgement)
    else:
        why = "its command may repeat it by itself" if has_cause else "no one action was found for it"
        judgement.unjudged.append(f"effect {first.name!r} happened {count} times, and {why}")


def _ran_again(history: History, first: Effect, second: Effect) -> bool:
    """Return whether an action ran twice. If it may loop, that takes a new server, or a run that found it open."""
    # A tool may ask the service for two different things. To ask again after a failure is a repeat, in any words.
    is_another = first.via == "service" and first.body != second.body and not (first.answer or first.hung_up)
    if not (first.may_loop or is_another) or any(first.seq < life.seq < second.seq for life in history.servers):
        return True
    name = first.conversation
    ended = [each.seq for each in history.statuses_of(name) if each.status != "running" and each.seq > first.seq]
    resumed = bool(ended) and any(ended[0] < call.seq < second.seq for call in history.starters(name))
    closed = any(each.seq < second.seq for each in results_of(history, first.call_id))
    closed |= not history.can("history") and was_shown(history, name, first.call_id, first.seq, second.seq)
    return bool(first.call_id) and resumed and not closed


def _flag_fork(first: Effect, second: Effect, judgement: Judgement) -> None:
    where = f"in {first.conversation!r} and again in {second.conversation!r}"
    message = f"Effect {first.name!r} happened {where}, which share its action through a fork."
    judgement.flag("repeated-in-fork", message, first.happened_seq, second.happened_seq)


def _flag_repeat(
    history: History, overlaps: Overlaps, first: Effect, second: Effect, count: int, judgement: Judgement
) -> None:
    name = first.conversation
    forks = [call for call in history.calls_of(name, "fork") if call.seq < second.seq and call.outcome == "ok"]
    declared = [each for each in history.conversations if each.forked_from == name]
    if count - 1 <= len(forks) - len(declared):  # forks made by raw requests, whose effects look like their source's
        _flag_fork(first, second, judgement)
        return
    context = action_context(history, overlaps, name, first.call_id)
    cause = disturbance(history, name, first.seq, second.seq)
    how = context.circumstances | details(history, name, cause) | {"after": cause.kind}
    finished = was_shown(history, name, first.call_id, first.seq, (cause.fact or second).seq)
    how["stage"] = "finished" if finished else "in-flight"
    if any(deposed(history, name, each.server, each.seq) for each in (first, second)):
        how |= {"after": "takeover", "by": "two-servers" if first.server != second.server else None}
    resumed = [call for call in history.calls_of(name, *RUN_OPS) if first.seq < call.seq < second.seq]
    proof = (*context.evidence[:2], first.happened_seq, cause.fact, *resumed[-1:], second.happened_seq)
    message = f"Effect {first.name!r} happened {'twice' if count == 2 else f'{count} times'} for one action."
    judgement.flag("duplicated", message, *proof, **how)


def _flag_second_try(history: History, overlaps: Overlaps, first: Effect, second: Effect, judgement: Judgement) -> None:
    """Flag an effect that happened for a call, and again for the call with which the model tried once more."""
    if not (call := tool_call(history, second.call_id)):
        return
    request = next(each for each in history.requests if each.seq == call.request)
    results = results_of(history, first.call_id)
    if not shows_result(history, request, first.call_id):
        shown, why = "hidden", "was shown no result of its first call"
    elif results and all(result.note == "not_done" for result in results):
        shown, why = "denied", "was told that its first call did not complete"
    else:
        shown, why = "in-doubt", "was not told that its first call had succeeded"
    context = action_context(history, overlaps, first.conversation, first.call_id, until=request.seq)
    message = f"Effect {first.name!r} happened twice: the model {why}, and called again."
    proof = (*context.evidence, first.happened_seq, request, second.happened_seq)
    tool = "shell" if history.is_shell(call) else "other"
    judgement.flag("repeated-by-model", message, *proof, first=shown, tool=tool, **context.circumstances)
