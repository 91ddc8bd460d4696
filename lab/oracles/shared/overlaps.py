"""Where a conversation may have had two runs at once."""

from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise
from typing import TypeVar

from lab.history.facts import Fact
from lab.history.history import History
from lab.oracles.shared.context import END

F = TypeVar("F", bound=Fact)


class Overlaps:
    """The stretches in which a run was asked for while another may have been under way, until both were over.

    An agent that takes a second message into its run has none.
    """

    def __init__(self, history: History) -> None:
        joins = history.target.send_while_running == "join"
        self._stretches = {each.name: [] if joins else _stretches(history, each.name) for each in history.conversations}

    def during(self, conversation: str, first: int, last: int, *, until: int = END) -> str | None:
        """Return `yes` if a stretch meets the records `first` to `last`, and its second run began before `until`."""
        stretches = self._stretches[conversation]
        return "yes" if any(one <= last and first <= end and other < until for one, other, end in stretches) else None

    def firsts(self, conversation: str, facts: Iterable[F]) -> dict[str | None, F]:
        """Return the first fact in a stretch (`yes`) and the first outside one, so that neither hides the other."""
        found: dict[str | None, F] = {}
        for fact in facts:
            found.setdefault(self.during(conversation, fact.seq, fact.seq), fact)
        return found


def _stretches(history: History, conversation: str) -> list[tuple[int, int, int]]:
    """List each two calls that asked for a run with no rest between them, and the record by which both were over."""
    settled = [wait.seq for wait in history.waits_of(conversation, "settle") if wait.met]
    paused = [wait.seq for wait in history.waits_of(conversation, "status") if wait.met and wait.subject != "running"]
    rests = sorted([*settled, *paused, *(life.seq for life in history.servers)])
    ends = sorted([*settled, *(life.seq for life in history.servers if not life.recovers), END])
    pairs = pairwise(call.seq for call in history.starters(conversation))
    return [(a, b, ends[bisect(ends, b)]) for a, b in pairs if bisect(rests, a) == bisect(rests, b)]
