"""Tells a difference between two targets from what varies between runs of one."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from lab.explore.against.edits import Edit, Half, edits_between
from lab.explore.against.views import view_of

Side = Literal["before", "after"]

# A race that goes either way half the time looks like a difference once in 500 after five runs of each target,
# and once in 500,000 after ten.
RUNS, RUNS_IF_RACY = 5, 10
_MEASUREMENT = re.compile(r"\d{3}|\b[0-9a-f]{6}")
_VALUES_OF_A_MEASUREMENT = 4


class Noise:
    """What has varied between runs of one target, in any schedule."""

    def __init__(self) -> None:
        self.places: set[tuple[str, str]] = set()
        self._measurements: set[tuple[str, ...]] = set()

    def learn(self, edits: set[Edit]) -> None:
        """Take in all that has varied in one schedule. A number that is new each time is a duration, a pid or such."""
        values: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for edit in edits:
            if edit.only_numbers:
                values[edit.shape] |= {each for each in (edit.old, edit.new) if each and _MEASUREMENT.search(each)}
        self._measurements |= {shape for shape, seen in values.items() if len(seen) >= _VALUES_OF_A_MEASUREMENT}
        self.places |= {(edit.what, edit.place) for edit in edits}

    def is_measurement(self, edit: Edit) -> bool:
        return edit.only_numbers and edit.shape in self._measurements


def _halves_of(edits: Iterable[Edit]) -> set[Half]:
    return {half for edit in edits for half in edit.halves}


class Evidence:
    """The runs of one schedule on two targets. The first of each are compared, and the others confirm or refute."""

    def __init__(self, noise: Noise) -> None:
        self.runs: dict[Side, list[str]] = {"before": [], "after": []}
        self.fresh: dict[Side, int] = {"before": 0, "after": 0}
        self._noise = noise
        self._found: list[Edit] = []
        self._varied: set[Edit] = set()
        self._unsteady: set[Half] = set()  # what has varied on one target, or has once not told the two apart

    def add(self, side: Side, run: str, *, stored: bool = False) -> bool:
        """Return whether the run could be used. A stored one proves nothing: the day or the machine has changed."""
        if (view := view_of(run)) is None:
            return False
        self.runs[side].append(run)
        self.fresh[side] += not stored
        if len(self.runs[side]) > 1:
            self._varied.update(edits := edits_between(view_of(self.runs[side][0]) or {}, view))
            self._unsteady |= _halves_of(edits)
            self._noise.learn(self._varied)
        if all(self.runs.values()):
            pair = (view if name == side else view_of(runs[0]) or {} for name, runs in self.runs.items())
            edits = edits_between(*pair)
            if len(self.runs[side]) == 1:
                self._found = edits
            # Where much races, a value may be lined up with another one each time, and so never be seen to vary.
            self._unsteady |= _halves_of(self._found) - _halves_of(edits)
        return True

    @property
    def standing(self) -> list[Edit]:
        """What one target has shown in every run, and the other in none."""
        return [each for each in self._found if each.halves - self._unsteady and not self._noise.is_measurement(each)]

    @property
    def refuted(self) -> list[Edit]:
        return [each for each in self._found if each.halves <= self._unsteady]

    def runs_needed(self, edit: Edit) -> int:
        """Return how many fresh runs of each target confirm an edit."""
        has_races = any(not self._noise.is_measurement(each) for each in self._varied)
        return RUNS_IF_RACY if has_races or (edit.what, edit.place) in self._noise.places else RUNS

    def has(self, runs: int) -> bool:
        return min(self.fresh.values()) >= runs

    def next_side(self, runs: int) -> Side:
        """Return which target to play next, to get `runs` of each: the one of which less is known."""
        knows_more_of_before = len(self.runs["before"]) > len(self.runs["after"])
        if self.fresh["before"] >= runs or (knows_more_of_before and self.fresh["after"] < runs):
            return "after"
        return "before"
