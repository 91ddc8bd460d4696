"""A schedule's conversation, in the server's terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lab.schedule.model import Conversation
from lab.schedule.shapes import Json
from lab.targets.openhands import api
from lab.targets.openhands.target import Target
from lab.targets.openhands.wire import WireEvent, field

_ONE_ATTEMPT: dict[str, Json] = {"num_retries": 0, "retry_min_wait": 0, "retry_max_wait": 0}
_DEFAULT_TIMEOUT_S = 300
_MODELS = {  # a name that makes the server speak each dialect, and what its base URL ends in
    "openai-chat": ("openai/lab", "/v1"),
    "openai-responses": ("openai/gpt-5", "/v1"),
    "anthropic": ("anthropic/claude-sonnet-4-5", ""),
    "gemini": ("gemini/gemini-2.5-flash", "/v1beta"),
}
HARMLESS_TOOLS = ("finish", "think")


@dataclass(frozen=True)
class Patience:
    """How long the server was told to bear with its provider."""

    attempts: int
    timeout_s: float | None
    backoff_s: float


def shell_call(command: str) -> tuple[str, dict[str, Json]]:
    return "terminal", {"command": command}


def keeps_secrets(environments: Iterable[Mapping[str, str]]) -> bool:
    """Whether every server can read the secrets that another stored: without one key for all, they are dropped."""
    keys = {each.get("OH_SECRET_KEY") for each in environments}
    return len(keys) == 1 and "" not in keys


def patience(llm: Mapping[str, Json]) -> Patience:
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


def create_body(
    target: Target,
    spec: Conversation,
    *,
    conversation_id: str,
    workspace: Path,
    provider_url: str,
    model_key: str,
) -> Json:
    streams = target.has("agent_server/event_service.py", "token_callbacks")
    model, version = _MODELS[spec.dialect]
    llm: dict[str, Json] = {"model": model, "api_key": model_key, "stream": streams, **_ONE_ATTEMPT}
    params: dict[str, Json] = {"terminal_type": spec.terminal}
    agent: dict[str, Json] = {
        "kind": "Agent",
        "llm": llm | dict(spec.llm) | {"base_url": f"{provider_url}{version}"},
        "tools": [{"name": tool, "params": params if tool == "terminal" else {}} for tool in spec.tools],
    }
    if spec.mcp:
        agent["mcp_config"] = _mcp_config(target, spec.mcp, workspace)
    return {
        "conversation_id": conversation_id,
        "agent": agent,
        "workspace": {"kind": "LocalWorkspace", "working_dir": str(workspace)},
        "autotitle": False,  # or one more provider request would race the first
        "stuck_detection": spec.stuck_detection,
        "confirmation_policy": api.policy(spec.confirm),
        "secrets": {name: {"kind": "StaticSecret", "value": value} for name, value in spec.secrets.items()},
        "tool_module_qualnames": {
            tool: f"openhands.tools.{tool}.definition"
            for tool in spec.tools
            if tool in ("terminal", "file_editor")
            or (not target.image and target.has(f"tools/{tool}/definition.py", ""))
        },
    }


def _mcp_config(target: Target, mcp: Mapping[str, Json], workspace: Path) -> Json:
    """Older releases want the servers wrapped in `mcpServers`, and newer ones refuse that."""
    servers: dict[str, Json] = {
        name: {"cwd": str(workspace), **each} if isinstance(each, dict) and "command" in each else each
        for name, each in (field(dict(mcp), "mcpServers", dict) or mcp).items()
    }
    return servers if target.has("sdk/agent/base.py", "mcp_config: dict[str, MCPServer]") else {"mcpServers": servers}


def published_settings(event: WireEvent) -> dict[str, str]:
    """The settings that a snapshot or a state update shows."""
    value = event.raw.get("value")
    state = value if event.kind == "snapshot" else {event.text: value} if event.kind == "state" else None
    if not isinstance(state, dict):
        return {}
    found = {name: str(state[name]) for name in ("max_iterations", "stuck_detection") if name in state}
    if "confirmation_policy" in state:
        found["confirm"] = api.policy_name(state["confirmation_policy"])
    if "security_analyzer" in state or event.kind == "snapshot":
        found["security_analyzer"] = field(state.get("security_analyzer"), "kind", str) or "none"
    if (sources := field(state.get("secret_registry"), "secret_sources", dict)) is not None:
        found["secrets"] = ",".join(sorted(sources))
    if model := field(field(state.get("agent"), "llm", dict), "model", str):
        found["model"] = model
    return found
