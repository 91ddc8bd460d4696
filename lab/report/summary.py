"""The end of a command's output: what is new, then what is fixed, then a count of what is known."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console

from lab.report.terminal import STYLES, inapplicable, label, print_run, text, unjudged_reasons
from lab.verdicts.results import IMPORTED, Outcome, RunResult, fixed_in

_MOST_UNJUDGED = 10

_MOST_SKIPPED = 5


def print_outcome(out: Console, outcome: Outcome) -> None:
    alike: dict[object, list[RunResult]] = {}
    for run in sorted(outcome.runs, key=lambda run: (not run.fails(strict=False), not run.fixed, run.scenario)):
        verdicts = tuple((e.id, e.verdict, frozenset(v.signature for v in e.violations)) for e in run.contracts)
        alike.setdefault((run.scenario, run.target, run.control, run.verdict, run.is_blocked, verdicts), []).append(run)
    for runs in alike.values():
        print_run(out, runs)
        out.print()
    print_new(out, outcome.runs)
    print_fixed_and_known(out, outcome.runs)
    print_counts(out, outcome)


def print_summary(out: Console, outcome: Outcome) -> None:
    """For a command that does not tell each run."""
    print_new(out, outcome.runs)
    print_fixed_and_known(out, outcome.runs)
    print_unjudged(out, outcome.runs)
    print_counts(out, outcome)


def print_new(out: Console, runs: Sequence[RunResult]) -> None:
    scenarios: dict[str, dict[str, None]] = {}
    for run in runs:
        for violation in run.violations:
            if violation.is_new:
                scenarios.setdefault(violation.signature, {})[run.scenario] = None
    for signature, (first, *others) in scenarios.items():
        where = f"in {first}" + (f" and {len(others)} more" if others else "")
        out.print(text(("new", STYLES["fail"]), f": {signature} ", (where, "dim")))


def print_fixed_and_known(out: Console, runs: Sequence[RunResult]) -> None:
    for defect in fixed_in(runs):
        scenario = next(run.scenario for run in runs if defect in run.fixed)
        out.print(text(("fixed", STYLES["pass"]), f": {defect} no longer shows in {scenario}; take it off the list"))
    if known := {defect for run in runs for defect in run.defects}:
        out.print(text(("known", STYLES["known"]), f": {len(known)} defect{'s' * (len(known) > 1)}"))


def print_unjudged(out: Console, runs: Sequence[RunResult]) -> None:
    reasons = Counter(reason for run in runs for reason in unjudged_reasons(run))
    for reason, count in reasons.most_common(_MOST_UNJUDGED):
        out.print(text(("unjudged", STYLES["known"]), f": {reason}", (f"  {count} run{'s' * (count > 1)}", "dim")))
    if len(reasons) > _MOST_UNJUDGED:
        out.print(text((f"and {len(reasons) - _MOST_UNJUDGED} more that are unjudged; --json has all", "dim")))


def print_counts(out: Console, outcome: Outcome) -> None:
    played = (run for run in outcome.runs if run.target != IMPORTED)
    if unjudged := dict.fromkeys(name for run in played for name in inapplicable(run)):
        out.print(text(("unjudged", STYLES["known"]), f": these contracts do not apply: {', '.join(unjudged)}"))
    for each in outcome.skipped[:_MOST_SKIPPED]:
        out.print(text(("skipped", "dim"), f": {each.scenario}: {each.reason}"))
    if len(outcome.skipped) > _MOST_SKIPPED:
        out.print(text(("skipped", "dim"), f": {len(outcome.skipped) - _MOST_SKIPPED} more, which --json lists"))
    for reason in outcome.blocked:
        out.print(text(("blocked", STYLES["blocked"]), f": {reason}"))
    for defect in outcome.stale_exceptions:
        if defect not in outcome.fixed:
            said = f": the known defect {defect} did not show in its own scenario, which does not prove it fixed"
            out.print(text(("stale", STYLES["known"]), said))
    counts = Counter(label(run)[0] for run in outcome.runs)
    summary = ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none made"
    runs = f"{len(outcome.runs)} run{'s' * (len(outcome.runs) != 1)}"
    out.print(text((f"{runs}: {summary}", "bold"), f" (exit code {outcome.exit_code})"))
