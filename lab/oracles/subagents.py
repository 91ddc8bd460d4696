"""What several oracles ask about sub-agents."""

from lab.history.facts import CLOCK_TICK_S, Request, ToolCall
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS


def requests_beside(history: History, call: ToolCall) -> list[Request]:
    """All the requests of whoever made a tool call."""
    requests = history.requests_of(call.conversation, call.actor)
    return [request for request in requests if request.delegation == call.delegation]


def actor_of(call: ToolCall | Request | None) -> str | None:
    """As a circumstance, which is left out for the main agent."""
    return call.actor if call and call.actor != "agent" else None


def subagent_periods(history: History, conversation: str) -> list[tuple[float, float]]:
    """The times during which only a sub-agent that ends with its call can have started a process."""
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
