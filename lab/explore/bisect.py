"""Finds the release in which a violation or a difference came, or went."""

from collections.abc import Callable

from msgspec import Struct
from packaging.version import Version

from lab.agents.optional.packaging import Releases
from lab.agents.registry import require
from lab.errors import Blocked
from lab.explore.against.comparing import Comparer, never_began
from lab.explore.against.edits import edits_between
from lab.explore.against.targets import contenders
from lab.explore.against.views import view_of
from lab.runner.batch import Runner, Wanted
from lab.schedule.catalog import Scenario
from lab.verdicts.following import Finding, Followed
from lab.verdicts.results import RunResult


class Probe(Struct, frozen=True):
    release: str
    state: str  # shown, clear or blocked
    detail: str
    run: str | None


class Bisection(Struct):
    """A bisection's result. `release` is the first like the newer end, unless one of `skipped`, just before it, is."""

    direction: str  # broke or fixed
    contract: str | None = None
    code: str | None = None
    release: str | None = None
    before: str | None = None
    skipped: list[str] = []
    probes: list[Probe] = []
    differences: list[str] = []  # under `--against`, those that were followed and came or went in `release`


def narrow(releases: list[str], like_newest: Callable[[str], bool | None]) -> tuple[str, list[str], str]:
    """Return the last release like the oldest, the unjudged ones between, and the first like the newest."""
    low, high = 0, len(releases) - 1
    skipped: set[int] = set()
    while untried := [index for index in range(low + 1, high) if index not in skipped]:
        middle = untried[len(untried) // 2]
        found = like_newest(releases[middle])
        if found is None:
            skipped.add(middle)
        else:
            low, high = (low, middle) if found else (middle, high)
    return releases[low], releases[low + 1 : high], releases[high]


class Bisector:
    """A search for the release that changed a scenario. Each is run once, so it is started the stock way."""

    def __init__(self, runner: Runner, scenario: Scenario, good: str, bad: str) -> None:
        self._runner, self._scenario, self._good, self._bad = runner, scenario, good, bad
        self.found = Bisection("broke" if Version(good) < Version(bad) else "fixed")

    def bisect(self, contract: str | None, code: str | None) -> None:
        for release in (self._bad, self._good):
            self._runner.supplies.install(release)
        on_bad, on_good = self._runner.play(map(self._wanted, (self._bad, self._good)))
        followed = self._choose(on_bad, on_good, contract, code)
        self.found.contract, self.found.code = followed.contract, followed.code
        for release, result, wanted in ((self._bad, on_bad, "shown"), (self._good, on_good, "clear")):
            if (seen := self._note(release, followed.find(result))).state != wanted:
                what = {"shown": "shows on", "clear": "does not show on", "blocked": "cannot be judged on"}[seen.state]
                raise Blocked(f"{followed} {what} {release}" + (f": {seen.detail}" if seen.detail else ""))
        self._search(followed.find)

    def bisect_differences(self, holding: str) -> None:
        """Follow the differences between the two ends whose sentence or signature holds a text."""
        runner, like = self._runner, Wanted(scenario=self._scenario, target=self._bad)
        with contenders(runner, like, self._good) as (before, after):
            comparer = Comparer(before, after)
            comparer.compare([(self._scenario, run) for run in runner.play([like])])
        confirmed = list(comparer.confirmed())
        followed = {
            edit.key for edit, _ in confirmed if any(holding in (e or "") for e in (edit.signature, edit.old, edit.new))
        }
        if not followed:
            such = f" that holds {holding!r}" if holding else ""
            raise Blocked(next(iter(comparer.blocked), f"{self._good} and {self._bad} show no difference{such}"))
        on_good = view_of(confirmed[0][1].evidence.runs["before"][0]) or {}
        shown = {self._bad: [edit for edit, _ in confirmed if edit.key in followed]}

        def find(run: RunResult) -> Finding:
            view = view_of(run.dir)
            if view is None or never_began(run):
                return Finding("blocked", run.reasons[0], run.id)
            edits = shown[run.target] = [edit for edit in edits_between(on_good, view) if edit.key in followed]
            return Finding("shown", edits[0].sentence, run.id) if edits else Finding("clear", "", run.id)

        self._search(find)
        nearest = self.found.release if self.found.direction == "broke" else self.found.before
        self.found.differences = list(dict.fromkeys(edit.sentence for edit in shown[nearest or ""]))

    def _search(self, find: Callable[[RunResult], Finding]) -> None:
        oldest, newest = sorted((self._good, self._bad), key=Version)

        def like_newest(release: str) -> bool | None:
            try:
                seen = find(*self._runner.play([self._wanted(release)]))
            except Blocked as error:
                seen = Finding("blocked", str(error))
            self._note(release, seen)
            return None if seen.state == "blocked" else (seen.state == "shown") == (newest == self._bad)

        releases = [
            oldest,
            *require(Releases, "bisect").releases_between(oldest, newest, self._runner.supplies.how),
            newest,
        ]
        self.found.before, self.found.skipped, self.found.release = narrow(releases, like_newest)

    def _wanted(self, release: str) -> Wanted:
        return Wanted(scenario=self._scenario, target=release, stock=True)

    def _note(self, release: str, seen: Finding) -> Finding:
        self.found.probes.append(Probe(release, seen.state, seen.detail, seen.run))
        self._runner.progress.say(f"{release}: {seen.state} {seen.detail}".rstrip())
        return seen

    def _choose(self, on_bad: RunResult, on_good: RunResult, contract: str | None, code: str | None) -> Followed:
        """Choose a violation of the bad release among those asked for, preferring one that the good release lacks."""
        asked = [contract] if contract else [] if code else self._scenario.schedule.exercises
        seen = [
            Followed(each.id, violation.code)
            for each in on_bad.contracts
            for violation in each.violations
            if (not asked or each.id in asked) and (violation.code == code or not (code or violation.advisory))
        ]
        if not seen and not asked:
            raise Blocked(
                f"no {code or 'violation'} shows on {self._bad}" + "".join(f": {e}" for e in on_bad.blocked[:1])
            )
        return min(seen, key=lambda each: each.find(on_good).state != "clear", default=None) or Followed(asked[0], code)
