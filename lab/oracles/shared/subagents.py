"""What several oracles ask about sub-agents."""

from collections.abc import Sequence

from lab.history.facts import CLOCK_TICK_S, Process, Request, ToolCall
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS


def requests_beside(history: History, call: ToolCall) -> list[Request]:
    """Return all the requests of whoever made a tool call."""
    requests = history.requests_of(call.conversation, call.actor)
    return [request for request in requests if request.delegation == call.delegation]


def actor_of(call: ToolCall | Request | None) -> str | None:
    """Return the actor as a circumstance, which is left out for the main agent."""
    return call.actor if call and call.actor != "agent" else None


def subagent_periods(history: History, conversation: str) -> list[tuple[float, float]]:
    """Return the times during which only a sub-agent that ends with its call can have started a process."""
    periods = []
    for call in history.tool_calls:
        asked = [each for each in history.requests_of(conversation, "subagent") if each.delegation == call.call_id]
        alone = all(each.purpose == "delegate" for each in history.tool_calls if each.request == call.request)
        if not (asked and alone):
            continue
        events = [each for each in history.events if (each.conversation, each.call_id) == (conversation, call.call_id)]
        began = [each.t for each in (call, *events, *history.statuses_of(conversation)) if each.seq < asked[0].seq]
        ended = [each.t for each in events if each.kind in RESULT_KINDS and each.seq > asked[0].seq]
        periods.append((max(began) + CLOCK_TICK_S, min([asked[-1].t, *ended]) - CLOCK_TICK_S))
    return periods


def subagent_processes(history: History, processes: Sequence[Process], seq: int) -> list[Process]:
    """Pick the processes of the sub-agents that were at work at a record, or were being set up.

    Those began after the call that set the task, and not for a command of the parent's. A multiplexer lasts as long as
    any of its shells, so it goes with the sub-agents if only they have one left.
    """
    tasks = _open_tasks(history, seq)
    parents = {each.call_id for each in history.tool_calls if each.actor == "agent" and not each.purpose}
    others = [each for each in processes if each.role != "multiplexer"]
    found = [
        process
        for process in others
        if process.call_id not in parents
        if any(process.conversation in (None, task.conversation) and task.t < process.started_t for task in tasks)
    ]
    return list(processes) if found and found == others else found


def _open_tasks(history: History, seq: int) -> list[ToolCall]:
    """Find the calls that made the sub-agents which this life of the server had at a record."""
    over = {each.call_id for each in history.events if each.kind in ("observation", "rejection") and each.seq < seq}
    born = max((life.seq for life in history.servers if life.seq < seq), default=0)
    made = [each for each in history.tool_calls if each.seq < seq]
    asked = {each.delegation for each in history.requests if born < each.seq < seq}
    tasks = [
        call
        for call in made
        if call.call_id not in over and (call.call_id in asked or (call.purpose == "delegate" and call.seq > born))
    ]
    lasting = {call.conversation for call in tasks if call.purpose == "delegate-lasting"}  # an earlier call made those
    return tasks + [call for call in made if call.purpose == "delegate-lasting" and call.conversation in lasting]
