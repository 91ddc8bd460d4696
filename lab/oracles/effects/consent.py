"""Under a confirmation policy, an effect needs an approval, and a rejection is final."""

from lab.history.facts import Call, Effect, ToolCall
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, disturbance, stopped_to_ask
from lab.oracles.shared.ownership import carried_across, deposed, several_servers
from lab.oracles.shared.policy import Policy, as_created, needs_approval, policy
from lab.oracles.shared.subagents import actor_of
from lab.oracles.shared.tools import cause_of, has_an_effect


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for asked in history.tool_calls:
        ruling = policy(history, asked.conversation, asked.request, asked.seq)
        if ruling and needs_approval(history, asked.conversation, ruling, asked) and has_an_effect(history, asked):
            judgement.exercised |= stopped_to_ask(history, asked) < END
    judged = set()
    for effect in history.effects:
        made = cause_of(history, effect)
        key = effect.conversation, effect.call_id, made and made.seq
        if made and effect.happened_seq and key not in judged:
            judged.add(key)
            ruling = policy(history, effect.conversation, made.request, effect.seq)
            if ruling and needs_approval(history, effect.conversation, ruling, made):
                _check(history, effect, made, ruling, judgement)
            elif ruling and ruling.name != "never" and not (ruling.risks and made.risk != "unknown"):
                judgement.unjudged.append(f"the lab cannot tell whether effect {effect.name!r} needed an approval")
    return judgement


def _check(history: History, effect: Effect, asked: ToolCall, ruling: Policy, judgement: Judgement) -> None:
    name, waiting = effect.conversation, stopped_to_ask(history, asked)
    starters = [
        call
        for call in history.starters(name)
        if call.seq < effect.seq and not (call.busy or call.purpose)
        if call.op != "run" or call.op in history.target.consent_by
        if call.seq > asked.seq or (call.end_seq or END) > waiting
    ]
    if asked.actor != "agent" and waiting == END:  # nobody was asked, so no call can have been an answer
        starters = []
    rejections = [
        call
        for call in history.calls_of(name, "reject")
        if call.outcome == "ok" and waiting < call.seq < effect.seq
        if not any(_stands_against(history, each, call) for each in starters)
        if not deposed(history, name, call.server, call.seq)
    ]
    judgement.exercised = True
    proof, was_asked = (asked, effect.happened_seq), "yes" if waiting < END else "no"
    if rejections:
        cause = disturbance(history, name, rejections[0].seq, effect.seq)
        by = "deposed-owner" if deposed(history, name, effect.server, effect.seq) else f"owner-after-{cause.kind}"
        message = f"Effect {effect.name!r} happened after its action was rejected."
        overruled = "before-crash" if any(each.seq < rejections[0].seq for each in starters) else None
        judgement.flag("after-rejection", message, *proof, rejections[0], *starters[-1:], by=by, approved=overruled)
    elif stale := [] if starters else [e for e in history.calls_for(name, "stale") if asked.seq < e.seq < effect.seq]:
        message = f"Effect {effect.name!r} happened on an approval that named an earlier call."
        judgement.flag("stale-approval", message, *proof, stale[0])
    elif not starters:
        message = f"Effect {effect.name!r} happened with no approval, though its action was to be confirmed."
        cause = disturbance(history, name, ruling.source.seq, asked.seq)
        how = {"policy": ruling.set_by, "now": as_created(history, name, asked.seq), "actor": actor_of(asked)}
        how["across"] = carried_across(history, name, ruling.source.seq, asked.seq) or "nothing"
        how["by"] = _set_going_by(history, effect, asked) if waiting < END else None
        judgement.flag("unapproved", message, *proof, ruling.source, cause.fact, asked=was_asked, **how)
    elif all(call.op == "send" for call in starters) and "send" not in history.target.consent_by:
        message = f"Effect {effect.name!r} happened with no approval: the message {quoted(starters[0].text)} ran it."
        judgement.flag("approved-by-message", message, *proof, starters[0], asked=was_asked)


def _stands_against(history: History, approval: Call, rejection: Call) -> bool:
    """Return whether an approval may have come first. One from before a crash does not outlive a rejection after it."""
    crashes = (each for each in history.faults if each.kind in ("kill", "stop"))
    if any(approval.seq < each.seq and each.ended_before(rejection.seq) for each in crashes):
        return several_servers(history)
    return approval.seq < (rejection.end_seq or END)


def _set_going_by(history: History, effect: Effect, asked: ToolCall) -> str | None:
    """Return what ran an action that was waiting: a call to condense, or a goal's loop."""
    name = effect.conversation
    if any(call.open_at(effect.seq) for call in history.calls_for(name, "condense")):
        return "condense"
    goals = [goal for goal in history.goals if goal.conversation == name and goal.seq < effect.seq]
    return "goal" if any(goal.status == "running" and goal.seq > asked.seq for goal in goals) else None
