"""Whether a mutant that no contract catches changes anything that the outside sees."""

from collections.abc import Sequence

from lab.explore.against.edits import Edit
from lab.explore.against.evidence import RUNS_IF_RACY, Evidence, Noise, Side
from lab.mutation.ledger import Ledger
from lab.schedule.catalog import Scenario

UNCHANGED = "-"
"""In the ledger, the mutant of a run that is made only to be compared with."""


class Differing:
    def __init__(self, ledger: Ledger, rules: str) -> None:
        self._ledger, self._rules, self._noise = ledger, rules, Noise()
        self._evidence: dict[tuple[str, str], Evidence] = {}
        self._tried: dict[tuple[str, str], set[str]] = {}  # the runs that each has been given

    def _of(self, mutant: str, scenario: Scenario) -> Evidence:
        """Return the evidence, with all that the ledger has got since it was last asked for."""
        key = mutant, scenario.name
        evidence, tried = self._evidence.setdefault(key, Evidence(self._noise)), self._tried.setdefault(key, set())
        sides: tuple[tuple[str, Side], ...] = (("", "before"), (mutant, "after"), (UNCHANGED, "before"))
        for name, side in sides:
            for trial in self._ledger.trials(name, scenario):
                is_settled = all(evidence.runs.values()) and not evidence.standing
                if trial.run not in tried and (trial.rules == self._rules or not name) and not is_settled:
                    tried.add(trial.run)
                    evidence.add(side, trial.run, stored=not name)  # the first was slowed by counting its lines
        return evidence

    def catch(self, mutant: str, scenarios: Sequence[Scenario]) -> tuple[Scenario, Edit, str] | None:
        """Return a confirmed difference, with its scenario and a run of the mutant that shows it."""
        for scenario in scenarios:
            evidence = self._of(mutant, scenario)
            if sure := [edit for edit in evidence.standing if evidence.has(evidence.runs_needed(edit))]:
                return scenario, min(sure, key=lambda edit: edit.rank), evidence.runs["after"][0]
        return None

    def next(self, mutant: str, scenarios: Sequence[Scenario]) -> tuple[Scenario, Side] | None:
        """Return what to play next: the scenario that is nearest to confirming a difference."""
        doubtful = []
        for place, scenario in enumerate(scenarios):
            evidence = self._of(mutant, scenario)
            lost = len(self._tried[mutant, scenario.name]) - sum(map(len, evidence.runs.values()))
            if evidence.standing and lost < RUNS_IF_RACY:
                needed = min(map(evidence.runs_needed, evidence.standing))
                doubtful.append((needed - evidence.fresh["after"], place, evidence.next_side(needed)))
        return (scenarios[min(doubtful)[1]], min(doubtful)[2]) if doubtful else None
