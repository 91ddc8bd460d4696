"""A depth-first search for a legal order of one key's operations.

Operations of known outcome are indexed in the order in which they ended. A node of the search is

    first    the earliest to end that is not yet placed; only those that began by its end can come next
    placed   a bit for each operation from `first` on that is already placed
    state    the model's
    spent    a bit for each operation of unknown outcome that has been used
"""

from collections.abc import Collection, Generator, Iterator, Sequence
from operator import attrgetter
from typing import Any

from lab.history.operations import Operation
from lab.oracles.linearizability.model import ILLEGAL, Model

Search = Generator[None, None, bool]
"""Yields now and then, so that searches can take turns and be stopped. Returns whether an order exists."""

_Node = tuple[int, int, Any, int]
_Unknown = tuple[int, int, Operation]  # its bit, and that of its twin
_Window = tuple[list[int], list[int], list[_Unknown]]
_NODES_PER_TURN = 64


def search(
    operations: Sequence[Operation], model: Model, *, optional: Collection[int] = (), reuse: bool = False
) -> Search:
    """Search for a legal order, which may leave out the operations whose numbers are `optional`.

    With `reuse`, one of unknown outcome may take effect any number of times. That allows more orders and visits far
    fewer nodes, so only its "no" counts.
    """
    known = sorted((each for each in operations if each.outcome != "unknown"), key=attrgetter("ended"))
    # Leaving out a read that nobody heard the answer of changes no state and breaks no rule.
    unknown = [each for each in operations if each.outcome == "unknown" and not model.only_reads(each)]
    step, foresee, count = model.step, model._foresee(known, unknown), len(known)
    windows: list[_Window] = []
    more_windows = _windows(known, unknown, model)
    seen: dict[tuple[int, int, Any], list[int]] = {}
    stack: list[_Node] = []
    spent_bits = len(unknown)
    may_skip = [each.number in optional for each in known] if optional else None

    def visit(first: int, placed: int, state: Any, spent: int) -> None:
        while placed & 1:
            first, placed = first + 1, placed >> 1
        if foresee and (state := foresee(state, first, placed)) is ILLEGAL:
            return
        while len(windows) <= first < count:
            windows.append(next(more_windows))
        needed, used = placed, spent
        if may_skip and placed:
            extra = placed & sum(1 << (index - first) for index in windows[first][1] if may_skip[index])
            needed, used = placed ^ extra, extra << spent_bits | spent
        # Dominance. A node that got to the same place with only some of the operations that need not happen has
        # every continuation that this one has, since it may leave the rest unused.
        rivals = seen.setdefault((first, needed, state), [])
        for rival in rivals:
            if rival & used == rival:
                return
        rivals.append(used)
        stack.append((first, placed, state, spent))

    visit(0, 0, model.initial, 0)
    turn = 0
    while stack:
        if (turn := turn + 1) % _NODES_PER_TURN == 0:
            yield
        first, placed, state, spent = stack.pop()
        if first == count:
            return True
        reads, writes, maybe = windows[first]
        # Greedy reads. In any order that places such a read later, it can be moved here: all that must precede it
        # is placed, it is legal here, and it changes nothing where it was. So there is no need to branch.
        now = placed
        for index in reads:
            if not placed >> (index - first) & 1 and step(state, known[index]) is not ILLEGAL:
                now |= 1 << (index - first)
        if now != placed:
            visit(first, now, state, spent)
            continue
        # The stack tries last what it gets first: unknown outcomes, then the operations that can wait longest.
        for bit, twin, operation in maybe:
            # Symmetry. Of two equal operations that never end, the one that began first fits wherever the other does.
            if spent & (bit | twin) == twin:
                after = step(state, operation)
                if after is not ILLEGAL and after != state:
                    visit(first, placed, after, spent if reuse else spent | bit)
        for index in writes:
            if not placed >> (index - first) & 1 and (after := step(state, known[index])) is not ILLEGAL:
                visit(first, placed | 1 << (index - first), after, spent)
        if may_skip and may_skip[first]:
            visit(first, placed | 1, state, spent)
    return False


def _windows(known: Sequence[Operation], unknown: Sequence[Operation], model: Model) -> Iterator[_Window]:
    """Yield, for each `first`, what can come next: reads, writes (the last to end first) and unknown outcomes."""
    to_begin = sorted(range(len(known)), key=lambda index: known[index].began, reverse=True)
    unknown_to_begin = _with_twins(unknown, model)[::-1]
    reads: list[int] = []
    writes: list[int] = []
    maybe: list[_Unknown] = []
    for first, operation in enumerate(known):
        assert operation.ended is not None
        while to_begin and known[to_begin[-1]].began <= operation.ended:
            index = to_begin.pop()
            (reads if model.only_reads(known[index]) else writes).append(index)
        while unknown_to_begin and unknown_to_begin[-1][2].began <= operation.ended:
            maybe = [*maybe, unknown_to_begin.pop()]
        writes.sort(reverse=True)
        yield reads[:], writes[:], maybe
        (reads if first in reads else writes).remove(first)


def _with_twins(unknown: Sequence[Operation], model: Model) -> list[_Unknown]:
    """Sort operations by their beginning, each with its twin: the last before it that the model cannot tell from it."""
    found: list[_Unknown] = []
    last: dict[object, int] = {}
    for index, operation in enumerate(sorted(unknown, key=attrgetter("began"))):
        sameness = model._sameness(operation)
        found.append((1 << index, last.get(sameness, 0), operation))
        last[sameness] = 1 << index
    return found
