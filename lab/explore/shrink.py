"""Makes a run's schedule as small as it can be while it shows the same violation, by trying cuts on the real server."""

import shutil
import time
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice

from lab.errors import InputError
from lab.explore.cuts import cuts
from lab.explore.scenarios import fix_points, scenario_of
from lab.history.history import History
from lab.runner.batch import Runner, Wanted
from lab.runner.judging import history_of
from lab.schedule import drafts
from lab.schedule.catalog import Scenario
from lab.schedule.drafts import Draft
from lab.verdicts.results import RunResult, ViolationResult

_MOST_TRIALS, _MOST_S = 150, 300
_LEAST_PATIENCE_S = 3
_UNHURRIED = ("start", "stop", "restart", "connect")  # they may start a process


def shown(result: RunResult, signature: str) -> ViolationResult | None:
    return next((each for each in result.violations if each.signature == signature), None)


@dataclass(frozen=True)
class _Showing:
    """A draft that showed the violation."""

    draft: Draft
    scenario: Scenario
    history: History
    until: int


class Shrinker:
    def __init__(self, runner: Runner, run: RunResult, signature: str, name: str) -> None:
        self._runner, self._run, self._signature, self._name = runner, run, signature, name
        self._tried: set[str] = set()
        self.trials, self._deadline = 0, time.monotonic() + _MOST_S

    def shrink(self, original: Scenario) -> Iterator[Draft]:
        """Return drafts that show the violation, smallest first. The rest are fallbacks, as a cut may leave a race."""
        draft = drafts.from_text(original.text)
        draft.pop("exercises", None)
        fix_points(draft, history_of(self._run))
        found = [self._showing(draft, original, self._run)]
        while smaller := self._smaller(found[-1]):
            found.append(smaller)
        return (each.draft for each in reversed(found))

    def _showing(self, draft: Draft, scenario: Scenario, result: RunResult) -> _Showing:
        violation = shown(result, self._signature)
        assert violation
        return _Showing(draft, scenario, history_of(result), max(violation.evidence, default=0))

    def _may_go_on(self) -> bool:
        return self.trials < _MOST_TRIALS and time.monotonic() < self._deadline

    def _smaller(self, best: _Showing) -> _Showing | None:
        candidates = self._fresh(best)
        while self._may_go_on() and (batch := list(islice(candidates, self._runner.options.jobs))):
            size = len(drafts.all_steps(best.draft))
            self._runner.progress.running(f"Shrinking {self._signature}: {size} steps")
            wanted = [Wanted(scenario=each, target=self._run.target, control=self._run.control) for _, each, _ in batch]
            results = self._runner.play(wanted, trial=True)
            self.trials += len(batch)
            found = []
            for (draft, scenario, cut), result in zip(batch, results, strict=True):
                if shown(result, self._signature) and (self._run.is_blocked or not result.is_blocked):
                    found.append(self._showing(draft, scenario, result))
                else:
                    self._tried.add(cut)
                shutil.rmtree(result.dir, ignore_errors=True)
            if found:
                return found[0]
        return None

    def _fresh(self, best: _Showing) -> Iterator[tuple[Draft, Scenario, str]]:
        """Yield each valid cut with a name for what it takes out. What could not go once is not tried again."""
        before = drafts.as_text(best.draft).splitlines()
        offered = set()
        cold = self._runner.options.stock or self._run.control  # such a server's first run loads much code
        for draft in cuts(best.draft, best.scenario.schedule, best.history, best.until):
            after = drafts.as_text(draft).splitlines()
            cut = _difference(before, after)
            if after != before and cut not in self._tried and cut not in offered and _can_get_going(draft):
                offered.add(cut)
                try:
                    yield draft, scenario_of(self._name, draft if cold else _impatient(draft, best.history)), cut
                except InputError:
                    continue


def _difference(before: list[str], after: list[str]) -> str:
    """Return the lines that go and come, with the one before them to tell equal steps apart."""
    start = next((n for n, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]), len(after))
    old, new = Counter(before), Counter(after)
    return repr((before[start - 1 : start], sorted((old - new).items()), sorted((new - old).items())))


def _can_get_going(draft: Draft) -> bool:
    """Return False if the draft would only wait for a run that nothing starts."""
    verbs = list(map(drafts.verb_of, draft["steps"]))
    first_wait = next((n for n, verb in enumerate(verbs) if verb in ("reach", "wait")), None)
    return first_wait is None or bool(
        draft.get("when") or set(verbs[:first_wait]) & {"send", "run", "approve", "request", "concurrently"}
    )


def _impatient(draft: Draft, before: History) -> Draft:
    """Limit each wait to little more than the longest before: a cut may leave a step waiting for what never comes."""
    longest_s = max((wait.seconds for wait in before.waits if wait.met and wait.what != "health"), default=0)
    hurried = deepcopy(draft)
    for step in drafts.all_steps(hurried):
        if drafts.verb_of(step) not in _UNHURRIED:
            step.setdefault("within", f"{_LEAST_PATIENCE_S + round(1.5 * longest_s)}s")
    return hurried
