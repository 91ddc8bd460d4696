"""Planted faults, which prove that the oracles can fail."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from types import MappingProxyType

from lab.agents.target import Target
from lab.errors import Blocked

Tamper = Callable[[str], list[str] | None]
"""Given one connection's frames in turn. It returns what to forward in a frame's place, or None to leave it."""


class Controls:
    """The faults that an adapter can plant: patches of the server's code, and changes to messages on their way."""

    patches: Collection[str] = ()
    in_memory: Collection[str] = ()  # the patches that need no copy of the code, so that the server can be forked
    tampers: Mapping[str, Callable[[str], Tamper]] = MappingProxyType({})  # each is given a connection's transport

    def patched(self, target: Target, control: str, folder: Path) -> Target:
        """Return the target with one of `patches`. `folder` is for a copy of its code."""
        raise Blocked(f"the control {control!r} is no patch of this agent's code")

    def planter(self, target: Target, control: str) -> list[str]:
        """Return a script and its arguments that plant one of `in_memory`, to put after `python` in the command."""
        return []
