"""An append-only log of unique values, with sends and paged reads."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from lab.errors import unknown
from lab.history.operations import Operation
from lab.oracles.linearizability.model import ILLEGAL, Conflict, Model, shown
from lab.oracles.linearizability.positions import find_conflict
from lab.oracles.linearizability.racing import Budget

_NAMES = ("send", "append", "read")
_MOST_NARROWED = 64


class Log(Model):
    """An append-only log. `step` defines it, and the checker does not search with that: reads give away the order."""

    initial = ()

    def step(self, state: Any, operation: Operation) -> Any:
        if operation.name != "read":
            return (*state, operation.value)
        if operation.outcome == "unknown":
            return state
        entries = tuple(operation.result or ())
        end = operation.offset + len(entries) if operation.more else None
        return state if state[operation.offset : end] == entries else ILLEGAL

    def only_reads(self, operation: Operation) -> bool:
        return operation.name == "read"

    def _refuse(self, operation: Operation) -> str | None:
        if operation.name not in _NAMES:
            return unknown("operation of a log", operation.name, _NAMES)
        if operation.name != "read":
            return f"{operation.name} needs a value" if operation.value is None else None
        if operation.outcome == "ok" and not isinstance(operation.result or (), tuple | list):
            return f"a read of a log returns a list, found {shown(operation.result)}"
        return "an offset cannot be negative" if operation.offset < 0 else None

    def _counts(self, operation: Operation) -> bool:
        return operation.name != "read" or operation.outcome == "ok"  # a failed send may explain a stray value


def narrow(part: Sequence[Operation], found: Conflict, budget: Budget) -> Conflict:
    """Drop each operation without which the rest still conflict, even if any other value was sent at any time."""
    if found.code == "unfilled":
        return _narrow_unfilled(part, found, budget)
    for operation in found.operations if len(found.operations) <= _MOST_NARROWED else ():
        if budget():
            return _named(part, replace(found, minimal=False))
        if operation in found.operations:
            rest = [each for each in found.operations if each is not operation]
            found = find_conflict(rest, whole=False) or found
    return _named(part, replace(found, minimal=len(found.operations) <= _MOST_NARROWED))


def _narrow_unfilled(part: Sequence[Operation], found: Conflict, budget: Budget) -> Conflict:
    """Narrow a conflict of too few sends for the log's length. It is a matter of all the sends, so only reads go."""
    sends = [each for each in part if each.name != "read"]

    reads, chunk = list(found.operations), len(found.operations)
    while chunk > 1:
        chunk = (min(chunk, len(reads)) + 1) // 2
        for start in reversed(range(0, len(reads), chunk)):
            if budget():
                return replace(found, minimal=False)
            if smaller := find_conflict([*sends, *reads[:start], *reads[start + chunk :]]):
                del reads[start : start + chunk]
                found = smaller
    return found


def _named(part: Sequence[Operation], found: Conflict) -> Conflict:
    """Rename a conflict `lost` if no later read has the missing value. If one does, it was only late or moved."""
    if found.missing is None:
        return found
    blamed = max((each for each in found.operations if each.name == "read"), key=attrgetter("ended"))
    later = (each for each in part if each.name == "read" and (each.ended or 0) >= (blamed.ended or 0))
    return found if any(found.missing in (each.result or ()) for each in later) else replace(found, code="lost")
