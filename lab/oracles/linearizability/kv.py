"""Independent keys, each a string that is empty at first, with get, put and append."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from lab.errors import unknown
from lab.history.operations import Operation
from lab.oracles.linearizability.model import ILLEGAL, Foresight, Model, shown

_NAMES = ("get", "put", "append")
_UNSEEN = None
"""Stands for every string that no get returned the start of."""


class KeyValue(Model):
    initial = ""

    def step(self, state: Any, operation: Operation) -> Any:
        if operation.name == "append":
            return _UNSEEN if state is _UNSEEN else state + operation.value
        if operation.name == "put":
            return operation.value
        return state if state == (operation.result or "") or operation.outcome == "unknown" else ILLEGAL

    def only_reads(self, operation: Operation) -> bool:
        return operation.name == "get"

    def _refuse(self, operation: Operation) -> str | None:
        if operation.name not in _NAMES:
            return unknown("operation of a key-value store", operation.name, _NAMES)
        if operation.name != "get":
            text = operation.value
        else:
            text = operation.result if operation.outcome == "ok" and operation.result is not None else ""
        return None if isinstance(text, str) else f"the value of {operation.name} must be a string, found {shown(text)}"

    def _sameness(self, operation: Operation) -> object:
        return operation.name, operation.value

    def _foresee(self, known: Sequence[Operation], unknown: Sequence[Operation]) -> Foresight:
        count = len(known)
        got = {index: each.result or "" for index, each in enumerate(known) if each.name == "get"}
        ordered = sorted(got.values())
        next_get = [count] * (count + 1)
        for index in reversed(range(count)):
            next_get[index] = index if index in got else next_get[index + 1]
        puts = _Puts([*known, *unknown])

        def foresee(state: Any, first: int, placed: int) -> Any:
            index = next_get[first]
            while index < count and placed >> (index - first) & 1:
                index = next_get[index + 1]
            if index == count:
                return _UNSEEN
            if state is not _UNSEEN and got[index].startswith(state):
                return state
            # Appends keep what is there, so this get now needs a put that its value starts with. One of unknown
            # outcome is taken to be always at hand, which only prunes less.
            for put in puts.leading_to(index):
                if put >= first and not placed >> (put - first) & 1:
                    break
            else:
                return ILLEGAL
            # No get can follow a string that none returned the start of, whatever is appended, until a put replaces
            # it. So all such strings have the same futures.
            if state is not _UNSEEN:
                at = bisect_left(ordered, state)
                if at < len(ordered) and ordered[at].startswith(state):
                    return state
            return _UNSEEN

        return foresee

    def _describe(self, operation: Operation) -> str:
        if operation.name == "get":
            return f"{operation} returned {shown(operation.result or '')}"
        return f"{operation} {'set' if operation.name == 'put' else 'added'} {shown(operation.value)}"

    def _tell(self, conflict: Sequence[Operation]) -> str | None:
        earlier, later = conflict[0], conflict[-1]
        if len(conflict) == 1:
            return f"{self._describe(later)}, which the puts and appends that had begun by then cannot make"
        if len(conflict) > 2 or later.name != "get" or not earlier.precedes(later):
            return None
        if earlier.name == "get":
            said = f"{self._describe(later)}, though it began after {self._describe(earlier)}"
            return f"{said}, and nothing that may have come between explains it"
        if earlier.value not in (later.result or ""):
            return f"{later} began after {earlier} of {shown(earlier.value)} was acknowledged, and lacks it"
        return None


class _Puts:
    def __init__(self, operations: Sequence[Operation]) -> None:
        self._operations = operations
        self._by_value: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(operations):
            if each.name == "put":
                self._by_value[each.value].append(index)
        self._lengths = set(map(len, self._by_value))
        self._found: dict[int, list[int]] = {}

    def leading_to(self, index: int) -> list[int]:
        """Return the puts that began in time for a get, with a value that the get's starts with."""
        if index not in self._found:
            get = self._operations[index]
            starts = {(get.result or "")[:length] for length in self._lengths}
            puts = (put for start in starts for put in self._by_value.get(start, ()))
            self._found[index] = sorted((put for put in puts if not get.precedes(self._operations[put])), reverse=True)
        return self._found[index]
