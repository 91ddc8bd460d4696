"""The model is offered the tools that the conversation was given, and each tool is given what the model wrote."""

import re
from collections import Counter

from lab.history.facts import TEXT_CHARS, Conversation, Event, Request, ToolCall
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import lineage, unreadable_requests
from lab.oracles.shared.models import is_a_tools_own
from lab.oracles.shared.ownership import carried_across
from lab.oracles.shared.tools import changed_argument
from lab.oracles.shared.upsets import is_upset
from peers.mcp.records import EFFECT_ARGUMENTS


def judge(history: History) -> Judgement:
    judgement = Judgement()
    unread = unreadable_requests(history)
    for conversation in history.conversations:
        requests = [each for each in history.requests_of(conversation.name) if each.seq not in unread]
        requests = [each for each in requests if not is_a_tools_own(history, each)]
        if not history.programs:  # a program has a conversation of its own making
            _check_offers(history, conversation, requests, judgement)
        _check_calls(history, conversation, judgement)
    return judgement


def _is_ruled_out(history: History, conversation: Conversation, tool: str, seq: int) -> bool:
    if tool not in conversation.own_tools and not re.match(conversation.tool_filter or "", tool):
        return True
    added = (call for name in lineage(history, conversation.name) for call in history.calls_for(name, "extend"))
    return tool in conversation.absent_tools and not any(call.seq < seq for call in added)


def _check_offers(history: History, conversation: Conversation, requests: list[Request], judgement: Judgement) -> None:
    """Flag the first request that offers too much or too little. What a reload loses is CONFIG-DURABLE-001's."""
    name = conversation.name
    for request in (each for each in requests if not is_upset(history, name, 0, each.seq)):
        judgement.exercised |= bool(conversation.tools or conversation.tool_filter or conversation.absent_tools)
        if extra := [tool for tool in request.tools if _is_ruled_out(history, conversation, tool, request.seq)]:
            message = f"The settings of {name!r} rule out the tool {extra[0]!r}, and the model is offered it."
            judgement.flag("ruled-out-offered", message, conversation, request, source=_source(history, extra[0]))
            return
        lacking = [tool for tool in conversation.tools if tool not in request.tools]
        if lacking and not carried_across(history, name, conversation.seq, request.seq):
            message = f"{name!r} was given the tool {lacking[0]!r}, and the model is not offered it."
            judgement.flag("not-offered", message, conversation, request)
            return


def _source(history: History, tool: str) -> str | None:
    return "mcp" if any(tool.endswith(each) for listed in history.tool_lists for each in listed.tools) else None


def _check_calls(history: History, conversation: Conversation, judgement: Judgement) -> None:
    name, issued = conversation.name, Counter(each.call_id for each in history.tool_calls)
    calls = {
        each.call_id: each for each in history.tool_calls if each.conversation == name and issued[each.call_id] == 1
    }
    may_mask = any(each.planted == "action" for each in history.secrets)
    for effect in (each for each in history.effects if each.happened_seq and each.call_id in calls):
        call = calls[effect.call_id or ""]
        is_ruled_out = call.actor == "agent" and _is_ruled_out(history, conversation, call.tool, call.seq)
        if is_ruled_out and not is_upset(history, name, 0, call.seq):
            message = f"The settings of {name!r} rule out the tool {call.tool!r}, and it ran."
            judgement.flag("ruled-out-ran", message, call, effect.happened_seq, source=_source(history, call.tool))
        if effect.body and not effect.route:  # the lab's MCP server has recorded what it was given
            judgement.exercised = True
            if argument := changed_argument(call.arguments, effect.body, among=EFFECT_ARGUMENTS):
                message = f"The model wrote {quoted(call.arguments)}, and {call.tool!r} was given another {argument!r}."
                judgement.flag("wrong-input", message, call, effect, seen="tool")
    for action in history.log(name) if history.can("storage") and not may_mask else ():
        if action.kind == "action" and action.note != "invalid" and action.call_id in calls:
            _check_command(history, calls[action.call_id or ""], action, judgement)


def _check_command(history: History, call: ToolCall, action: Event, judgement: Judgement) -> None:
    command = history.command_of(call)
    if command and action.tool == call.tool and len(action.text) <= TEXT_CHARS:
        judgement.exercised = True
        if command != action.text:
            message = f"The model wrote the command {quoted(command)}, and its action is {quoted(action.text)}."
            judgement.flag("wrong-input", message, call, action, seen="log")
