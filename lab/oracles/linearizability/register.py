"""One value, at first nothing, with read, write and compare-and-set."""

from collections.abc import Sequence
from typing import Any

from lab.errors import unknown
from lab.history.operations import Operation
from lab.oracles.linearizability.model import ILLEGAL, Model, shown

_NAMES = ("read", "write", "cas")


def may_have_compared(operation: Operation) -> bool:
    return operation.name == "cas" and operation.outcome == "fail" and operation.result is None


class Register(Model):
    """A register whose failures say only that the operation did not take place, as in Jepsen.

    With `failed_cas_compared`, a `cas` that failed with no error named found another value, which limits the order.
    """

    def __init__(self, *, failed_cas_compared: bool = False) -> None:
        self._failed_cas_compared = failed_cas_compared

    def step(self, state: Any, operation: Operation) -> Any:
        if operation.name == "write":
            return operation.value
        if operation.name == "read":
            return state if operation.result == state or operation.outcome == "unknown" else ILLEGAL
        expected, new = operation.value
        if operation.outcome == "fail":
            return ILLEGAL if state == expected else state
        return new if state == expected else ILLEGAL

    def only_reads(self, operation: Operation) -> bool:
        return operation.name == "read" or operation.outcome == "fail"

    def _refuse(self, operation: Operation) -> str | None:
        if operation.name not in _NAMES:
            return unknown("operation of a register", operation.name, _NAMES)
        if operation.name == "cas" and not (isinstance(operation.value, tuple | list) and len(operation.value) == 2):
            return f"a cas takes [expected, new], found {shown(operation.value)}"
        return None

    def _counts(self, operation: Operation) -> bool:
        return operation.outcome != "fail" or (self._failed_cas_compared and may_have_compared(operation))

    def _sameness(self, operation: Operation) -> object:
        return operation.name, operation.value

    def _describe(self, operation: Operation) -> str:
        if operation.name == "read":
            return f"{operation} returned {shown(operation.result)}"
        if operation.name == "write":
            return f"{operation} set {shown(operation.value)}"
        expected, new = map(shown, operation.value)
        return f"{operation} " + (
            f"did not find {expected}" if operation.outcome == "fail" else f"changed {expected} to {new}"
        )

    def _tell(self, conflict: Sequence[Operation]) -> str | None:
        said = [self._describe(each) for each in conflict]
        if len(conflict) == 1:
            return f"{said[0]}, and no operation can have left the register so by then"
        if len(conflict) == 2 and conflict[0].precedes(conflict[1]):
            return f"{said[1]}, though it began after {said[0]}, and nothing that may have come between explains it"
        return None
