"""From the violations of many runs to findings: one for each signature, reproduced and shrunk."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from lab.agents.optional.packaging import WarmStarts
from lab.errors import InputError
from lab.explore.brief import write_brief
from lab.explore.scenarios import scenario_of
from lab.explore.shrink import Shrinker, shown
from lab.history.store import RunFolder
from lab.history.text import read_text
from lab.runner.batch import Runner, Wanted
from lab.schedule.catalog import Scenario
from lab.schedule.document import MAX_FILE_BYTES
from lab.schedule.parse import parse_schedule
from lab.verdicts.contracts import contracts
from lab.verdicts.findings import Finding, Reproduction
from lab.verdicts.results import RunResult

_CONFIRMATIONS = 2
_MOST_FALLBACKS = 4


def group(results: Iterable[RunResult]) -> list[Finding]:
    """Return a finding for each signature: new ones first, then known ones, then advisories."""
    found: dict[str, Finding] = {}
    for result in results:
        for contract in result.contracts:
            for each in {violation.signature: violation for violation in reversed(contract.violations)}.values():
                new = Finding(each.signature, contract.id, each.code, each.message, each.exception, each.advisory)
                found.setdefault(each.signature, new).runs.append(result.id)
    return sorted(found.values(), key=lambda each: (each.advisory, bool(each.exception), each.signature))


def name_of(signature: str) -> str:
    """Return a name for a signature that is fit for a file."""
    return "-".join((*signature.split("/")[:2], hashlib.sha256(signature.encode()).hexdigest()[:6])).lower()


def stored_scenario(run: RunResult) -> Scenario:
    file = RunFolder(Path(run.dir)).schedule
    text = read_text(file, MAX_FILE_BYTES)
    return Scenario(run.scenario, text, parse_schedule(text, origin=str(file), contracts=contracts()))


class Investigator:
    """A reproducer and shrinker of findings. `attempts` is how often a new violation is tried on a stock server."""

    def __init__(self, runner: Runner, *, attempts: int, seed: int | None = None) -> None:
        self._runner, self._attempts, self._seed = runner, attempts, seed
        self._stock_runs: dict[str, list[RunResult]] = {}  # by the run that they repeat

    def investigate_all(self, findings: Sequence[Finding], results: Sequence[RunResult], *, strict: bool) -> None:
        """Investigate each finding. A known defect is shrunk once for all its signatures, and is not reproduced."""
        by_id, done = {each.id: each for each in results}, set()

        def urgency(finding: Finding) -> tuple[bool, float]:
            return bool(finding.exception), min(by_id[each].seconds for each in finding.runs)

        for finding in sorted(findings, key=urgency):
            if not finding.advisory and (strict or (finding.exception or finding.signature) not in done):
                done.add(finding.exception or finding.signature)
                runs = [by_id[each] for each in finding.runs]
                run = min(runs, key=lambda each: (each.is_blocked, each.id not in self._stock_runs, _size(each)))
                self.investigate(finding, run, reproduce=strict or not finding.exception)

    def investigate(self, finding: Finding, run: RunResult, *, reproduce: bool) -> None:
        scenario = stored_scenario(run)
        self._runner.progress.say(f"Investigating {finding.signature}")
        if reproduce:
            finding.reproduction = self._reproduce(finding.signature, run, scenario)
        name = name_of(finding.signature)
        if not finding.reproduction or finding.reproduction.shown:
            scenario, run = self._shrink(finding, run, scenario, name)
        finding.steps, finding.run = len(list(scenario.schedule.all_steps())), run.id
        folder = self._runner.options.store.path / "findings" / name
        try:
            write_brief(folder, finding, scenario, run, self._seed)
        except OSError as error:
            raise InputError(f"cannot write {folder}: {error.strerror}") from None

    def _reproduce(self, signature: str, run: RunResult, scenario: Scenario) -> Reproduction:
        def again(*, stock: bool) -> list[RunResult]:
            wanted = Wanted(scenario=scenario, target=run.target, control=run.control, stock=stock)
            return self._runner.play([wanted] * self._attempts, trial=True)

        if run.id not in self._stock_runs:
            self._stock_runs[run.id] = again(stock=True)
        results = self._stock_runs[run.id]
        count = sum(bool(shown(each, signature)) for each in results)
        blocked = [each for each in results if each.is_blocked and not shown(each, signature)]
        was_forked = isinstance(self._runner.adapter, WarmStarts) and not run.stock
        if count:
            cause, why = "target", "It shows on a server that is started as its users start it."
        elif len(blocked) == len(results):
            cause, why = "machine", f"No stock run could show it: {blocked[0].reasons[0]}."
        elif was_forked and all(shown(each, signature) for each in again(stock=False)):
            cause, why = "harness", "It shows each time on a forked server, and never on a stock one."
        else:
            cause, why = "unknown", "It did not show again: it depends on timing that the schedule does not fix."
        return Reproduction(count, len(results), len(blocked), cause, why, [each.id for each in results])

    def _shrink(self, finding: Finding, run: RunResult, original: Scenario, name: str) -> tuple[Scenario, RunResult]:
        """Return the smallest schedule that then shows the violation every time."""
        shrinker = Shrinker(self._runner, run, finding.signature, name)
        for draft in islice(shrinker.shrink(original), _MOST_FALLBACKS):
            scenario = scenario_of(
                f"findings/{name}", draft | {"about": f"Shows {finding.signature}.", "exercises": [finding.contract]}
            )
            wanted = Wanted(scenario=scenario, target=run.target, control=run.control)
            results = self._runner.play([wanted] * _CONFIRMATIONS, trial=True)
            if all(shown(each, finding.signature) for each in results):
                finding.shrunk = True
                return scenario, results[0]
        return original, run


def _size(run: RunResult) -> int:
    return RunFolder(Path(run.dir)).schedule.stat().st_size
