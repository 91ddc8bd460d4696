"""The operations of concurrent clients, as the linearizability checker takes them."""

from collections.abc import Hashable
from typing import Any, Literal

from msgspec import Struct


class Operation(Struct, frozen=True, kw_only=True):
    """One call. `began` and `ended` are on any one clock; calls that touch at an instant are concurrent.

    `ok` took effect at some moment between the two. `fail` surely did not. `unknown` may take effect at any
    moment after `began`, or never, and has no `result`.
    """

    number: int  # unique; reasons call the operation by it
    name: str
    began: float
    ended: float | None = None
    outcome: Literal["ok", "fail", "unknown"] = "ok"
    value: Any = None  # what the client gave
    result: Any = None  # what it got back; for a failure, the error, if one was named
    key: Hashable = None  # operations on different keys are independent
    process: Hashable = None
    offset: int = 0  # for a page of a log: the position of its first entry
    more: bool = False  # for a page of a log: it does not claim to reach the end

    def __str__(self) -> str:
        return f"{self.name} {self.number}"

    def precedes(self, other: "Operation") -> bool:
        return self.outcome != "unknown" and self.ended is not None and self.ended < other.began
