"""Plays each mutant on the scenarios that run its line, the likeliest first, until one catches it twice."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from lab.explore.against.edits import Edit
from lab.explore.against.evidence import Side
from lab.explore.code_coverage import notes_of
from lab.history.kinds import INTERRUPTED
from lab.mutation.differing import UNCHANGED, Differing
from lab.mutation.ledger import Ledger, Seen, Trial, key_of
from lab.mutation.mutants import Mutant
from lab.mutation.ranking import Ranking
from lab.runner.batch import Runner, Wanted
from lab.runner.job import Job
from lab.runner.judging import history_of, rules_digest
from lab.schedule.catalog import Scenario
from lab.verdicts.results import RunResult

Fate = Literal["caught", "survived", "not-reached", "not-started", "not-played"]


class Standing(Struct, frozen=True, kw_only=True):
    """Of one mutant. Its fields are public."""

    id: str
    kind: str
    file: str
    line: int
    function: str
    before: str
    after: str
    fate: Fate
    reached_by: int  # scenarios
    played: int
    blocked: int  # of those played
    scenario: str | None = None  # the rest is about the catch
    contract: str | None = None
    code: str | None = None
    observation: str | None = None
    run: str | None = None
    difference: str | None = None  # its signature, if no contract caught the mutant
    harmless: str | None = None  # why no user could notice it


class Trials:
    def __init__(
        self,
        ledger: Ledger,
        scenarios: Sequence[Scenario],
        target: str,
        *,
        root: Path,
        most: int | None,
        minutes: float | None,
        against: bool = False,
    ) -> None:
        self._ledger, self._scenarios, self._target, self._most = ledger, scenarios, target, most
        self._deadline = time.monotonic() + 60 * minutes if minutes else float("inf")
        self._rules = rules_digest()
        self._root = root
        self._differing = Differing(ledger, self._rules) if against else None
        self._ranking: Ranking | None = None
        self._orders: dict[str, list[Scenario]] = {}  # by mutant

    def unsurveyed(self) -> list[Scenario]:
        return [scenario for scenario in self._scenarios if not self._ledger.trials("", scenario)]

    def survey(self, runner: Runner) -> None:
        """Plays the target as it is, to learn which lines each scenario runs and what it shows without any mutant."""
        waiting = {scenario.name: scenario for scenario in self.unsurveyed()}

        def finished(result: RunResult) -> None:
            runner.progress.finished(result)
            self._record("", waiting[result.scenario], result, sorted(notes_of(result).lines))

        runner.progress.plan(len(waiting))
        wanted = (Wanted(scenario=each, target=self._target) for each in waiting.values() if self._has_time())
        runner.stream(wanted, lambda job: runner.progress.running(job.began.scenario), finished)

    def play(self, runner: Runner, mutants: Sequence[Mutant]) -> None:
        ready = deque(mutants)
        under_way: dict[str, tuple[Mutant, Scenario, Side]] = {}

        def wanted() -> Iterator[Wanted]:
            while ready and self._has_time():
                mutant = ready.popleft()
                if due := self._next(mutant):
                    scenario, side = due
                    name = f"{scenario.name} {'with' if side == 'after' else 'without'} mutant {mutant.id}"
                    under_way[name] = mutant, scenario, side
                    edit = mutant.edit if side == "after" else None
                    yield Wanted(scenario=replace(scenario, name=name), target=self._target, edit=edit)

        def started(job: Job) -> None:
            runner.progress.running(job.began.scenario)

        def finished(result: RunResult) -> None:
            mutant, scenario, side = under_way.pop(result.scenario)
            self._record(mutant.id if side == "after" else UNCHANGED, scenario, result, [])
            ready.appendleft(mutant)
            if not self._next(mutant):
                runner.progress.say(f"{mutant.id} {self.standing(mutant).fate}")

        while ready and self._has_time():
            runner.stream(wanted(), started, finished)

    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def _record(self, mutant: str, scenario: Scenario, result: RunResult, lines: list[str]) -> None:
        if INTERRUPTED in result.blocked:
            return
        trial = Trial(
            mutant=mutant,
            scenario=key_of(scenario),
            rules=self._rules,
            run=result.dir,
            seconds=result.seconds,
            started=any(life.ready_seq for life in history_of(result).servers),
            blocked=result.reasons[0] if result.is_blocked else None,
            seen=[
                Seen(contract=contract.id, code=violation.code, message=violation.message)
                for contract in result.contracts
                for violation in contract.violations
                if violation.is_new
            ],
            lines=lines,
        )
        self._ledger.add(trial)

    def _order(self, mutant: Mutant) -> list[Scenario]:
        if self._ranking is None:
            surveyed = [(each, trials[-1]) for each in self._scenarios if (trials := self._ledger.trials("", each))]
            self._ranking = Ranking(surveyed, self._root)
        if mutant.id not in self._orders:
            self._orders[mutant.id] = self._ranking.order(mutant)
        return self._orders[mutant.id]

    def _trials(self, mutant: Mutant, scenario: Scenario) -> list[Trial]:
        return [trial for trial in self._ledger.trials(mutant.id, scenario) if trial.rules == self._rules]

    def _news(self, scenario: Scenario, trial: Trial) -> dict[tuple[str, str], Seen]:
        """What the scenario also shows without a mutant catches nothing."""
        usual = {(seen.contract, seen.code) for seen in self._ledger.trials("", scenario)[-1].seen}
        return {
            (seen.contract, seen.code): seen for seen in reversed(trial.seen) if (seen.contract, seen.code) not in usual
        }

    def _catch(self, mutant: Mutant) -> tuple[Scenario, Trial, Seen] | None:
        """It must show in two runs, since a rare race of the target's own may show in any one."""
        for scenario in self._order(mutant):
            if len(trials := self._trials(mutant, scenario)) > 1:
                first, second = (self._news(scenario, trial) for trial in trials[:2])
                if both := sorted(first.keys() & second.keys()):
                    return scenario, trials[0], first[both[0]]
        return None

    def _fails_to_start(self, mutant: Mutant) -> bool:
        trials = [trial for scenario in self._order(mutant) for trial in self._trials(mutant, scenario)]
        return bool(trials) and not any(trial.started for trial in trials)

    def _difference(self, mutant: Mutant) -> tuple[Scenario, Edit, str] | None:
        """Runs are compared only once the contracts have had their turn, so that both rates can be told."""
        if not self._differing or self._next_for_contracts(mutant):
            return None
        return self._differing.catch(mutant.id, self._order(mutant)[: self._most])

    def _next(self, mutant: Mutant) -> tuple[Scenario, Side] | None:
        if self._catch(mutant) or self._fails_to_start(mutant):
            return None
        if scenario := self._next_for_contracts(mutant):
            return scenario, "after"
        if not self._differing or self._difference(mutant):
            return None
        return self._differing.next(mutant.id, self._order(mutant)[: self._most])

    def _next_for_contracts(self, mutant: Mutant) -> Scenario | None:
        for scenario in self._order(mutant)[: self._most]:
            trials = self._trials(mutant, scenario)
            if not trials or (len(trials) == 1 and self._news(scenario, trials[0])):
                return scenario
        return None

    def _fate(self, mutant: Mutant) -> Fate:
        if self._catch(mutant):
            return "caught"
        if self._fails_to_start(mutant):
            return "not-started"
        if self._difference(mutant):
            return "caught"
        if self._next(mutant) or self.unsurveyed():
            return "not-played"
        return "survived" if self._order(mutant) else "not-reached"

    def standing(self, mutant: Mutant, harmless: str | None = None) -> Standing:
        played = [trials[0] for scenario in self._order(mutant) if (trials := self._trials(mutant, scenario))]
        standing = Standing(
            id=mutant.id,
            kind=mutant.kind,
            file=mutant.edit.file,
            line=mutant.line,
            function=mutant.edit.function,
            before=mutant.before,
            after=mutant.edit.text,
            fate=self._fate(mutant),
            reached_by=len(self._order(mutant)),
            played=len(played),
            blocked=sum(trial.blocked is not None for trial in played),
        )
        catch = self._catch(mutant)
        if not catch and standing.fate == "caught" and (differs := self._difference(mutant)):
            scenario, edit, run = differs
            how = {"scenario": scenario.name, "difference": edit.signature, "observation": edit.sentence, "run": run}
            return msgspec.structs.replace(standing, **how)
        if not catch:
            return msgspec.structs.replace(standing, harmless=harmless)
        scenario, trial, seen = catch
        return msgspec.structs.replace(
            standing,
            scenario=scenario.name,
            contract=seen.contract,
            code=seen.code,
            observation=seen.message,
            run=trial.run,
        )
