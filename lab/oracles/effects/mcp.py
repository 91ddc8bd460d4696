"""An agent follows its MCP servers: it offers the tools that they list, and reaches them again after a loss."""

from itertools import pairwise

from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, own_events


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        _check_reconnects(history, conversation.name, judgement)
        _check_lists(history, conversation.name, judgement)
    return judgement


def _check_reconnects(history: History, name: str, judgement: Judgement) -> None:
    """Flag a tool that fails to reach its server twice in a row. The first call may be the one that finds the loss."""
    results = [event for event in own_events(history, name) if event.kind == "observation" or event.unreachable]
    asked = {call.call_id: call.seq for call in history.tool_calls}
    turns = {call.call_id: call.request for call in history.tool_calls}
    for tool in {event.tool for event in results if event.unreachable}:
        for first, second in pairwise(event for event in results if event.tool == tool):
            began = asked.get(second.call_id or "", 0)
            # A result may reach the lab after the next answer of the model, which has seen it.
            later = began > first.seq or turns.get(first.call_id or "") != turns.get(second.call_id or "")
            since = min(began, first.seq)
            down = any(fault.kind == "mcp" and fault.overlaps(since, second.seq) for fault in history.faults)
            if first.unreachable and later and not down:
                judgement.exercised = True
                if second.unreachable:
                    message = f"The tool {tool!r} had lost its server, and failed again: {quoted(second.text)}."
                    judgement.flag("stays-dead", message, first, second)
                    break


def _check_lists(history: History, name: str, judgement: Judgement) -> None:
    """Flag stale tools in the second request after a new list. The first may have been on its way.

    A fork lists its tools in its source's name, and a sub-agent in its parent's, so then no list is surely its own.
    """
    lists = [each for each in history.tool_lists if each.conversation == name]
    if history.requests_of(name, "subagent") or any(each.forked_from == name for each in history.conversations):
        return
    for old, new in pairwise(lists) if len({each.address for each in lists}) == 1 else ():
        until = next((each.seq for each in lists if each.seq > new.seq and each.tools != new.tools), END)
        later = [each for each in history.requests_of(name) if new.seq < each.seq < until and each.tools]
        later = [each for each in later if any(e.finished and e.seq < each.seq for e in later)]
        if old.tools == new.tools or not later:
            continue
        judgement.exercised = True
        offered = {tool for tool in (*old.tools, *new.tools) if any(each.endswith(tool) for each in later[0].tools)}
        for how, wrong in ("removed", offered - set(new.tools)), ("added", set(new.tools) - offered):
            if wrong:
                says = "still" if how == "removed" else "not"
                message = f"The MCP server {how} the tool {min(wrong)!r}, and the model is {says} offered it."
                judgement.flag("stale-tools", message, new, later[0], tool=how)
