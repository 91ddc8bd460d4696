"""The check that every adapter passes as it is loaded, whether it is shipped or a user's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from lab.agents.kits.status_stream import Adapter
from lab.agents.optional.controls import Controls
from lab.agents.optional.details import Actors, Project, RawTraffic, Settings
from lab.agents.protocol import Agent, Shell
from lab.errors import InputError
from lab.history.capabilities import Capabilities
from peers.provider.dialects import DIALECTS

_OF_ALL = ("name", "capabilities", "data", "default_target", "install", "launch")
_OF_AN_AGENT = (*_OF_ALL, "connect", "decoder")
_OF_AN_ADAPTER = (*_OF_ALL, "effect_call", "invoke", "subscribe", "read_answer", "read_frame")
_SEE = "see docs/adapters.md"


def checked(found: object, owner: str) -> Agent:
    """Return the adapter, or raise an InputError that says what to change."""
    if isinstance(found, type):
        raise InputError(f"{owner} is a class; give an instance of it, as in `adapter = {found.__name__}()`")
    is_kit = isinstance(found, Adapter) or not isinstance(found, Agent)
    base, members = (Adapter, _OF_AN_ADAPTER) if is_kit else (Agent, _OF_AN_AGENT)
    if lacking := [name for name in members if not _has_own(found, name, base)]:
        other = ". An agent with no stream of statuses inherits `Agent`, and needs less" if is_kit else ""
        raise InputError(f"{owner} lacks {', '.join(lacking)}; add what is missing{other} ({_SEE})")
    if not isinstance(found, Agent) and isinstance(found, Actors | Controls | Project | RawTraffic | Settings):
        raise InputError(f"{owner} inherits an optional class, so it must inherit `Adapter` too ({_SEE})")
    agent = found if isinstance(found, Agent) else _in_the_kit(found)
    if flaw := next(_flaws(agent), None):
        raise InputError(f"{owner} {flaw} ({_SEE})")
    return agent


def _has_own(found: object, name: str, base: type) -> bool:
    return hasattr(found, name) and getattr(type(found), name, None) is not getattr(base, name, object())


def _in_the_kit(found: object) -> Adapter:
    """Return an `Adapter` with the members of an object that has them all and does not inherit it."""
    adapter = Adapter()  # type: ignore[abstract]
    vars(adapter).update({name: getattr(found, name) for name in dir(found) if not name.startswith("_")})
    return adapter


def _flaws(agent: Agent) -> Iterator[str]:
    capabilities = agent.capabilities
    if not (isinstance(agent.data, Path) and isinstance(agent.name, str) and agent.name):
        yield "must have a text as its `name`, and a pathlib.Path as its `data`"
    if not isinstance(capabilities, Capabilities):
        yield f"has bad capabilities: give a `Capabilities`, and not {capabilities!r:.80}"
    yield from (f"has bad capabilities: {each}" for each in _bad_words(capabilities))
    try:
        msgspec.convert(msgspec.to_builtins(capabilities), Capabilities)
    except (msgspec.ValidationError, TypeError) as error:
        yield f"has bad capabilities: {error}"
    if "send" not in capabilities.ops:
        yield "must have `send` among the `ops` of its capabilities"
    if not capabilities.dialects or not set(capabilities.dialects) <= set(DIALECTS):
        yield f"has the `dialects` {capabilities.dialects!r:.80}; give one or more of {', '.join(DIALECTS)}"
    if isinstance(agent, Adapter) and not capabilities.streams:
        yield "declares no stream. Add one to `streams`; or, if the agent has none, inherit `Agent` and not `Adapter`"
    if not (isinstance(agent, Shell) or _has_own(agent, "tool_call", Agent)):
        yield "has no way to cause an effect; add `effect_call` for an agent with a shell, or else `tool_call`"


def _bad_words(declared: msgspec.Struct) -> Iterator[str]:
    """Yield a sentence for each value that is none of its field's words. msgspec would not list those."""
    for field in msgspec.structs.fields(declared):
        value, valid = getattr(declared, field.name), _words_of(field.type)
        for each in value if isinstance(value, tuple | list) else [value]:
            if isinstance(each, msgspec.Struct):
                yield from _bad_words(each)
            elif valid and each is not None and each not in valid:
                yield f"`{field.name}` cannot be {each!r:.80}; use {', '.join(valid)}"


def _words_of(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [word for inner in get_args(annotation) for word in _words_of(inner)]
