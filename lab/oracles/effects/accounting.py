"""Effects on the outside world happen at most once, and leave a trace."""

from collections import defaultdict
from itertools import pairwise

from lab.history.facts import Effect, Fact, ToolCall
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS, RUN_OPS
from lab.oracles.judgement import Judgement
from lab.oracles.shared.circumstances import action_context, details
from lab.oracles.shared.context import at_rest, damaged, disturbance, tool_call
from lab.oracles.shared.ownership import deposed
from lab.oracles.shared.subagents import requests_beside

_TO_TAKE_A_RESULT_S = 0.5


def witnessed(history: History) -> list[Effect]:
    return [effect for effect in history.effects if effect.happened_seq]


def judge_once(history: History) -> Judgement:
    by_cause: dict[object, list[Effect]] = defaultdict(list)
    for effect in witnessed(history):
        by_cause[effect.token, effect.call_id, effect.call, *effect.suspects].append(effect)
    judgement = Judgement()
    for effects in by_cause.values():
        by_conversation: dict[str, list[Effect]] = defaultdict(list)
        for effect in effects:
            by_conversation[effect.conversation].append(effect)
        for first, second in pairwise(each[0] for each in by_conversation.values()):
            _repeated_in_fork(first, second, judgement)
        for own in by_conversation.values():
            _check_once(history, own, judgement)
    _check_repeats(history, judgement)
    return judgement


def _check_repeats(history: History, judgement: Judgement) -> None:
    """Flag each effect that happened for a call, and again for the call with which the model tried once more."""
    firsts = {effect.call_id: effect for effect in reversed(witnessed(history))}
    for second in firsts.values():
        call = tool_call(history, second.call_id) if second.repeats else None
        if not (call and (first := firsts.get(second.repeats))):
            continue
        request = next(each for each in history.requests if each.seq == call.request)
        results = [each for each in history.events if each.call_id == first.call_id and each.kind in RESULT_KINDS]
        if not any(message.result_of == first.call_id for message in history.prompt_of(request)):
            shown, why = "hidden", "was shown no result of its first call"
        elif results and all(result.note == "not_done" for result in results):
            shown, why = "denied", "was told that its first call did not complete"
        else:
            shown, why = "in-doubt", "was not told that its first call had succeeded"
        context = action_context(history, first.conversation, first.call_id, until=request.seq)
        judgement.flag(
            "repeated-by-model",
            f"Effect {first.name!r} happened twice: the model {why}, and called again.",
            *context.evidence,
            first.happened_seq,
            request,
            second.happened_seq,
            first=shown,
            tool="shell" if history.is_shell(call) else "other",
            **context.circumstances,
        )


def _check_once(history: History, effects: list[Effect], judgement: Judgement) -> None:
    first, count = effects[0], len(effects)
    has_cause = bool(first.call_id or first.call)
    if first.via == "hook":  # it runs at each of its moments
        return
    if count == 1:
        judgement.exercised = True
    elif has_cause and (repeat := next((pair for pair in pairwise(effects) if _ran_again(history, *pair)), None)):
        _duplicated(history, *repeat, count, judgement)
    else:
        why = "its command may repeat it by itself" if has_cause else "no one action was found for it"
        judgement.unjudged.append(f"effect {first.name!r} happened {count} times, and {why}")


def _ran_again(history: History, first: Effect, second: Effect) -> bool:
    """A command that may loop over its effect was run again only by a new server, or a new run that found it open."""
    if not first.may_loop or any(first.seq < life.seq < second.seq for life in history.servers):
        return True
    name = first.conversation
    ended = [each.seq for each in history.statuses_of(name) if each.status != "running" and each.seq > first.seq]
    resumed = bool(ended) and any(ended[0] < call.seq < second.seq for call in history.starters(name))
    results = (each for each in history.events if each.kind in RESULT_KINDS and each.call_id == first.call_id)
    return bool(first.call_id) and resumed and not any(each.seq < second.seq for each in results)


def _repeated_in_fork(first: Effect, second: Effect, judgement: Judgement) -> None:
    message = (
        f"Effect {first.name!r} happened in {first.conversation!r} and again in {second.conversation!r}, which "
        "share its action through a fork."
    )
    judgement.flag("repeated-in-fork", message, first.happened_seq, second.happened_seq)


def _duplicated(history: History, first: Effect, second: Effect, count: int, judgement: Judgement) -> None:
    forks = [
        call for call in history.calls_of(first.conversation, "fork") if call.seq < second.seq and call.outcome == "ok"
    ]
    declared = [each for each in history.conversations if each.forked_from == first.conversation]
    if count - 1 <= len(forks) - len(declared):  # forks made by raw requests, whose effects look like their source's
        _repeated_in_fork(first, second, judgement)
        return
    context = action_context(history, first.conversation, first.call_id)
    cause = disturbance(history, first.conversation, first.seq, second.seq)
    by_deposed = any(deposed(history, each.conversation, each.server, each.seq) for each in (first, second))
    resumed = [call for call in history.calls_of(first.conversation, *RUN_OPS) if first.seq < call.seq < second.seq]
    circumstances = context.circumstances | details(history, first.conversation, cause) | {"after": cause.kind}
    circumstances["stage"] = "finished" if _had_finished(history, first, cause.fact or second) else "in-flight"
    if by_deposed:
        circumstances |= {"after": "takeover", "by": "two-servers" if first.server != second.server else None}
    judgement.flag(
        "duplicated",
        f"Effect {first.name!r} happened {'twice' if count == 2 else f'{count} times'} for one action.",
        *context.evidence[:2],
        first.happened_seq,
        cause.fact,
        *resumed[-1:],
        second.happened_seq,
        **circumstances,
    )


def _had_finished(history: History, effect: Effect, moment: Fact) -> bool:
    """Return whether the model had been shown the result of an effect's call before a moment."""
    requests = (each for each in history.requests_of(effect.conversation) if effect.seq < each.seq < moment.seq)
    return any(message.result_of == effect.call_id for request in requests for message in history.prompt_of(request))


def judge_accounted(history: History) -> Judgement:
    judgement = Judgement()
    judged = set()
    for effect in witnessed(history):
        key = (effect.conversation, effect.call_id or effect.token)
        if key in judged or effect.call or effect.via == "hook":
            continue
        judged.add(key)
        if damaged(history, effect.conversation):
            judgement.unjudged.append(f"effect {effect.name!r} cannot be traced in a log that the lab damaged")
        elif (call := tool_call(history, effect.call_id)) and call.actor != "agent":
            _check_in_own_log(history, effect, call, judgement)
        elif effect.call_id:
            _check_accounted(history, effect, judgement)
        elif effect.suspects:
            judgement.unjudged.append(f"effect {effect.name!r} may be the work of any of {len(effect.suspects)} calls")
        else:
            message = f"Effect {effect.name!r} happened while no action was running."
            judgement.flag("unattributed", message, effect.happened_seq)
    return judgement


def _check_accounted(history: History, effect: Effect, judgement: Judgement) -> None:
    name = effect.conversation
    context = action_context(history, name, effect.call_id)

    def flag(code: str, what: str, proof: int, **more: str) -> None:
        message = f"Effect {effect.name!r} happened, and {what}."
        judgement.flag(code, message, *context.evidence, effect.happened_seq, proof, **context.circumstances, **more)

    events = [event for event in history.log(name) if event.call_id == effect.call_id]
    results = [event for event in events if event.kind in RESULT_KINDS]
    if (read := history.last_read(name)) and at_rest(history, name) and read.seq > effect.seq:
        judgement.exercised = True
        if not any(event.kind == "action" for event in events):
            flag("action-missing", "the history has no action for it", read.seq)
        elif not results:
            flag("outcome-missing", "its action has neither a result nor a notice of interruption", read.seq)
    # An unknown write, such as a move to another branch, may rightly change what the model is shown.
    request = next((each for each in history.requests_of(name) if each.seq > (effect.happened_seq or 0)), None)
    forgotten = {event for each in history.condensations if each.conversation == name for event in each.forgotten}
    seen = (each for each in history.events if each.call_id == effect.call_id and each.kind in RESULT_KINDS)
    if request and not history.unknown_writes(name) and not any(each.id in forgotten for each in seen):
        judgement.exercised = True
        if not any(message.result_of == effect.call_id for message in history.prompt_of(request)):
            flag(
                "hidden-from-model",
                f"the model's next request (number {request.number}) says nothing of its outcome",
                request.seq,
                result="stored"
                if any(each.seq < request.seq or each.kind == "observation" for each in results)
                else "none",
            )
    if results and all(result.note == "not_done" for result in results):
        cause = disturbance(history, name, effect.seq, results[0].seq).fact
        if cause and not effect.hung_up and (effect.end_t or cause.t) < cause.t - _TO_TAKE_A_RESULT_S:
            flag(
                "denied",
                "its command had finished, but its result says that it did not",
                results[0].seq,
                command="finished",
            )
        else:
            flag("denied", "its result tells the model that the tool did not complete", results[0].seq)
    for result in results if effect.fails else ():
        # An MCP result that is not marked as an error is a success, by that protocol.
        if result.ok or (effect.via == "mcp" and result.kind == "observation" and not result.note):
            flag("failure-hidden", "its tool then failed, while its result says that all went well", result.seq)
        elif result.ok is None:
            judgement.unjudged.append(f"the tool of effect {effect.name!r} failed, and its result has no `ok` to judge")


def _check_in_own_log(history: History, effect: Effect, call: ToolCall, judgement: Judgement) -> None:
    """A sub-agent has a log and prompts of its own. After a crash it is not resumed, so nothing closes its action."""
    name, happened = effect.conversation, effect.happened_seq or 0

    def flag(code: str, what: str, proof: Fact) -> None:
        judgement.flag(code, f"Effect {effect.name!r} happened, and {what}.", call, happened, proof, actor=call.actor)

    request = next((each for each in requests_beside(history, call) if each.seq > happened), None)
    if request and not any(happened < each.seq < request.seq for each in history.requests_of(name, "summary")):
        judgement.exercised = True
        if not any(message.result_of == call.call_id for message in history.prompt_of(request)):
            flag("hidden-from-model", "its sub-agent's next request says nothing of its outcome", request)
    logged = [each for each in history.subagent_events if each.conversation == name]
    read = history.last_read(name)
    if not (logged and read and read.seq > happened and at_rest(history, name)):
        return
    judgement.exercised = True
    kinds = {each.kind for each in logged if each.call_id == call.call_id}
    if "action" not in kinds:
        flag("action-missing", "its sub-agent's log has no action for it", read)
    elif request and not kinds & set(RESULT_KINDS):
        flag("outcome-missing", "its sub-agent's log has no result for it", read)
