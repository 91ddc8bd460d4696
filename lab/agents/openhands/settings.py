"""A schedule's conversation, in the server's terms."""

import json
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path

from faultlab import Blocked, Handle, Patience, Target, field_of, language, openapi
from lab.agents.openhands import api
from lab.agents.openhands.target import has

_ONE_ATTEMPT: dict[str, language.Json] = {"num_retries": 0, "retry_min_wait": 0, "retry_max_wait": 0}
_DEFAULT_TIMEOUT_S = 300
_MODELS = {  # a name that makes the server speak each dialect, and what its base URL ends in
    "openai-chat": ("openai/lab", "/v1"),
    "openai-responses": ("openai/gpt-5", "/v1"),
    "anthropic": ("anthropic/claude-sonnet-4-5", ""),
    "gemini": ("gemini/gemini-2.5-flash", "/v1beta"),
}


def keeps_secrets(environments: Iterable[Mapping[str, str]]) -> bool:
    """Return whether each server can read the secrets that another stored, which takes one key for all."""
    keys = {each.get("OH_SECRET_KEY") for each in environments}
    return len(keys) == 1 and "" not in keys


def patience(llm: Mapping[str, language.Json]) -> Patience:
    def number(name: str, default: float | None) -> float | None:
        value = llm.get(name, default)
        return value if isinstance(value, int | float) else None

    timeouts = [number("timeout", _DEFAULT_TIMEOUT_S)]
    if llm.get("stream", True):
        timeouts.append(number("stream_idle_timeout", None))
    return Patience(
        attempts=max(1, int(number("num_retries", 0) or 0)),  # despite its name it counts attempts
        timeout_s=min(filter(None, timeouts), default=None),
        backoff_s=max(number("retry_min_wait", 0) or 0, number("retry_max_wait", 0) or 0),
    )


def create_body(target: Target, conversation: Handle) -> language.Json:
    spec, workspace = conversation.spec, conversation.workspace
    _check(conversation.name, spec.settings)
    streams = has(target, "agent_server/event_service.py", "token_callbacks")
    model, version = _MODELS[spec.dialect]
    llm: dict[str, language.Json] = {
        "model": model,
        "api_key": conversation.model_key,
        "stream": streams,
        **_ONE_ATTEMPT,
    }
    llm |= dict(spec.llm) | {"base_url": f"{conversation.provider_url}{version}"}
    params: dict[str, language.Json] = {"terminal_type": spec.terminal}
    agent: dict[str, language.Json] = {
        "kind": "Agent",
        "llm": llm,
        "tools": [{"name": tool, "params": params if tool == "terminal" else {}} for tool in spec.tools],
    }
    if spec.mcp:
        agent["mcp_config"] = _mcp_config(target, spec.mcp, workspace)
    body: language.Json = {
        "conversation_id": conversation.id,
        "agent": agent,
        "workspace": {"kind": "LocalWorkspace", "working_dir": str(workspace)},
        "autotitle": False,  # or one more provider request would race the first
        "stuck_detection": spec.stuck_detection,
        **({"max_iterations": spec.max_steps} if spec.max_steps else {}),
        "confirmation_policy": api.policy("always" if spec.confirm == "always" else "never"),
        "secrets": {name: {"kind": "StaticSecret", "value": value} for name, value in spec.secrets.items()},
        "tool_module_qualnames": {
            tool: f"openhands.tools.{tool}.definition"
            for tool in spec.tools
            if tool in ("terminal", "file_editor")
            or (not target.image and has(target, f"tools/{tool}/definition.py", ""))
        },
    }
    body = merged(body, deepcopy(dict(spec.settings)))
    for condenser in summarizers(body):
        condenser["llm"] = merged(llm | {"usage_id": "condenser", "stream": False}, condenser.get("llm") or {})
    return body


def merged(base: language.Json, patch: language.Json) -> language.Json:
    """Apply a JSON merge patch (RFC 7386): mappings are merged, null removes a key, and all else replaces."""
    if not isinstance(patch, dict):
        return patch
    result = dict(base) if isinstance(base, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def summarizers(body: object) -> list[dict[str, language.Json]]:
    """Return the condensers of a create request that ask a model."""
    top = field_of(field_of(body, "agent", dict), "condenser", dict)
    return [
        each
        for each in (top, *(field_of(top, "condensers", list) or ()))
        if isinstance(each, dict) and each.get("kind") == "LLMSummarizingCondenser"
    ]


def _check(name: str, settings: Mapping[str, language.Json]) -> None:
    folder = field_of(settings.get("workspace"), "working_dir", str)
    if "conversation_id" in settings or folder:
        raise Blocked(f"the `with` of {name!r} cannot set the conversation's id or working_dir: the lab chooses them")
    for url in re.findall(r'"base_url": "([^"]*)"', json.dumps(settings)):
        if not url.startswith("${provider}"):
            raise Blocked(f"the `with` of {name!r} sets base_url to {url[:80]!r}; it must begin with ${{provider}}")


def unknown_settings(spec: language.Conversation, document: object) -> list[str]:
    request = api.create(None)
    if (schema := openapi.body_schema(document, request.method, request.path)) is None:
        raise Blocked(f"the settings cannot be checked: the server's OpenAPI document has no body for {request.path}")
    given = dict(spec.settings)
    if isinstance(agent := given.get("agent"), dict):
        given["agent"] = {"kind": "Agent", **agent}
    if isinstance(hooks := given.get("hook_config"), dict):
        given["hook_config"] = _hooks_as_described(hooks)
    in_llm = openapi.unknown_keys({"agent": {"kind": "Agent", "llm": dict(spec.llm)}}, schema, document, "with")
    return [
        *(each.replace("with.agent.", "", 1) for each in in_llm),
        *openapi.unknown_keys(given, schema, document, "with"),
    ]


def _hooks_as_described(config: dict[str, language.Json]) -> language.Json:
    """Return hooks as the document has them. The server also takes them inside `hooks`, and spelt as PreToolUse."""
    hooks = field_of(config, "hooks", dict) or config
    return {re.sub("(?<!^)(?=[A-Z])", "_", name).lower(): each for name, each in hooks.items()}


def model_of(spec: language.Conversation) -> str | None:
    return api.wire_model({"model": _MODELS[spec.dialect][0], **spec.llm})


def _mcp_config(target: Target, mcp: Mapping[str, language.Json], workspace: Path) -> language.Json:
    """Return the MCP settings. Older releases want the servers wrapped in `mcpServers`, and newer ones refuse that."""
    servers: dict[str, language.Json] = {
        name: {"cwd": str(workspace), **each} if isinstance(each, dict) and "command" in each else each
        for name, each in (field_of(dict(mcp), "mcpServers", dict) or mcp).items()
    }
    return servers if has(target, "sdk/agent/base.py", "mcp_config: dict[str, MCPServer]") else {"mcpServers": servers}
