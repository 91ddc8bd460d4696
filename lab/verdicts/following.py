"""Following one violation through runs, whatever else they show: a planted fault's, or a past bug's."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct, structs

from lab.verdicts.outcome import Outcome
from lab.verdicts.results import EXIT_CODES, RunResult, verdict_of


class Finding(Struct, frozen=True):
    """`clear` means that the run could have shown the violation, and did not."""

    state: Literal["shown", "clear", "blocked"]
    detail: str  # the violation's sentence, or why nothing can be said
    run: str | None = None


@dataclass(frozen=True)
class Followed:
    contract: str
    code: str | None = None  # None follows every required code

    def __str__(self) -> str:
        return f"{self.contract} {self.code or ''}".rstrip()

    def find(self, result: RunResult | None) -> Finding:
        if result is None:
            return Finding("blocked", "it was not run")
        judged = next((each for each in result.contracts if each.id == self.contract), None)
        for violation in judged.violations if judged else ():
            if violation.code == self.code or not (self.code or violation.advisory):
                return Finding("shown", violation.message, result.id)
        reasons = [*result.blocked, *(judged.blocked if judged else [f"{self.contract} was not exercised"])]
        return Finding("blocked", reasons[0], result.id) if reasons else Finding("clear", "", result.id)

    def required_in(self, run: RunResult) -> RunResult:
        """Return the run with this code counted as required, so that a followed advisory is not shown as a pass."""
        judged = list(run.contracts)
        for place, contract in enumerate(judged):
            if contract.id == self.contract and any(each.code == self.code for each in contract.violations):
                violations = tuple(
                    structs.replace(each, advisory=False) if each.code == self.code else each
                    for each in contract.violations
                )
                known = all(each.known for each in violations if not each.advisory)
                judged[place] = structs.replace(contract, verdict="fail", known=known, violations=violations)
                return structs.replace(run, verdict="fail", contracts=tuple(judged))
        return run

    def decide(self, outcome: Outcome) -> Outcome:
        """Return the same runs, with a verdict that only this violation decides, known or not."""
        found = [self.find(run) for run in outcome.runs]
        reasons = tuple(dict.fromkeys([*outcome.blocked, *(each.detail for each in found if each.state == "blocked")]))
        failed = any(each.state == "shown" for each in found)
        verdict = verdict_of(failed=failed, blocked=bool(reasons))
        return structs.replace(outcome, verdict=verdict, exit_code=EXIT_CODES[verdict], blocked=reasons)
