"""What a command that plays or judges schedules comes to. Its fields are public: add to them, and never take away."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from lab.verdicts.differences import Difference, any_fails
from lab.verdicts.results import (
    FORMAT,
    RunResult,
    Skipped,
    Standing,
    Unjudged,
    Verdict,
    fixed_in,
    unjudged_in,
    verdict_of,
)
from lab.verdicts.standings import standings


class Outcome(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    verdict: Verdict
    exit_code: int
    guarantees: tuple[Standing, ...]
    blocked: tuple[str, ...]  # what kept runs from being made at all
    stale_exceptions: tuple[str, ...]
    fixed: tuple[str, ...] = ()
    unjudged: tuple[Unjudged, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    differences: tuple[Difference, ...] = ()
    runs: tuple[RunResult, ...]


def outcome_of(
    runs: Sequence[RunResult],
    *,
    strict: bool,
    blocked: Iterable[str] = (),
    stale: Iterable[str] = (),
    skipped: Iterable[Skipped] = (),
    differences: Sequence[Difference] = (),
) -> Outcome:
    reasons = tuple(blocked) or (() if runs else ("nothing was run",))
    is_blocked = bool(reasons) or any(run.is_blocked for run in runs)
    fails = any(run.fails(strict=strict) for run in runs) or any_fails(differences, strict=strict)
    return Outcome(
        verdict=verdict_of(failed=bool(differences) or any(run.verdict == "fail" for run in runs), blocked=is_blocked),
        exit_code=1 if fails else 3 if is_blocked else 0,
        differences=tuple(differences),
        guarantees=standings(runs, reasons),
        blocked=reasons,
        stale_exceptions=tuple(stale),
        fixed=fixed_in(runs),
        unjudged=unjudged_in(runs),
        skipped=tuple(skipped),
        runs=tuple(runs),
    )
