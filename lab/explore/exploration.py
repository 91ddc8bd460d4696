"""Plays generated schedules, and keeps count of what they reached."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random

from msgspec import Struct

from lab.agents.features import declared
from lab.agents.optional.surface import Generators
from lab.agents.registry import adapter
from lab.explore import coverage, walk
from lab.explore.repeats import repeat_and_combine
from lab.explore.scenarios import scenario_of
from lab.explore.vary import vary_behaviour, vary_texts
from lab.runner.batch import Runner, Wanted
from lab.runner.judging import history_of
from lab.schedule.drafts import Draft, all_steps, as_text, from_text
from lab.schedule.operations import SITUATIONS, Pair, applies
from lab.verdicts.results import RunResult

_VARIATION_SHARE = 0.15  # of the schedules get each of an adapter's own variations


class Reached(Struct, frozen=True):
    pairs: dict[str, list[str]]  # for each situation, the operations that met it
    unreached: dict[str, list[str]]
    milestones: dict[str, bool]

    @property
    def shortfall(self) -> list[str]:
        return [f"the exploration never reached {name}" for name, met in self.milestones.items() if not met]


def explore(runner: Runner, target: str, seed: int, *, runs: int | None, minutes: float | None) -> None:
    """Play generated schedules. The time counts from the first run, and those under way at its end are finished."""

    def wanted() -> Iterator[Wanted]:
        deadline = None
        for number, draft in enumerate(islice(schedules(seed), runs), 1):
            if deadline and time.monotonic() > deadline:
                return
            yield Wanted(scenario=scenario_of(f"explore/{seed}/{number}", draft), target=target)
            deadline = deadline or (minutes and time.monotonic() + 60 * minutes)

    runner.progress.plan(runs or 0, minutes)
    runner.play(wanted())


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
    """Yield the adapter's own walks, or else the lab's, each with its repeats and its values."""
    agent = adapter()
    abilities = declared(agent)
    walks = agent.schedules(seed) if isinstance(agent, Generators) else walk.schedules(seed, abilities.features)
    variations = agent.variations() if isinstance(agent, Generators) else ()
    for number, walked in enumerate(walks, 1):
        draft, rng = from_text(as_text(walked)), Random(f"{seed}/{number}/values")
        if not any("expect" in step for step in all_steps(draft)):  # what it expects may hold only for its own values
            repeat_and_combine(draft, rng, abilities.features)
            for variation in variations:
                if rng.random() < _VARIATION_SHARE:
                    variation(draft, rng)
            vary_behaviour(draft, rng, abilities)
            vary_texts(draft, rng)
        yield draft
