"""Finds adapters. It is the only module that names one."""

import inspect
import pkgutil
import traceback
from functools import cache
from pathlib import Path
from typing import TypeVar

from lab import plugins
from lab.agents.optional.packaging import Releases
from lab.agents.protocol import Agent
from lab.agents.validation import checked
from lab.errors import InputError, unknown
from lab.plugins import DEFAULT_ADAPTER, NO_ADAPTER, cached_until_edit

T = TypeVar("T")

ENTRY_POINTS = "faultlab.adapters"
_SHIPPED = {
    DEFAULT_ADAPTER: "openhands.adapter:OpenHands",
    "codex": "acp.agents:Codex",
    "gemini": "acp.agents:Gemini",
    "opencode": "acp.agents:OpenCode",
    "acp": "acp.agents:AnyAgent",
    "aegra": "aegra.adapter:Aegra",
    "adk": "adk.adapter:Adk",
}
LIBRARIES = ("langgraph", "pydantic-ai", "openai-agents", "strands", "ai-sdk")
SHIPPED_ADAPTERS = (*_SHIPPED, *LIBRARIES)


def adapter() -> Agent:
    """Return the adapter in force."""
    return _load(plugins.in_force().adapter)


def has_agent_file() -> bool:
    """Return whether the adapter in force is an agent file: the user's, or a library's."""
    word = plugins.in_force().adapter
    return plugins.is_agent_file(word) or (word in LIBRARIES and word not in _installed())


def adapter_named(name: str) -> Agent:
    """Return a stored run's adapter: the one in force if it has that name, or an installed one, but never a file."""
    if adapter().name == name:
        return adapter()
    if name not in SHIPPED_ADAPTERS and name not in _installed():
        raise InputError(
            f"it was played with the adapter {name[:80]!r}, which is not installed; give its file to --adapter"
        )
    return _load_by_name(name)


def require(protocol: type[T], what: str) -> T:
    """Return the adapter in force, for a command or an option that needs more than every adapter has."""
    if not isinstance(found := adapter(), protocol):
        raise InputError(f"{what} does not work with the adapter {found.name!r}, which lacks {protocol.__name__}")
    return found


def default_release() -> str:
    """Return the release whose known defects apply to a target that is none; empty if the adapter has no releases."""
    found = adapter()
    return (found.release_named(found.default_target) or "") if isinstance(found, Releases) else ""


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points  # slow, and the default adapter does without it

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


@cached_until_edit
def _load(word: str) -> Agent:
    if plugins.is_agent_file(word):
        from lab.agents.agent_file.adapter import AgentFile  # the other adapters do without its libraries

        return checked(AgentFile(Path(word)), f"the agent file {word}")
    if not word.endswith(".py"):
        return _load_by_name(word)
    owner = f"the adapter {word}"
    module = plugins.load_file(Path(word), owner)
    if not hasattr(module, "adapter"):
        raise InputError(f"{owner} must set `adapter` to an instance of its class")
    found = checked(module.adapter, owner)
    if found.name in (DEFAULT_ADAPTER, NO_ADAPTER):
        raise InputError(f"{owner} cannot be named {found.name!r}: runs would be taken for another's")
    return found


@cache
def _load_by_name(name: str) -> Agent:
    if name in LIBRARIES and name not in _installed():
        from lab.agents.libraries import Library

        return checked(Library(name), f"the adapter {name!r}")
    if name == DEFAULT_ADAPTER or (name in SHIPPED_ADAPTERS and name not in _installed()):
        return checked(pkgutil.resolve_name(f"{__package__}.{_SHIPPED[name]}")(), f"the adapter {name!r}")
    if name not in (installed := _installed()):
        raise InputError(
            unknown("adapter", name, {*SHIPPED_ADAPTERS, *installed}) + "; a file's name ends in .yaml or .py"
        )
    owner = f"the adapter {name!r}"
    try:
        found = checked(pkgutil.resolve_name(installed[name]), owner)
    except InputError:
        raise
    except Exception:
        raise InputError(f"{owner} cannot be loaded:\n{traceback.format_exc().rstrip()}") from None
    if found.name != name:
        raise InputError(f"{owner} calls itself {found.name!r}; its entry point must have the same name")
    plugins.own(Path(inspect.getfile(found.launch)), owner)
    return found
