"""What a conversation's `with` binds the server to, in the lab's words."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from faultlab import Configuration, Target, field_of, kinds, language
from lab.agents.openhands import api, settings
from lab.agents.openhands.target import has
from lab.agents.openhands.wire import hook_moment, policy_name

_DEFAULT_MAX_STEPS = 500
_MCP_START_S = 30.0
_BUILT_IN = ("finish", "think", "invoke_skill", "switch_llm", "route_task_to_model", "inspect_image_with_vision")
_OFFERED = {"terminal": "terminal", "file_editor": "file_editor", "task_tool_set": "task"}


def effective(spec: language.Conversation) -> language.Conversation:
    given = dict(spec.settings)
    agent = field_of(given, "agent", dict)
    llm = {key: value for key, value in (field_of(agent, "llm", dict) or {}).items() if key != "base_url"}
    spec = replace(
        spec, llm={key: value for key, value in {**spec.llm, **llm}.items() if key not in llm or value is not None}
    )
    if "confirmation_policy" in given:
        spec = replace(spec, confirm=policy_name(given["confirmation_policy"] or api.policy("never")))
    if "stuck_detection" in given:
        spec = replace(spec, stuck_detection=given["stuck_detection"] is not False)
    if (tools := field_of(agent, "tools", list)) is not None:
        kinds = (field_of(field_of(tool, "params", dict), "terminal_type", str) for tool in tools)
        names = tuple(field_of(tool, "name", str) or "" for tool in tools)
        spec = replace(spec, tools=names, terminal=next(filter(None, kinds), "tmux"))
    return spec


def configuration(target: Target, spec: language.Conversation) -> Configuration:
    given = dict(spec.settings)
    agent, summarizers = field_of(given, "agent", dict), settings.summarizers(given)
    replaced = "agent" in given and agent is None
    limits = [field_of(each, "max_tokens", int) for each in summarizers]
    limits.append(field_of(dict(spec.llm), "max_input_tokens", int) if summarizers else None)
    reported = list(_hooks(given)) if has(target, "sdk/event/hook_execution.py", "") else []
    # Without native tool calls, the tools are only described in the prompt.
    is_listed = not replaced and spec.llm.get("native_tool_calling") is not False
    tool_filter = _valid(field_of(agent, "filter_tools_regex", str) or "")
    tools = [_OFFERED[tool] for tool in spec.tools if tool in _OFFERED] if is_listed else []
    may_add = replaced or set(spec.tools) - set(_OFFERED) or spec.mcp or {"plugins", "client_tools"} & given.keys()
    return Configuration(
        custom=bool(given),
        setup_s=_MCP_START_S if spec.mcp or "mcp_config" in (agent or ()) else 0.0,
        model=None if replaced else settings.model_of(spec),
        tools=[tool for tool in tools if re.match(tool_filter, tool)],
        absent_tools=[] if may_add else [name for tool, name in _OFFERED.items() if tool not in spec.tools],
        tool_filter=tool_filter or None,
        own_tools=list(_BUILT_IN) if tool_filter else [],
        max_steps=field_of(given, "max_iterations", int) or spec.max_steps or _DEFAULT_MAX_STEPS,
        condenses=bool(summarizers),
        max_tokens=min(filter(None, limits), default=None),
        hooks=sorted({moment for moment, _ in reported}),
        guarded_tools=[_pattern(matcher) for moment, matcher in reported if moment == "action"],
        hook_effects=re.findall(r"\$\{effect\.([^}]+)\}", json.dumps(given.get("hook_config"))),
        analyzer=api.analyzer_name(given.get("security_analyzer")) if given.get("security_analyzer") else None,
        risks=api.risks_confirmed(given.get("confirmation_policy")),
        subagent_policy="permission_mode" in json.dumps([given, dict(spec.files)]),
        titles=given.get("autotitle", False) is not False,
    )


def _hooks(given: dict[str, Any]) -> Iterator[tuple[kinds.HookMoment, str]]:
    """Yield each moment that has a hook, with its matcher. Only at an action or a result does one match by name."""
    config = field_of(given, "hook_config", dict) or {}
    for name, matchers in (field_of(config, "hooks", dict) or config).items():
        moment = hook_moment(name)
        for each in matchers if moment and isinstance(matchers, list) else ():
            matcher = field_of(each, "matcher", str) or "*"
            hooks = field_of(each, "hooks", list)
            if moment and hooks and (matcher == "*" or moment in ("action", "result")):
                yield moment, matcher


def _pattern(matcher: str) -> str:
    if matcher == "*":
        return ".*"
    return _valid(matcher[1:-1] if re.fullmatch("/.+/", matcher) else matcher) or re.escape(matcher)


def _valid(pattern: str) -> str:
    """Return a regular expression, or nothing if it is none."""
    try:
        return re.compile(pattern).pattern
    except re.error:
        return ""
