"""An effect on the outside world leaves a trace: in the log, and in what the model is shown."""

from lab.history.facts import Effect, Fact, ToolCall
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS
from lab.oracles.judgement import Judgement
from lab.oracles.shared.circumstances import action_context
from lab.oracles.shared.context import disturbance
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.rests import at_rest
from lab.oracles.shared.subagents import requests_beside
from lab.oracles.shared.tools import results_of, shows_result, tool_call
from lab.oracles.shared.upsets import is_upset, last_damage

_TO_TAKE_A_RESULT_S = 0.5


def judge(history: History) -> Judgement:
    judgement, overlaps = Judgement(), Overlaps(history)
    judged = set()
    for effect in history.effects:
        key = (effect.conversation, effect.call_id or effect.token)
        if key in judged or not effect.happened_seq or effect.call or effect.via == "hook":
            continue
        judged.add(key)
        call = tool_call(history, effect.call_id)
        if last_damage(history, effect.conversation) > (call or effect).seq:
            judgement.unjudged.append(f"effect {effect.name!r} cannot be traced in a log that the lab damaged")
        elif call and call.actor != "agent":
            _check_in_own_log(history, effect, call, judgement)
        elif effect.call_id:
            _check_accounted(history, overlaps, effect, judgement)
        elif effect.suspects:
            judgement.unjudged.append(f"effect {effect.name!r} may be the work of any of {len(effect.suspects)} calls")
        else:
            message = f"Effect {effect.name!r} happened while no action was running."
            judgement.flag("unattributed", message, effect.happened_seq)
    return judgement


def _check_accounted(history: History, overlaps: Overlaps, effect: Effect, judgement: Judgement) -> None:
    name = effect.conversation

    def flag(code: str, what: str, proof: int, **more: str) -> None:
        context = action_context(history, overlaps, name, effect.call_id)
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
    request = next((each for each in history.requests_of(name) if each.seq > (effect.happened_seq or 0)), None)
    asked = tool_call(history, effect.call_id)
    forgotten = {event for each in history.condensations if each.conversation == name for event in each.forgotten}
    condensed = bool(forgotten) and any(each.id in forgotten for each in results_of(history, effect.call_id))
    if request and not (is_upset(history, name, asked.seq if asked else 0, request.seq) or condensed):
        judgement.exercised = True
        if not (shows_result(history, request, effect.call_id) or effect.seq in request.quotes or request.partial):
            stored = any(each.seq < request.seq or each.kind == "observation" for each in results)
            what = f"the model's next request (number {request.number}) says nothing of its outcome"
            flag("hidden-from-model", what, request.seq, result="stored" if stored else "none")
    if results and all(result.note == "not_done" for result in results):
        cause = disturbance(history, name, effect.seq, results[0].seq).fact
        if cause and not effect.hung_up and (effect.end_t or cause.t) < cause.t - _TO_TAKE_A_RESULT_S:
            what = "its command had finished, but its result says that it did not"
            flag("denied", what, results[0].seq, command="finished")
        else:
            flag("denied", "its result tells the model that the tool did not complete", results[0].seq)
    for result in results if effect.fails else ():
        # An MCP result that is not marked as an error is a success, by that protocol.
        if result.ok or (effect.via == "mcp" and result.kind == "observation" and not result.note):
            flag("failure-hidden", "its tool then failed, while its result says that all went well", result.seq)
        elif result.ok is None:
            judgement.unjudged.append(f"the tool of effect {effect.name!r} failed, and its result has no `ok` to judge")


def _check_in_own_log(history: History, effect: Effect, call: ToolCall, judgement: Judgement) -> None:
    """Trace a sub-agent's effect in its own log and prompts. After a crash, nothing closes its action."""
    name, happened = effect.conversation, effect.happened_seq or 0

    def flag(code: str, what: str, proof: Fact) -> None:
        judgement.flag(code, f"Effect {effect.name!r} happened, and {what}.", call, happened, proof, actor=call.actor)

    request = next((each for each in requests_beside(history, call) if each.seq > happened), None)
    if request and not any(happened < each.seq < request.seq for each in history.requests_of(name, "summary")):
        judgement.exercised = True
        if not shows_result(history, request, call.call_id):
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
