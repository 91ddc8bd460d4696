"""The lab's end of the tracer: counts the calls of functions, and parks a thread at the one that a `when` names."""

from collections import Counter

import msgspec
from msgspec import Struct

from lab.conductor.waiting.points import Points
from lab.history.records import StepBegan
from lab.schedule.model import Schedule


class _Passing(Struct, frozen=True):
    function: str
    edge: str
    classes: frozenset[str]  # of its arguments, with their bases


class CodePoints:
    """The points inside the code. Calls count from the first step, since those of a start are no part of the story."""

    def __init__(self, schedule: Schedule, points: Points) -> None:
        self._wanted, self._points = schedule.code_points, points
        self._begun = False
        self._counts: Counter[str] = Counter()
        self._fired_in: dict[str, str] = {}  # the server, by point

    def holds(self, server: str) -> bool:
        """Return whether a thread of a server is parked. It is False from a release, before the thread hears of it."""
        return any(self._fired_in.get(each.point) == server for each in self._points.parked)

    def note(self, _seq: int, record: Struct) -> None:
        self._begun |= isinstance(record, StepBegan) and record.line > 0

    async def ask(self, server: str, body: bytes) -> str:
        """Count a call, and park it if due. The answer `done` tells the tracer to ask no more about this function."""
        passing, due = msgspec.json.decode(body, type=_Passing), []
        waiting = [
            (when, point)
            for when, point in self._wanted
            if (point.function, point.edge) == (passing.function, passing.edge) and when.key in self._points.armed
        ]
        for when, point in waiting:
            counting = when.since in self._points.released if when.since else self._begun
            if counting and (point.argument is None or point.argument in passing.classes):
                self._counts[when.key] += 1
                if self._counts[when.key] == point.count:
                    due.append(when)
        if due:
            self._fired_in[due[0].at.removesuffix("#1")] = server
            await self._points.fire(due)
        return "done" if len(due) == len(waiting) else ""
