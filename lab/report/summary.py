"""The end of a command's output: what is new, fixed or blocked, the guarantees, and one line of counts."""

import shlex
from collections import Counter
from collections.abc import Sequence

from rich.console import Console

from lab.history.journal import UNKNOWN
from lab.report.differences import print_differences
from lab.report.terminal import (
    STYLES,
    failures,
    inapplicable,
    label,
    near,
    print_failure,
    print_recording,
    print_run,
    reproduce_command,
    text,
    unjudged_reasons,
)
from lab.report.text import counted
from lab.verdicts.differences import Compared
from lab.verdicts.guarantees import GUARANTEES
from lab.verdicts.outcome import Outcome
from lab.verdicts.results import IMPORTED, RunResult, Standing, fixed_in

_MOST_UNJUDGED = 10
_MOST_BLOCKED = 10


def print_outcome(
    out: Console, outcome: Outcome, *, strict: bool, verbose: bool, compared: Compared | None = None
) -> None:
    """A known defect gets its sentence if it fails the command, or if its scenario is the only one."""
    runs = sorted(outcome.runs, key=lambda run: (not run.fails(strict=False), not run.fixed, run.scenario))
    if verbose or any(run.target == IMPORTED for run in runs):  # the story is what an import is for
        _print_each(out, runs, with_passed=verbose)
        print_new(out, runs)
    else:
        is_one = len({run.scenario for run in runs}) == 1
        # Where a guarantee's own line tells the story, only what none of them tells is left to say.
        told = {run for standing in outcome.guarantees if standing.state == "broken" for run in standing.runs}
        untold = [run for run in runs if is_one or run.id not in told or not any(e.sentence for e in run.violations)]
        _print_failures(out, untold, with_known=strict or is_one)
        print_blocked(out, runs)
    print_fixed(out, runs)
    print_guarantees(out, outcome)
    if compared:
        print_differences(out, compared, strict=strict, verbose=verbose, is_whole=not outcome.blocked)
    print_counts(out, outcome, verbose=verbose)


def _print_each(out: Console, runs: Sequence[RunResult], *, with_passed: bool) -> None:
    alike: dict[object, list[RunResult]] = {}
    for run in runs:
        verdicts = tuple((e.id, e.verdict, frozenset(v.signature for v in e.violations)) for e in run.contracts)
        alike.setdefault((run.scenario, run.target, run.control, run.verdict, run.is_blocked, verdicts), []).append(run)
    for group in alike.values():
        print_run(out, group, with_passed=with_passed)
        out.print()


def _print_failures(out: Console, runs: Sequence[RunResult], *, with_known: bool) -> None:
    alike: dict[object, list[RunResult]] = {}
    for run in runs:
        if violations := failures(run, strict=with_known):
            signatures = frozenset(violation.signature for violation in violations)
            alike.setdefault((run.scenario, run.target, run.control, signatures), []).append(run)
        else:
            print_recording(out, run)
    for group in alike.values():
        print_failure(out, group, failures(group[0], strict=with_known))


def state_of(standing: Standing) -> tuple[str, str]:
    """Return a guarantee's state in words, and their style."""
    if standing.state == "broken":
        return ("broken (known)", STYLES["known"]) if standing.known else ("broken", STYLES["fail"])
    return ("held", STYLES["pass"]) if standing.state == "held" else ("not tested", "dim")


def print_guarantees(out: Console, outcome: Outcome) -> None:
    """Print a line for each of the twelve."""
    if not outcome.runs:
        return
    for standing in outcome.guarantees:
        word, style = state_of(standing)
        name = f"{GUARANTEES[standing.id].title} ({standing.id})"
        out.print(text((f"{word:<16}", style), (name, "bold"), f": {standing.summary}"))
        if standing.state == "broken" and not standing.known:
            out.print(text(f"{'':<16}Usual fix: {standing.remedy}"))
            if standing.reproduce:
                out.print(text(f"{'':<16}Repeat it: ", (standing.reproduce, "cyan")))


def print_blocked(out: Console, runs: Sequence[RunResult]) -> None:
    by_reason: dict[str, list[RunResult]] = {}
    for run in runs:
        if run.is_blocked:
            by_reason.setdefault(run.reasons[0], []).append(run)
    for reason, (first, *others) in list(by_reason.items())[:_MOST_BLOCKED]:
        where = first.scenario + (f" and {len(others)} more" if others else "")
        out.print(text(("blocked", STYLES["blocked"]), "  ", (where, "bold"), f": {reason}"))
        if first.scenario != UNKNOWN:
            out.print(text("  Reproduce: ", (reproduce_command(first), "cyan")))
        out.print(text("  Timeline:  ", (f"faultlab show {shlex.quote(near(first.dir))}", "cyan")))
    if rest := list(by_reason.values())[_MOST_BLOCKED:]:
        out.print(text((f"and {counted(sum(map(len, rest)), 'more blocked run')}", "dim")))


def print_new(out: Console, runs: Sequence[RunResult]) -> None:
    scenarios: dict[str, dict[str, None]] = {}
    for run in runs:
        for violation in run.violations:
            if violation.is_new:
                scenarios.setdefault(violation.signature, {})[run.scenario] = None
    for signature, (first, *others) in scenarios.items():
        where = f"in {first}" + (f" and {len(others)} more" if others else "")
        out.print(text(("new", STYLES["fail"]), f": {signature} ", (where, "dim")))


def print_fixed(out: Console, runs: Sequence[RunResult]) -> None:
    for defect in fixed_in(runs):
        scenario = next(run.scenario for run in runs if defect in run.fixed)
        out.print(text(("fixed", STYLES["pass"]), f": {defect} no longer shows in {scenario}; take it off the list"))


def print_unjudged(out: Console, runs: Sequence[RunResult], *, verbose: bool = True) -> None:
    reasons = Counter(reason for run in runs for reason in unjudged_reasons(run))
    if reasons and not verbose:
        out.print(text(("unjudged", STYLES["known"]), f": {counted(len(reasons), 'thing')}, which --verbose lists"))
        return
    for reason, count in reasons.most_common(_MOST_UNJUDGED):
        out.print(text(("unjudged", STYLES["known"]), f": {reason}", (f"  {counted(count, 'run')}", "dim")))
    if len(reasons) > _MOST_UNJUDGED:
        out.print(text((f"and {len(reasons) - _MOST_UNJUDGED} more that are unjudged; --json has all", "dim")))


def print_counts(out: Console, outcome: Outcome, *, verbose: bool) -> None:
    runs = outcome.runs
    do_not_apply = dict.fromkeys(name for run in runs if run.target != IMPORTED for name in inapplicable(run))
    if verbose:
        if do_not_apply:
            out.print(text(("unjudged", STYLES["known"]), f": these contracts do not apply: {', '.join(do_not_apply)}"))
        for skipped in outcome.skipped:
            out.print(text(("skipped", "dim"), f": {skipped.scenario}: {skipped.reason}"))
    for reason in outcome.blocked:
        out.print(text(("blocked", STYLES["blocked"]), f": {reason}"))
    for defect in outcome.stale_exceptions:
        if defect not in outcome.fixed and not any(run.is_blocked for run in runs):
            said = f": the known defect {defect} did not show in its own scenario, which does not prove it fixed"
            out.print(text(("stale", STYLES["known"]), said))
    verdicts = Counter(label(run)[0] for run in runs)
    summary = ", ".join(f"{count} {name}" for name, count in verdicts.most_common()) or "none made"
    advisories = {violation.signature for run in runs for violation in run.violations if violation.advisory}
    known = [violation for run in runs for violation in run.violations if violation.known and not violation.advisory]
    defects = {violation.exception for violation in known if not violation.unpromised}
    others = (
        (len(defects), "known defect", ""),
        (
            len({each.exception for each in known} - defects),
            "known finding that breaks no promise",
            "known findings that break no promise",
        ),
        (len(advisories), "advisory", "advisories"),
        (len({reason for run in runs for reason in unjudged_reasons(run)}), "unjudged", "unjudged"),
        (len(do_not_apply), "contract does not apply", "contracts do not apply"),
        (len(outcome.skipped), "skipped", "skipped"),
    )
    more = ", ".join(counted(*other) for other in others if other[0])
    hint = "; see --verbose" if more and not verbose else ""
    head = f"{counted(len(runs), 'run')}: {summary}"
    out.print(text((head, "bold"), f"; {more}" if more else "", f" (exit code {outcome.exit_code}{hint})"))
