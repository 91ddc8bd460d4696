"""Runs searches by turns, within a budget."""

from collections import deque
from collections.abc import Callable, Collection, Sequence

from lab.history.operations import Operation
from lab.oracles.linearizability.model import Model
from lab.oracles.linearizability.search import Search, search

Budget = Callable[[], str | None]
"""Asked between turns. It names what has run out, once something has."""

_HEAD_START_TURNS = 2


class OutOfBudget(Exception):
    """The end of a search whose budget is spent. Its text says what ran out."""


def refuted(
    parts: Sequence[Sequence[Operation]], model: Model, budget: Budget, optional: Collection[int] = ()
) -> Sequence[Operation] | None:
    """Return a part that has no legal order, if any. Parts take turns, so a hard one cannot hide an easy one."""
    running = deque((part, _both_ways(part, model, optional)) for part in parts)
    while running:
        part, searching = running.popleft()
        try:
            next(searching)
        except StopIteration as stop:
            if not stop.value:
                return part
        else:
            running.append((part, searching))
            if spent := budget():
                raise OutOfBudget(spent)
    return None


def _both_ways(part: Sequence[Operation], model: Model, optional: Collection[int]) -> Search:
    """Run the exact search, which decides. If it takes long, a looser one runs beside it, and may refute sooner."""
    exact = search(part, model, optional=optional)
    has_unknown = any(each.outcome == "unknown" for each in part)
    loose = search(part, model, optional=optional, reuse=True) if has_unknown else None
    turns = 0
    while True:
        try:
            next(exact)
        except StopIteration as stop:
            return bool(stop.value)
        if loose and (turns := turns + 1) >= _HEAD_START_TURNS:
            try:
                next(loose)
            except StopIteration as stop:
                if not stop.value:
                    return False
                loose = None
        yield
