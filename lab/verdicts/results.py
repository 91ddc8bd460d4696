"""Results, as they are stored and printed. Their fields are public: add to them, and never take away."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

from lab.plugins import DEFAULT_ADAPTER

FORMAT = 1
EXIT_CODES = {"pass": 0, "fail": 1, "blocked": 3}
IMPORTED = "imported"
"""The target of a run that was not played here."""

Verdict = Literal["pass", "fail", "blocked"]


class ViolationResult(Struct, frozen=True, kw_only=True):
    code: str
    signature: str
    known: bool
    advisory: bool
    message: str
    evidence: tuple[int, ...]
    exception: str | None = None
    certificate: dict[str, Any] | None = None
    reason: str | None = None  # what its known defect is
    unpromised: bool = False  # it is required and breaks no written promise, so we do not call it a defect
    sentence: str = ""  # what was done and what came of it, in the user's own terms; where turns are calls

    @property
    def is_new(self) -> bool:
        return not (self.known or self.advisory)


class ContractResult(Struct, frozen=True, kw_only=True):
    id: str
    verdict: Verdict
    known: bool
    blocked: tuple[str, ...]
    violations: tuple[ViolationResult, ...]
    exercised: dict[str, tuple[str, ...]] = {}  # each code that could have fired, with the situations that allowed it
    promised: bool = False


class RunResult(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    id: str
    dir: str
    scenario: str
    target: str
    baseline: str
    compared_with: str | None = None
    control: str | None
    stock: bool
    proxy: str = "exact"
    verdict: Verdict
    blocked: tuple[str, ...]
    fingerprint: str
    seconds: float
    contracts: tuple[ContractResult, ...]
    # What no contract accounted for. The ids of the contracts that do not apply come first.
    unjudged: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()  # the known defects that this run reproduces, and that it shows to be gone
    known_file: str | None = None  # the project's own list, if it was judged with one
    adapter: str = DEFAULT_ADAPTER
    python: str | None = None  # for an agent file, the `--python` that it was given
    refused: tuple[str, ...] = ()  # what containment kept the agent from, each with what would allow it

    @property
    def violations(self) -> list[ViolationResult]:
        return [violation for contract in self.contracts for violation in contract.violations]

    @property
    def defects(self) -> set[str]:
        """The ids of the known defects that it shows."""
        return {each.exception for each in self.violations if each.exception and not each.advisory}

    @property
    def reasons(self) -> list[str]:
        """Why the run, or any of its contracts, is blocked."""
        return [*self.blocked, *(f"{each.id}: {reason}" for each in self.contracts for reason in each.blocked)]

    @property
    def is_blocked(self) -> bool:
        """A run can have failed and be blocked as well."""
        return bool(self.blocked) or any(each.blocked for each in self.contracts)

    def fails(self, *, strict: bool) -> bool:
        return any(each.verdict == "fail" and (strict or not each.known) for each in self.contracts)


class Unjudged(Struct, frozen=True):
    run: str
    reason: str


class Skipped(Struct, frozen=True):
    """A scenario that came with a family, and that the adapter cannot play."""

    scenario: str
    reason: str


class Standing(Struct, frozen=True, kw_only=True):
    """How one of the twelve guarantees stands."""

    id: str
    state: Literal["held", "broken", "not-tested"]
    summary: str
    known: bool = False  # all that broke it is on the known list
    promised: bool = False
    runs: tuple[str, ...] = ()  # those that broke it, or else those that tested it
    remedy: str = ""  # the usual one, if it is broken
    reproduce: str = ""  # the command that repeats the run that the summary tells of


def verdict_of(*, failed: bool, blocked: bool) -> Verdict:
    return "fail" if failed else "blocked" if blocked else "pass"


def fixed_in(runs: Sequence[RunResult]) -> tuple[str, ...]:
    """A defect that one run shows to be gone is not fixed while another run on that target shows it."""
    shown = {(run.target, defect) for run in runs for defect in run.defects}
    return tuple(sorted({defect for run in runs for defect in run.fixed if (run.target, defect) not in shown}))


def unjudged_in(runs: Sequence[RunResult]) -> tuple[Unjudged, ...]:
    return tuple(Unjudged(run.id, reason) for run in runs for reason in run.unjudged)
