"""All the work of a campaign, each piece with its whole schedule, so that nothing later can change it."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from pathlib import Path

from msgspec import Struct

from lab.agents.features import playable
from lab.agents.optional.controls import Controls
from lab.agents.planting import controls
from lab.agents.registry import adapter, require
from lab.campaign.plan import ALL, Plan
from lab.errors import InputError
from lab.explore import providers
from lab.explore.exploration import schedules
from lab.runner.batch import Wanted, check_queries
from lab.schedule.catalog import Scenario, select, shipped
from lab.schedule.drafts import as_text
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts
from lab.verdicts.results import Skipped

MAX_ITEMS = 1_000_000
ORDER = ("corpus", "scenario", "control", "provider", "sweep", "swept", "explore")


class Item(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    kind: str  # one of ORDER. A `sweep` is the clean run, whose points give the `swept` ones
    name: str
    target: str
    text: str
    control: str | None = None
    faults: tuple[str, ...] = ()
    points: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        return digest_of(self.text)

    def scenario(self) -> Scenario:
        return Scenario(self.name, self.text, parse_schedule(self.text, origin=self.name, contracts=contracts()))

    def wanted(self) -> Wanted:
        return Wanted(scenario=self.scenario(), target=self.target, control=self.control, probe=self.kind == "sweep")


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def roster(
    plan: Plan,
    home: Path,
    targets: Sequence[str],
    corpus: Sequence[tuple[str, str]],
    skipped: list[Skipped] | None = None,
) -> Iterator[Item]:
    """Yield a campaign's items. `corpus` has the name and the text of each reproducer.

    Before the first item, bad input is raised, and what the adapter cannot play of a family is added to `skipped`.
    """

    def chosen(word: str) -> list[Scenario]:
        known = word == ALL or any(word.rstrip("/") in (name, name.split("/")[0]) for name in shipped())
        beside = home / word if not known and (home / word).exists() else None
        kept, left_out = playable(select([] if word == ALL else [str(beside or word)], contracts()), adapter())
        if skipped is not None:
            skipped.extend(left_out)
        return kept

    scenarios = {each.name: each for word in plan.scenarios for each in chosen(word)}
    planted = [each for contract, each in controls().values() if {ALL, contract.id, each.name} & set(plan.controls)]
    if planted:
        require(Controls, "`controls` in a campaign")
    twins = {each.name: each for control in planted for each in chosen(control.scenario)}
    sweeps = [(each, sweep) for sweep in plan.sweeps for each in chosen(sweep.scenario)]
    for each in (*scenarios.values(), *(each for each, _ in sweeps)):
        check_queries(each)
    if len(targets) * (len(scenarios) * plan.repeat + sum(each.runs for each in plan.explore)) > MAX_ITEMS:
        raise InputError(f"the campaign has more runs than the limit of {MAX_ITEMS:,}")
    quirked = list(providers.scenarios(plan.providers.dialects, plan.providers.quirks)) if plan.providers else []
    reproducers = {text: name for name, text in corpus}
    named = {each.text: each.name for each in (*scenarios.values(), *twins.values())}

    def work() -> Iterator[Mapping[str, object]]:
        for text, name in reproducers.items():
            yield {"kind": "corpus", "name": named.get(text, name), "text": text}
        for each in (twins | scenarios).values():
            times = (plan.repeat if each.name in scenarios else 1) - (each.text in reproducers)
            yield from [{"kind": "scenario", "name": each.name, "text": each.text}] * times
        for control in planted:
            text = twins[control.scenario].text
            yield {"kind": "control", "name": control.scenario, "text": text, "control": control.name}
        for each in quirked:
            yield {"kind": "provider", "name": each.name, "text": each.text}
        for each, sweep in sweeps:
            limits = {"faults": sweep.faults, "points": sweep.points}
            yield {"kind": "sweep", "name": each.name, "text": each.text, **limits}
        for exploring in plan.explore:
            for number, draft in enumerate(islice(schedules(exploring.seed), exploring.runs), 1):
                yield {"kind": "explore", "name": f"explore/{exploring.seed}/{number}", "text": as_text(draft)}

    numbers = count(1)
    return (Item(id=str(next(numbers)), target=target, **each) for target in targets for each in work())  # type: ignore[arg-type]
