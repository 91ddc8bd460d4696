"""Plays generated schedules, and keeps count of what they reached."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec import Struct

from lab.errors import InputError
from lab.explore import coverage
from lab.explore.generate import schedules
from lab.explore.scenarios import scenario_of
from lab.history.store import RunFolder
from lab.runner.batch import Runner, Wanted
from lab.runner.judging import load
from lab.targets.extras import refinements
from lab.targets.registry import adapter
from lab.verdicts.results import RunResult


class Reached(Struct, frozen=True):
    pairs: dict[str, list[str]]  # for each situation, the operations that met it
    unreached: dict[str, list[str]]
    milestones: dict[str, bool]

    @property
    def shortfall(self) -> list[str]:
        return [f"the exploration never reached {name}" for name, met in self.milestones.items() if not met]


def explore(runner: Runner, target: str, seed: int, *, runs: int | None, minutes: float | None) -> None:
    """The time counts from the first run. Those under way when it is up are finished."""

    def wanted() -> Iterator[Wanted]:
        deadline = None
        for number, draft in enumerate(islice(schedules(seed), runs), 1):
            if deadline and time.monotonic() > deadline:
                return
            yield Wanted(scenario=scenario_of(f"explore/{seed}/{number}", draft), target=target)
            deadline = deadline or (minutes and time.monotonic() + 60 * minutes)

    runner.progress.plan(0 if minutes else runs or 0)
    runner.play(wanted())


def reached(results: Iterable[RunResult]) -> Reached:
    pairs: set[coverage.Pair] = set()
    milestones: set[str] = set()
    for result in results:
        history = load(RunFolder(Path(result.dir)))[1]
        pairs.update(coverage.pairs(history))
        milestones |= coverage.milestones(history)
    possible = {s: [op for op in coverage.OPERATIONS if coverage.applies(s, op)] for s in coverage.SITUATIONS}
    return Reached(
        pairs={each: [op for op in ops if (each, op) in pairs] for each, ops in possible.items()},
        unreached={each: [op for op in ops if (each, op) not in pairs] for each, ops in possible.items()},
        milestones={name: name in milestones for name in coverage.MILESTONES},
    )


def require_state_model() -> None:
    if not refinements(adapter()).has_state_model:
        raise InputError(f"explore does not work with the adapter {adapter().name!r}, which has no model of its states")
