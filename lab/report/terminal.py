"""Verdicts and timelines for a terminal. Everything printed is a Text, so nothing is read as markup."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from lab.history.store import RunFolder
from lab.report.text import inert
from lab.report.timeline import Line, timeline
from lab.runner.judging import load
from lab.schedule.catalog import shipped
from lab.targets.openhands.target import DEFAULT_RELEASE
from lab.verdicts.exceptions import known_defects
from lab.verdicts.results import IMPORTED, ContractResult, Outcome, RunResult, ViolationResult

STYLES = {"pass": "green", "fail": "bold red", "known": "yellow", "blocked": "magenta"}
_MOST_STORY_LINES = 10


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, highlight=False, markup=False, emoji=False, soft_wrap=True)


def text(*parts: str | tuple[str, str]) -> Text:
    return Text.assemble(*(inert(part) if isinstance(part, str) else (inert(part[0]), part[1]) for part in parts))


def label(result: RunResult | ContractResult) -> tuple[str, str]:
    known = result.known if isinstance(result, ContractResult) else not result.fails(strict=False)
    if result.verdict == "fail" and known:
        return "fail (known)", STYLES["known"]
    return result.verdict, STYLES[result.verdict]


def print_outcome(out: Console, outcome: Outcome) -> None:
    alike: dict[object, list[RunResult]] = {}
    for run in sorted(outcome.runs, key=lambda run: run.scenario):
        verdicts = tuple(
            (each.id, each.verdict, frozenset(v.signature for v in each.violations)) for each in run.contracts
        )
        alike.setdefault((run.scenario, run.target, run.control, run.verdict, run.is_blocked, verdicts), []).append(run)
    for runs in alike.values():
        print_run(out, runs)
        out.print()
    print_summary(out, outcome)


def print_summary(out: Console, outcome: Outcome) -> None:
    for reason in outcome.blocked:
        out.print(text(("blocked", STYLES["blocked"]), f": {reason}"))
    for defect in outcome.stale_exceptions:
        out.print(text(("stale", STYLES["known"]), f": the known defect {defect} did not show in its own scenario"))
    counts = Counter(label(run)[0] for run in outcome.runs)
    summary = ", ".join(f"{count} {name}" for name, count in counts.most_common()) or "none made"
    out.print(
        text(
            (f"{len(outcome.runs)} run{'s' * (len(outcome.runs) != 1)}: {summary}", "bold"),
            f" (exit code {outcome.exit_code})",
        )
    )


def print_run(out: Console, runs: Sequence[RunResult]) -> None:
    """Runs that came to the same verdicts, told once."""
    run, prints = runs[0], sorted({each.fingerprint for each in runs})
    facts = [run.target, f"{sum(each.seconds for each in runs) / len(runs):.1f} s"]
    facts += [f"{len(runs)} runs"] * (len(runs) > 1) + [f"control {run.control}"] * bool(run.control)
    facts.append(f"fingerprint {prints[0]}" if len(prints) == 1 else f"{len(prints)} fingerprints")
    out.print(text((run.scenario, "bold"), "  ", label(run), ("  " + ", ".join(facts), "dim")))
    for reason in run.blocked:
        out.print(text("  ", ("blocked", STYLES["blocked"]), f": {reason}"))
    failed = run.verdict == "fail"
    lines = {line.seq: line for line in timeline(load(RunFolder(Path(run.dir)))[1])} if failed else {}
    evidence: set[int] = set()
    for contract in run.contracts:
        out.print(text(f"  {contract.id:<22}", label(contract)))
        for reason in contract.blocked:
            out.print(text(f"    {reason}"))
        for violation in {each.signature: each for each in reversed(contract.violations)}.values():
            out.print(_violation(violation))
            evidence.update(() if violation.advisory else violation.evidence)
    if story := [lines[seq] for seq in sorted(evidence) if seq in lines]:
        out.print(text("  What happened:"))
        print_lines(out, story[:_MOST_STORY_LINES], indent="  ")
        if len(story) > _MOST_STORY_LINES:
            out.print(text((f"    and {len(story) - _MOST_STORY_LINES} more records", "dim")))
    named = {violation.exception for each in run.contracts for violation in each.violations}
    for defect in known_defects(run.baseline):
        if defect.id in named:
            out.print(text(f"  Known as {defect.id}: {defect.reason}"))
    if run.target == IMPORTED:
        folder = RunFolder(Path(run.dir))
        out.print(text(("  Not judged, for lack of a witness: " + ", ".join(run.unjudged), "dim")))
        out.print(text("  Postmortem: ", (near(str(folder.postmortem)), "cyan")))
    if (page := RunFolder(Path(run.dir)).page).exists():
        out.print(text("  Page:      ", (near(str(page)), "cyan")))
    if (recording := RunFolder(Path(run.dir)).recording).exists():
        out.print(text("  Play it offline: ", (f"faultlab run {shlex.quote(near(str(recording)))}", "cyan")))
    if run.verdict != "pass" and run.baseline:  # a journal with no first record does not say what was run
        out.print(text("  Reproduce: ", (reproduce_command(run), "cyan")))
        out.print(text("  Timeline:  ", (f"faultlab show {shlex.quote(near(run.dir))}", "cyan")))


def _violation(violation: ViolationResult) -> Text:
    if violation.advisory:
        return text((f"    advisory {violation.code}: {violation.message}", "dim"))
    return text(f"    {violation.code}: {violation.message}")


def print_lines(out: Console, lines: Iterable[Line], *, indent: str = "", marked: Iterable[int] = ()) -> None:
    marks = set(marked)
    for line in lines:
        style = "bold" if line.seq in marks else "yellow" if line.lane in ("fault", "world", "blocked") else ""
        head = f"{indent}{'>' if line.seq in marks else ' '}{line.seq:>5} {line.t:>7.3f}s {line.lane:<8} "
        out.print(text((head, "dim"), (line.text.rstrip(), style)))


def reproduce_command(run: RunResult) -> str:
    """A user's own file may change, so it is run from the copy that the run kept."""
    folder = RunFolder(Path(run.dir))
    words = [run.scenario if run.scenario in shipped() else near(str(folder.schedule))]
    words = [near(str(folder.recording))] if folder.recording.exists() else words
    if run.target not in (DEFAULT_RELEASE, IMPORTED):
        words += ["--target", run.target]
    if run.target == IMPORTED and run.baseline != DEFAULT_RELEASE:
        words += ["--target", run.baseline]
    elif run.compared_with or run.baseline not in (run.target, DEFAULT_RELEASE):
        words += ["--baseline", run.compared_with or run.baseline]
    words += ["--control", run.control] if run.control else []
    words += ["--proxy", run.proxy] if run.proxy != "exact" else []
    return shlex.join(["faultlab", "run", *words, *["--stock"] * run.stock])


def near(path: str) -> str:
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path
