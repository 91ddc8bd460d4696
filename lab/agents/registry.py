"""Finds adapters. It is the only module that names one."""

import inspect
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import msgspec

from lab import plugins
from lab.agents.optional import Releases
from lab.agents.protocol import Adapter
from lab.errors import InputError, unknown
from lab.history.capabilities import Capabilities
from lab.plugins import DEFAULT_ADAPTER, NO_ADAPTER, cached_until_edit
from peers.provider.dialects import DIALECTS

T = TypeVar("T")

ENTRY_POINTS = "faultlab.adapters"
SHIPPED_ADAPTERS = (DEFAULT_ADAPTER, "codex", "gemini", "opencode", "acp", "aegra", "adk")
_MEMBERS = (
    *("name", "capabilities", "data", "default_target"),
    *("install", "launch", "effect_call", "invoke", "subscribe", "read_answer", "read_frame"),
)


def adapter() -> Adapter:
    """The one in force."""
    return _load(plugins.in_force().adapter)


def adapter_named(name: str) -> Adapter:
    """For a stored run: the one in force if it has that name, or else an installed one. A file is never loaded."""
    if adapter().name == name:
        return adapter()
    if name not in SHIPPED_ADAPTERS and name not in _installed():
        raise InputError(
            f"it was played with the adapter {name[:80]!r}, which is not installed; give its file to --adapter"
        )
    return _load_by_name(name)


def require(protocol: type[T], what: str) -> T:
    """The adapter in force, for a command or an option that needs more than every adapter has."""
    if not isinstance(found := adapter(), protocol):
        raise InputError(f"{what} does not work with the adapter {found.name!r}, which lacks {protocol.__name__}")
    return found


def default_release() -> str:
    """Whose known defects apply to a target that is no release; empty if the adapter has no releases."""
    found = adapter()
    return (found.release_named(found.default_target) or "") if isinstance(found, Releases) else ""


def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points  # slow, and the default adapter does without it

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


@cached_until_edit
def _load(word: str) -> Adapter:
    if not word.endswith(".py"):
        return _load_by_name(word)
    owner = f"the adapter {word}"
    module = plugins.load_file(Path(word), owner)
    if not hasattr(module, "adapter"):
        raise InputError(f"{owner} must set `adapter` to an instance of its class")
    found = _checked(module.adapter, owner)
    if found.name in (DEFAULT_ADAPTER, NO_ADAPTER):
        raise InputError(f"{owner} cannot be named {found.name!r}: runs would be taken for another's")
    return found


@cache
def _load_by_name(name: str) -> Adapter:
    if name == DEFAULT_ADAPTER or (name in SHIPPED_ADAPTERS and name not in _installed()):
        return _load_shipped(name)
    if name not in (installed := _installed()):
        raise InputError(unknown("adapter", name, {*SHIPPED_ADAPTERS, *installed}) + "; a file's name ends in .py")
    import pkgutil
    import traceback

    owner = f"the adapter {name!r}"
    try:
        found = _checked(pkgutil.resolve_name(installed[name]), owner)
    except InputError:
        raise
    except Exception:
        raise InputError(f"{owner} cannot be loaded:\n{traceback.format_exc().rstrip()}") from None
    if found.name != name:
        raise InputError(f"{owner} calls itself {found.name!r}; its entry point must have the same name")
    plugins.own(Path(inspect.getfile(type(found))), owner)
    return found


def _load_shipped(name: str) -> Adapter:
    if name == DEFAULT_ADAPTER:
        from lab.agents.openhands.adapter import OpenHands

        return OpenHands()
    from lab.agents.acp.agents import AnyAgent, Codex, Gemini, OpenCode
    from lab.agents.adk.adapter import Adk
    from lab.agents.aegra.adapter import Aegra

    shipped: list[Adapter] = [Codex(), Gemini(), OpenCode(), AnyAgent(), Aegra(), Adk()]
    return next(each for each in shipped if each.name == name)


def _checked(found: object, owner: str) -> Adapter:
    if isinstance(found, type):
        raise InputError(f"{owner} is a class; give an instance of it")
    # A class that inherits from a Protocol has each of its methods, with nothing in them.
    inherited = [name for name in _MEMBERS if getattr(type(found), name, None) is getattr(Adapter, name, "")]
    if lacking := [name for name in _MEMBERS if not hasattr(found, name) or name in inherited]:
        raise InputError(f"{owner} lacks {', '.join(lacking)}")
    checked = cast(Adapter, found)
    try:
        capabilities = msgspec.convert(msgspec.to_builtins(checked.capabilities), Capabilities)
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError(f"{owner} has bad capabilities: {error}") from None
    if not (capabilities.streams and capabilities.dialects and {"create", "send"} <= set(capabilities.ops)):
        raise InputError(f"{owner} must declare a stream, a dialect, and the operations create and send")
    for dialect in capabilities.dialects:
        if dialect not in DIALECTS:
            raise InputError(f"{owner} declares an {unknown('dialect', dialect, DIALECTS)}")
    if not (isinstance(checked.data, Path) and isinstance(checked.name, str) and checked.name):
        raise InputError(f"{owner} must have a text as its `name`, and a pathlib.Path as its `data`")
    return checked
