"""Plays generated schedules, and keeps count of what they reached."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from lab.agents.features import declared
from lab.agents.optional.surface import Generators
from lab.agents.registry import adapter
from lab.explore import coverage, walk
from lab.explore.guide import Guide
from lab.explore.scenarios import scenario_of
from lab.runner.batch import Runner, Wanted
from lab.runner.judging import history_of
from lab.schedule.drafts import Draft
from lab.schedule.operations import SITUATIONS, Pair, applies
from lab.verdicts.results import RunResult


class Reached(Struct, frozen=True):
    pairs: dict[str, list[str]]  # for each situation, the operations that met it
    unreached: dict[str, list[str]]
    milestones: dict[str, bool]

    @property
    def shortfall(self) -> list[str]:
        return [f"the exploration never reached {name}" for name, met in self.milestones.items() if not met]


def explore(
    runner: Runner, target: str, seed: int, *, runs: int | None, minutes: float | None, guided: bool = False
) -> None:
    """Play generated schedules. The time counts from the first run, and those under way at its end are finished."""
    guide = Guide(runner, target, seed) if guided else None
    drafts = guide.schedules(schedules(seed)) if guide else schedules(seed)

    def wanted() -> Iterator[Wanted]:
        deadline = None
        for number, draft in enumerate(islice(drafts, runs), 1):
            if deadline and time.monotonic() > deadline:
                return
            yield Wanted(scenario=scenario_of(f"explore/{seed}/{number}", draft), target=target)
            deadline = deadline or (minutes and time.monotonic() + 60 * minutes)

    runner.progress.plan(runs or 0, minutes)
    try:
        runner.play(wanted())
    finally:
        if guide:
            guide.learn()


def reached(results: Iterable[RunResult]) -> Reached:
    pairs: set[Pair] = set()
    milestones: set[str] = set()
    for result in results:
        history = history_of(result)
        pairs.update(coverage.pairs(history))
        milestones |= coverage.milestones(history)
    features = declared(adapter()).features
    possible = {s: [op for op in coverage.operations_of(features) if applies(s, op)] for s in SITUATIONS}
    return Reached(
        pairs={each: [op for op in ops if (each, op) in pairs] for each, ops in possible.items()},
        unreached={each: [op for op in ops if (each, op) not in pairs] for each, ops in possible.items()},
        milestones={name: name in milestones for name in coverage.milestones_of(features)},
    )


def schedules(seed: int) -> Iterator[Draft]:
    agent = adapter()
    return agent.schedules(seed) if isinstance(agent, Generators) else walk.schedules(seed, declared(agent).features)
