"""Decides a log's history without a search, in time O(n log n).

Values are unique, so reads say which send has which position. What is left is to give each position a moment,
in order. Everything bounds those moments from one side or both:

    the send at a position      its own beginning and end
    a read that got an entry    that position was filled before the read ended
    a read that got the end     the next position was filled after the read began

Bounds carry over to the positions on either side. An order exists if no position's bounds cross, and the sends
that no read saw can be matched to the positions that no read saw.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import inf
from operator import attrgetter, gt
from typing import Any

from lab.history.operations import Operation
from lab.oracles.linearizability.model import Conflict, listed, shown

_Unseen = tuple[int, int, Operation]
"""A send that no read saw, after the range of positions that its time fits."""


def find_conflict(operations: Sequence[Operation], *, whole: bool = True) -> Conflict | None:
    """Find a conflict in a history. Unless it is `whole`, a value with no send may have been sent at any time."""
    log = _Positions(operations, whole)
    return log.place() or log.bound() or log.fit_acknowledged() or (log.fill_gaps() if whole else None)


def _conflict(code: str, reason: str, *operations: Operation | None, missing: Any = None) -> Conflict:
    distinct = {each.number: each for each in operations if each}
    return Conflict(code, reason, tuple(sorted(distinct.values(), key=attrgetter("began"))), missing=missing)


def _end(operation: Operation) -> float:
    return inf if operation.outcome == "unknown" or operation.ended is None else operation.ended


class _Positions:
    def __init__(self, operations: Sequence[Operation], whole: bool) -> None:
        self._whole = whole
        self._reads = sorted((each for each in operations if each.name == "read"), key=attrgetter("ended"))
        self._sends = {each.value: each for each in operations if each.name != "read" and each.outcome != "fail"}
        self._failed = {each.value: each for each in operations if each.name != "read" and each.outcome == "fail"}
        self._length = max((each.offset + len(each.result) for each in self._reads if each.result), default=0)
        self._position: dict[Any, int] = {}
        self._value: dict[int, Any] = {}
        self._seen_by: dict[int, Operation] = {}

    def place(self) -> Conflict | None:
        for read in self._reads:
            if self._whole and read.result and read.offset > len(self._sends):
                return self._too_long(read)
            for position, value in enumerate(read.result or (), read.offset):
                if position in self._value and self._value[position] == value:
                    continue
                if conflict := self._misplaced(read, position, value):
                    return conflict
                self._position[value], self._value[position], self._seen_by[position] = position, value, read
        if self._whole and self._length > len(self._sends):
            return self._too_long(self._seen_by[self._length - 1])
        return None

    def _too_long(self, read: Operation) -> Conflict:
        length = read.offset + len(read.result)
        reason = f"{read} shows a log of {length} entries, and only {len(self._sends)} can have been sent"
        return _conflict("invented", reason, read)

    def _misplaced(self, read: Operation, position: int, value: Any) -> Conflict | None:
        other = self._position.get(value)
        if other is not None and (other < position or position not in self._value):
            witness = self._seen_by[other]
            own = 0 <= other - read.offset < len(read.result) and read.result[other - read.offset] == value
            again = "and again" if own else f"and {witness} has it"
            reason = f"{read} has {shown(value)} at position {position}, {again} at {other}; it was sent once"
            return _conflict("doubled", reason, read, None if own else witness)
        if position in self._value:
            witness, had = self._seen_by[position], self._value[position]
            reason = f"{read} has {shown(value)} at position {position}, where {witness} has {shown(had)}"
            return _conflict("reordered", reason, witness, read, missing=had)
        if value in self._failed and value not in self._sends:
            failed = self._failed[value]
            return _conflict("invented", f"{read} has {shown(value)}, though its {failed} failed", read, failed)
        if self._whole and value not in self._sends:
            return _conflict("invented", f"{read} has {shown(value)}, which nobody sent", read)
        return None

    def bound(self) -> Conflict | None:
        """Bound each position's moment, and find bounds that cross. Positions past the last seen hold unseen sends."""
        size = self._length + len(self._sends) + 1
        after, before = [-inf] * size, [inf] * size
        self._after_by: dict[int, Operation] = {}
        self._before_by: dict[int, Operation] = {}
        for position, value in self._value.items():
            if send := self._sends.get(value):
                after[position], before[position] = send.began, _end(send)
                self._after_by[position] = self._before_by[position] = send
        for read in self._reads:
            end = read.offset + len(read.result or ())
            if read.result and _end(read) < before[end - 1]:
                before[end - 1], self._before_by[end - 1] = _end(read), read
            if not read.more and end < size and read.began > after[end]:
                after[end], self._after_by[end] = read.began, read
        self._after = list(accumulate(after, max))
        self._before = list(accumulate(reversed(before), min))[::-1]
        crossed = list(map(gt, self._after, self._before))
        return self._crossed(crossed.index(True)) if True in crossed else None

    def _floor(self, position: int) -> tuple[int, Operation]:
        """Return the operation whose beginning this position must follow, and the position that it bounds itself."""
        at = bisect_left(self._after, self._after[position])
        return at, self._after_by[at]

    def _ceiling(self, position: int) -> tuple[int, Operation]:
        at = bisect_right(self._before, self._before[position]) - 1
        return at, self._before_by[at]

    def _proof(self, at: int, operation: Operation) -> tuple[Operation, ...]:
        return (operation,) if operation.name == "read" else (operation, self._seen_by[at])

    def _crossed(self, position: int) -> Conflict:
        """Explain crossed bounds: `late` began after `early` ended, and yet belongs no later in the log."""
        (low, late), (high, early) = self._floor(position), self._ceiling(position)
        if late.name == "read":  # the first of those that end too soon
            short = (each for each in self._reads if not each.more and each.offset + len(each.result or ()) <= high)
            late = next(each for each in short if early.precedes(each))
        proof, value = (*self._proof(low, late), *self._proof(high, early)), self._value[high]
        if late.name == "read" and early.name == "read":
            reason = f"{late} began after {early} had returned {shown(value)}, and lacks it"
            return _conflict("stale-read", reason, *proof, missing=value)
        if late.name == "read":
            reason = f"{late} began after {early} of {shown(value)} was acknowledged, and ends before it"
            return _conflict("stale-read", f"{reason}: {proof[-1]} has it at position {high}", *proof, missing=value)
        if early.name == "read":
            where = "" if proof[1] is early else f", which {proof[1]} has at position {low},"
            reason = f"{early} had a log with {shown(late.value)}{where} before its {late} began"
            return _conflict("reordered", reason, *proof)
        readers = listed(list({each.number: each for each in proof if each.name == "read"}.values()))
        reason = f"{late} of {shown(late.value)} began after {early} of {shown(value)} was acknowledged"
        return _conflict("reordered", f"{reason}, and comes before it in {readers}", *proof)

    def _unseen(self, *, acknowledged: bool) -> list[_Unseen]:
        return [
            (bisect_left(self._before, send.began), bisect_right(self._after, _end(send)), send)
            for value, send in self._sends.items()
            if value not in self._position and (send.outcome == "ok" or not acknowledged)
        ]

    def _match(self, sends: Iterable[_Unseen], size: int) -> Iterable[tuple[int, _Unseen | None]]:
        """Give each gap the send whose range ends first, which fills as many and places as many as can be.
        A send that is yielded at or past the end of its range found no gap.

        If the gaps can all be filled, and the acknowledged sends can all be placed, one matching does both
        (the Mendelsohn-Dulmage theorem). So the two are checked apart.
        """
        waiting = sorted(sends, key=lambda each: each[0], reverse=True)
        ready: list[tuple[int, int, _Unseen]] = []
        for position in range(size):
            while waiting and waiting[-1][0] <= position:
                send = waiting.pop()
                heapq.heappush(ready, (send[1], send[2].number, send))
            while ready and ready[0][0] <= position:
                yield position, heapq.heappop(ready)[2]
            if position not in self._value:
                yield position, heapq.heappop(ready)[2] if ready else None

    def fit_acknowledged(self) -> Conflict | None:
        unseen = self._unseen(acknowledged=True)
        taken: dict[int, _Unseen] = {}
        for position, send in self._match(unseen, len(self._after)) if unseen else ():
            if send and send[1] <= position:
                return self._crowded(send, taken)
            if send:
                taken[position] = send
        return None

    def _crowded(self, left_out: _Unseen, taken: dict[int, _Unseen]) -> Conflict:
        """Widen the send's range over those of the sends that took its gaps: they are one more than its gaps."""
        start, end, send = left_out
        rivals, position = [send], end - 1
        while position >= start:
            if position in taken:
                start = min(start, taken[position][0])
                rivals.append(taken[position][2])
            position -= 1
        at, late = self._floor(end)
        proof = [*self._proof(at, late), *(self._proof(*self._ceiling(start - 1)) if start else ())]
        proof += [self._seen_by[position] for position in range(start, end) if position in self._seen_by]
        others = sorted({e.number: e for e in proof if e.name == "read" and e is not late}.values(), key=_end)
        what = f"{send} of {shown(send.value)} was" if len(rivals) == 1 else f"{listed(rivals[::-1])} were"
        if late.name != "read":
            room = "lacks it" if len(rivals) == 1 else f"has room for only {len(rivals) - 1} of them"
            reason = f"{late} began after {what} acknowledged, and the log before it {room}"
        else:
            room = "lacks it" if len(rivals) == 1 else f"leaves room for only {len(rivals) - 1} of them"
            reason = f"{late} began after {what} acknowledged, and {room}"
        reason += f" (the rest of the log is in {listed(others)})" if others else ""
        return _conflict("stale-read", reason, *rivals, *proof, missing=send.value)

    def fill_gaps(self) -> Conflict | None:
        if len(self._value) == self._length:
            return None
        for position, send in self._match(self._unseen(acknowledged=False), self._length):
            if send is None:
                reason = (
                    f"by the end of {self._ceiling(position)[1]} the log had an entry at position {position}, and no "
                    "send can have put it there: each began too late, ended too early or is needed elsewhere"
                )
                return _conflict("unfilled", reason, *self._reads)  # any may have claimed the send that would fit
        return None
