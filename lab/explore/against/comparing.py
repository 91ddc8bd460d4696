"""Plays schedules on two targets, and plays again those that differ, until each difference is confirmed or refuted."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lab.explore.against.edits import Edit
from lab.explore.against.evidence import Evidence, Noise, Side
from lab.explore.against.targets import Contender, contenders
from lab.history.text import write_json
from lab.report.text import around_the_change
from lab.runner.batch import Runner, Wanted
from lab.runner.judging import history_of
from lab.schedule.catalog import Scenario
from lab.verdicts.differences import SEEN, Change, Compared, Difference
from lab.verdicts.exceptions import KnownDefect, known_defects
from lab.verdicts.results import RunResult

_RUNS_IF_ALIKE = 2  # for another change at a place that has not varied, once a change there is confirmed
_MOST_LOST_RUNS = 3
_SHOWN_CHARS = 2000


@dataclass
class _Pair:
    scenario: Scenario
    evidence: Evidence
    seconds: float
    lost: int = 0  # runs that the lab could not finish


class Comparer:
    def __init__(self, before: Contender, after: Contender) -> None:
        self._targets: dict[Side, Contender] = {"before": before, "after": after}
        self._noise = Noise()
        self._pairs: dict[str, _Pair] = {}
        self._confirmed: set[tuple[str, ...]] = set()  # the keys of edits
        self.blocked: list[str] = []

    def compare(self, played: Sequence[tuple[Scenario, RunResult]]) -> None:
        """Go on from runs that have been made on the second target."""
        for scenario, run in played:
            pair = self._pairs.setdefault(scenario.name, _Pair(scenario, Evidence(self._noise), run.seconds))
            self._add(pair, "after", run)
        for pair in self._pairs.values():
            for folder in self._targets["before"].stored(pair.scenario):
                pair.evidence.add("before", folder, stored=True)
        for side in self._targets:
            self._play(side, [pair for pair in self._pairs.values() if not pair.evidence.runs[side]])
        while due := dict(self._due()):
            for side in self._targets:
                self._play(side, [self._pairs[name] for name, runs in due.items() if self._wants(name, runs, side)])

    def _wants(self, name: str, runs: int, side: Side) -> bool:
        pair = self._pairs.get(name)
        return bool(
            pair and self._doubts(pair) and not pair.evidence.has(runs) and pair.evidence.next_side(runs) == side
        )

    def _play(self, side: Side, pairs: Sequence[_Pair]) -> None:
        pairs = sorted(pairs, key=lambda pair: -pair.seconds)  # the short ones fill the time of the long ones
        for pair, run in zip(pairs, self._targets[side].play([each.scenario for each in pairs]), strict=True):
            self._add(pair, side, run)

    def _add(self, pair: _Pair, side: Side, run: RunResult) -> None:
        is_first = not pair.evidence.runs[side]
        if (is_first and never_began(run)) or not pair.evidence.add(side, run.dir):
            pair.lost += 1
            if (is_first or pair.lost >= _MOST_LOST_RUNS) and pair.scenario.name in self._pairs:
                del self._pairs[pair.scenario.name]
                self.blocked.append(f"{run.scenario} could not be compared; on {run.target}, {run.reasons[0]}")

    def _doubts(self, pair: _Pair) -> list[Edit]:
        return [edit for edit in pair.evidence.standing if edit.key not in self._confirmed]

    def _due(self) -> Iterator[tuple[str, int]]:
        """Yield the schedules to play again, each with the runs that it needs of each target.

        One schedule can confirm a change for all that show it. What is refuted in one says nothing of the others.
        """
        needed = self._confirm()
        refuted = {edit.shape for pair in self._pairs.values() for edit in pair.evidence.refuted}
        shapes = {name: {edit.shape for edit in self._doubts(self._pairs[name])} for name in needed}
        showing = Counter(shape for each in shapes.values() for shape in each)
        covered: set[tuple[str, ...]] = set()

        def best_first(name: str) -> tuple[float, ...]:
            pair = self._pairs[name]
            return -sum(pair.evidence.fresh.values()), pair.seconds / sum(showing[each] for each in shapes[name])

        for name in sorted(needed, key=best_first):
            if shapes[name] - covered:
                covered |= shapes[name] - refuted
                yield name, needed[name]

    def _confirm(self) -> dict[str, int]:
        """Confirm what has had its runs. Return how many each schedule needs for the rest."""
        for pair in self._pairs.values():
            evidence = pair.evidence
            self._confirmed |= {edit.key for edit in evidence.standing if evidence.has(evidence.runs_needed(edit))}
        sure = {key[:3] for key in self._confirmed if key[:2] not in self._noise.places}

        def runs_for(pair: _Pair, edit: Edit) -> int:
            return _RUNS_IF_ALIKE if edit.key[:3] in sure else pair.evidence.runs_needed(edit)

        for pair in self._pairs.values():
            self._confirmed |= {edit.key for edit in self._doubts(pair) if pair.evidence.has(runs_for(pair, edit))}
        return {
            name: max(runs_for(pair, edit) for edit in doubts)
            for name, pair in self._pairs.items()
            if (doubts := self._doubts(pair))
        }

    def confirmed(self) -> Iterator[tuple[Edit, _Pair]]:
        for _, pair in sorted(self._pairs.items()):
            yield from ((edit, pair) for edit in pair.evidence.standing if edit.key in self._confirmed)

    def result(self, known: Sequence[KnownDefect]) -> Compared:
        alike: dict[str, list[tuple[Edit, _Pair]]] = defaultdict(list)
        for edit, pair in self.confirmed():
            alike[edit.signature].append((edit, pair))
        groups: dict[tuple[str, str, str], list[Change]] = defaultdict(list)
        for signed, found in alike.items():
            edit, pair = found[0]
            before, after = around_the_change(edit.old, edit.new, _SHOWN_CHARS)
            change = Change(
                signature=signed,
                before=before,
                after=after,
                whose=edit.whose,
                scenarios=tuple(dict.fromkeys(each.scenario.name for _, each in found)),
                runs=(pair.evidence.runs["before"][0], pair.evidence.runs["after"][0]),
                exception=next((each.id for each in known if each.excuses(signed)), None),
            )
            groups[edit.what, edit.place, edit.how].append(change)
        differences = (
            Difference(what=what, place=place, how=how, known=all(e.exception for e in changes), changes=tuple(changes))
            for (what, place, how), changes in groups.items()
        )
        return Compared(
            against=self._targets["before"].name,
            differences=tuple(sorted(differences, key=lambda each: (SEEN.index(each.what), each.place, each.how))),
            left_out=tuple(sorted(" ".join(place).strip() for place in self._noise.places)),
        )


def never_began(run: RunResult) -> bool:
    return bool(run.blocked) and not any(life.ready_seq for life in history_of(run).servers)


def play_against(runner: Runner, wanted: Sequence[Wanted], against: str) -> Compared:
    """Play and judge runs as usual, and then compare them with runs on another target."""
    if not wanted:
        return Compared(against=against)
    with contenders(runner, wanted[0], against) as (before, after):
        runner.play_all(wanted)
        scenarios = {each.scenario.name: each.scenario for each in wanted}
        fitting = before.fitting(list(scenarios.values()))
        comparer = Comparer(before, after)
        comparer.compare([(scenarios[run.scenario], run) for run in runner.results if run.scenario in fitting])
    runner.blocked += comparer.blocked
    own_list = runner.options.known.text if runner.options.known else None
    listed = [
        defect
        for run in runner.results[:1]
        for defect in known_defects(runner.adapter.data, run.baseline, own_list, target=run.target)
    ]
    compared = comparer.result(listed)
    write_json(runner.options.store.differences, compared)
    return compared
