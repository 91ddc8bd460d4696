"""The two callables that every peer is handed."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from msgspec import Struct

Record = Callable[[Struct], int]
"""Appends to the run's journal and returns the record's number, by which later records refer to it."""


class AtPoint(Protocol):
    def __call__(
        self, names: tuple[str, ...], *, conversation: str | None, barrier: str | None = None
    ) -> Awaitable[object]:
        """Announce a point, which may go by several names. Returns when the peer may go on."""
