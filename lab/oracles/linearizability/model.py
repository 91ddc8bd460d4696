"""What the checker needs to know about a data type, and what it says of a history that does not fit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Final

from lab.history.operations import Operation

ILLEGAL: Final[Any] = object()
"""What `step` returns for an operation that cannot happen in a state."""

Foresight = Callable[[Any, int, int], Any]
"""Takes a state, the index of the first operation that is still to be placed, and a bit for each from there on that
already is. Returns the state, another that no remaining operation can tell from it, or ILLEGAL if it leads nowhere."""

_MOST_CHARS = 60


class Model(ABC):
    """A data type as one client at a time would see it. States are hashable, and never changed in place."""

    initial: Any = None

    @abstractmethod
    def step(self, state: Any, operation: Operation) -> Any:
        """Return the next state, or ILLEGAL. An operation of unknown outcome has no result to check."""

    def only_reads(self, operation: Operation) -> bool:
        """Return whether the operation changes no state at all. False is always safe, and slower."""
        return False

    # The rest serves the built-in models, and is no part of the public protocol.

    def _refuse(self, operation: Operation) -> str | None:
        """Say why the operation is not one of this type's, if it is not."""
        return None

    def _counts(self, operation: Operation) -> bool:
        return operation.outcome != "fail"

    def _sameness(self, operation: Operation) -> object:
        """Return a key that is equal for operations that `step` treats alike. In a user's model, none are."""
        return operation.number

    def _foresee(self, known: Sequence[Operation], unknown: Sequence[Operation]) -> Foresight | None:
        return None

    def _describe(self, operation: Operation) -> str:
        given = "" if operation.value is None else f" of {shown(operation.value)}"
        silent = operation.result is None and not self.only_reads(operation)
        return f"{operation}{given}" + ("" if silent else f" returned {shown(operation.result)}")

    def _tell(self, conflict: Sequence[Operation]) -> str | None:
        """Return a sentence for a conflict of a familiar shape."""
        return None


@dataclass(frozen=True)
class Conflict:
    """Operations that no order explains, whichever of the others are left in or out."""

    code: str
    reason: str
    operations: tuple[Operation, ...]
    minimal: bool = True
    missing: Any = None  # a value of a log that a read should have had


def shown(value: object) -> str:
    if isinstance(value, tuple):
        text = f"[{', '.join(map(shown, value[:_MOST_CHARS]))}]"
    else:
        text = "nothing" if value is None else repr(value)
    return text if len(text) <= _MOST_CHARS else f"{text[: _MOST_CHARS // 2]}...{text[-_MOST_CHARS // 2 :]}"


def listed(operations: Sequence[object], most: int = 6) -> str:
    names = [*map(str, operations[:most]), *([f"{len(operations) - most} more"] if len(operations) > most else [])]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
