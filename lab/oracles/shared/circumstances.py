"""What happened around an action. These circumstances tell a known defect from another with the same symptom.

Stored lists of known defects name them, so one may be added, and none may change its meaning.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from lab.history.facts import Event, Fact, Fault
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS, WAITING
from lab.oracles.shared.branches import off_branch
from lab.oracles.shared.context import END, Disturbance, approval, broke_off, disturbance, lineage
from lab.oracles.shared.logs import began_again, recovered, statuses
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.ownership import carried_across, creation, deposed
from lab.oracles.shared.subagents import actor_of
from lab.oracles.shared.tools import earlier_calls, effects_of, results_of, tool_call


@dataclass(frozen=True)
class ActionContext:
    circumstances: dict[str, str | None]
    evidence: tuple[Fact | None, ...]


def action_context(
    history: History, overlaps: Overlaps, conversation: str, call_id: str | None, *, until: int = END
) -> ActionContext:
    """Return whether an action was approved, and what disturbed it between its start and its result."""
    if history.conversation(conversation).imported:
        context = _logged_context(history, conversation, call_id)
    else:
        context = _witnessed_context(history, overlaps, conversation, call_id, until)
    if actor := actor_of(tool_call(history, call_id)):
        context.circumstances["actor"] = actor
    results = (each for each in history.events if each.conversation == conversation and each.kind in RESULT_KINDS)
    closed = [each.call_id for each in results if each.cause == "restart"]
    if set(closed) & set(earlier_calls(history, call_id)):
        context.circumstances["recovery"] = "earlier-call"
    elif any(call_id in earlier_calls(history, other) for other in closed):
        context.circumstances["recovery"] = "later-call"
    if any(each.call_id == call_id and each.kind in RESULT_KINDS for each in off_branch(history, conversation)):
        context.circumstances["branch"] = "off"
    return context


def _witnessed_context(
    history: History, overlaps: Overlaps, conversation: str, call_id: str | None, until: int
) -> ActionContext:
    asked, approved = tool_call(history, call_id), approval(history, conversation, call_id)
    results = [each for each in results_of(history, call_id) if each.conversation == conversation]
    began, ended = approved or asked, max((each.seq for each in results), default=END)
    found = disturbance(history, conversation, began.seq if began else 0, min(until, ended))
    more = details(history, conversation, found)
    kinds = sorted(each.kind for each in results if each.kind != "tool_error")
    if kinds[1:2] and kinds[-1] == "rejection":  # the first may be a hook's rejection
        names = lineage(history, conversation)  # in a fork, the call was its source's
        rejects = [call for name in names for call in history.calls_of(name, "reject") if call.seq < ended]
        found = Disturbance("reject", rejects[-1] if rejects else None)
        done = min(each.seq for each in history.events if (each.call_id, each.kind) == (call_id, kinds[0]))
        raced = any(began and call.overlaps(began.seq, done) for call in rejects)
        twice = any(first.open_at(second.seq) for first, second in pairwise(rejects))
        more = {"rejected": "twice" if twice and kinds[0] == "rejection" else "while-running" if raced else None}
    # It may have been loaded from disk while it waited for its approval.
    across = carried_across(history, conversation, asked.seq, (approved or asked).seq) if asked else None
    if asked and across and found.kind == "nothing":
        cause = (
            creation(history, conversation) if across == "fork" else disturbance(history, None, asked.seq, until).fact
        )
        found = Disturbance(f"{across}-while-pending", cause)
    elif approved:
        more["carried"] = across
    if asked and any(each.seq == asked.request and broke_off(history, each) for each in history.requests):
        more["stream"] = "broken"  # the answer that held the call
    own = [each.seq for each in (asked, approved, *effects_of(history, call_id)) if call_id and each]
    own = own or [min(until, ended)]
    more["overlap"] = overlaps.during(conversation, min(own), max(own), until=until)
    if approved and deposed(history, conversation, approved.server, approved.seq):
        more["approved_on"] = "deposed-owner"
    circumstances = {"after": found.kind, "approved": "yes" if approved else "no"} | more
    return ActionContext(circumstances, (asked, approved, found.fact))


def details(history: History, conversation: str, cause: Disturbance) -> dict[str, str | None]:
    """Return which write a disk fault failed, or that the next server found the conversation waiting for approval."""
    if not isinstance(cause.fact, Fault):
        return {}
    if cause.kind == "disk":
        return {"write": cause.fact.subject}
    born = min((life.seq for life in history.servers if life.seq > cause.fact.seq), default=END)
    loaded = next((each.status for each in history.statuses_of(conversation) if each.seq > born), None)
    return {"loaded": "pending" if loaded == WAITING else None}


def _logged_context(history: History, conversation: str, call_id: str | None) -> ActionContext:
    """Return an action's context as far as a log tells it: from the action to the model's next answer."""
    log = history.log(conversation)
    start = next((n for n, each in enumerate(log) if each.call_id == call_id), len(log))
    since = list(
        takewhile(lambda e: e.kind not in ("action", "agent_message") or e.turn == log[start].turn, log[start:])
    )
    told = next((each for each in since if each.cause), None)
    results = [each.kind for each in since if each.call_id == call_id and each.kind in RESULT_KINDS]
    found: dict[str, str | None] = {"after": "nothing"}
    if told:
        found["after"] = {"restart": "kill", "interrupt": "interrupt"}[told.cause or ""]
    elif len(results) > 1 and "rejection" in results:
        found = {"after": "reject", "rejected": "while-running" if results[0] == "observation" else None}
    elif recovered(since):
        found["after"] = "kill"
    elif began_again(since) or is_offered_again(history, conversation, since):
        found = {"after": "kill", "loaded": "pending" if WAITING in statuses(since) else None}
    found["approved"] = "yes" if WAITING in statuses(since) else "no"
    return ActionContext(found, (*since[:1], told))


def is_offered_again(history: History, conversation: str, events: Sequence[Event]) -> bool:
    """Return whether the log ends in an approved run, while the saved state still waits for that approval."""
    at_end = bool(events) and events[-1] is history.log(conversation)[-1]
    return (
        at_end
        and statuses(events)[-2:] == [WAITING, "running"]
        and history.conversation(conversation).saved_status == WAITING
    )
