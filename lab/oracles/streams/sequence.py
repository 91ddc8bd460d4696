"""No gap, nothing twice, nothing out of order: the one check behind every stream."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


@dataclass(frozen=True)
class Departures(Generic[T]):
    """The ways in which a delivery differs from what was owed. Only an item's first delivery counts for its order."""

    gaps: list[T]  # owed, and never delivered
    repeats: list[int]  # the indexes of the deliveries of an item that had already come
    late: dict[T, T]  # each item that came after one that is owed later, with the last owed of those
    early: dict[T, T]  # each item that came before one that is owed earlier, with the last to come of those


def compare(owed: Iterable[T], delivered: Iterable[T]) -> Departures[T]:
    """Compare what was owed, in order, with what was delivered. An item that is not owed can only be a repeat."""
    due = {item: index for index, item in enumerate(dict.fromkeys(owed))}
    came: dict[T, int] = {}
    repeats = [index for index, item in enumerate(delivered) if came.setdefault(item, index) != index]
    return Departures([item for item in due if item not in came], repeats, _behind(came, due), _behind(due, came))


def _behind(items: Iterable[T], rank: Mapping[T, int]) -> dict[T, T]:
    """Map each item that follows one of a higher rank to the highest before it."""
    ranked = [item for item in items if item in rank]
    highest = accumulate(((rank[item], item) for item in ranked), max)
    return {item: top for item, (_, top) in zip(ranked, highest, strict=True) if item != top}
