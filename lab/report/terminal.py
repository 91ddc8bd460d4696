"""Verdicts and timelines for a terminal. Everything printed is a Text, so nothing is read as markup."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import structs
from rich.console import Console
from rich.text import Text

from lab.agents.registry import adapter, default_release
from lab.history.journal import UNKNOWN
from lab.history.store import RunFolder
from lab.plugins import NO_ADAPTER, Plugins, in_force
from lab.report.text import inert
from lab.report.timeline import Line, timeline
from lab.runner.judging import history_of
from lab.schedule.catalog import shipped
from lab.verdicts.contracts import contracts, harm_of
from lab.verdicts.results import IMPORTED, ContractResult, RunResult, Standing, ViolationResult
from lab.verdicts.signatures import kind_of

STYLES = {"pass": "green", "fail": "bold red", "known": "yellow", "blocked": "magenta"}
STYLES |= {"held": STYLES["pass"], "broken": STYLES["fail"]}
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


def unjudged_reasons(run: RunResult) -> list[str]:
    """All but the contracts that do not apply."""
    return [each for each in run.unjudged if each not in contracts()]


def inapplicable(run: RunResult) -> list[str]:
    return [each for each in run.unjudged if each in contracts()]


def failures(run: RunResult, *, strict: bool) -> list[ViolationResult]:
    """The violations that fail it, the gravest first."""
    found = [each for each in run.violations if each.is_new or (strict and not each.advisory)]
    return _distinct(sorted(found, key=lambda each: (each.known, -harm_of(*kind_of(each.signature)))))


def print_failure(out: Console, runs: Sequence[RunResult], violations: Sequence[ViolationResult]) -> None:
    """Runs that failed alike: one sentence, the page, and the command that repeats it."""
    run, first = next((each for each in runs if RunFolder(Path(each.dir)).page.exists()), runs[0]), violations[0]
    kind = f"known {first.exception}" if first.known else "new"
    facts = ["/".join(kind_of(first.signature)) + (f" and {len(violations) - 1} more" if violations[1:] else "")]
    if len(runs) > 1:
        facts.append(f"{len(runs)} runs")
    style = STYLES["fail" if first.is_new else "known"]
    out.print(
        text(
            (kind, style),
            "  ",
            (run.scenario, "bold"),
            f": {first.sentence or first.message}",
            (f" ({', '.join(facts)})", "dim"),
        )
    )
    if (page := RunFolder(Path(run.dir)).page).exists():
        out.print(text("  Page:      ", (near(str(page)), "cyan")))
    out.print(text("  Reproduce: ", (reproduce_command(run) + ("" if first.is_new else " --strict"), "cyan")))


def print_recording(out: Console, run: RunResult) -> None:
    if (recording := RunFolder(Path(run.dir)).recording).exists():
        out.print(text("  Play it offline: ", (f"faultlab run {shlex.quote(near(str(recording)))}", "cyan")))


def print_run(out: Console, runs: Sequence[RunResult], *, with_passed: bool = False) -> None:
    """The whole story of runs that came to the same verdicts, told once."""
    run, prints = runs[0], sorted({each.fingerprint for each in runs})
    facts = [run.target, f"{sum(each.seconds for each in runs) / len(runs):.1f} s"]
    if len(runs) > 1:
        facts.append(f"{len(runs)} runs")
    if run.control:
        facts.append(f"control {run.control}")
    facts.append(f"fingerprint {prints[0]}" if len(prints) == 1 else f"{len(prints)} fingerprints")
    out.print(text((run.scenario, "bold"), "  ", label(run), ("  " + ", ".join(facts), "dim")))
    for reason in run.blocked:
        out.print(text("  ", ("blocked", STYLES["blocked"]), f": {reason}"))
    for contract in sorted(run.contracts, key=lambda each: each.verdict != "fail" or each.known):
        if contract.verdict == "pass" and not (contract.violations or with_passed):
            continue
        out.print(text(f"  {contract.id:<22}", label(contract)))
        for reason in contract.blocked:
            out.print(text(f"    {reason}"))
        for violation in _distinct(contract.violations):
            if violation.advisory:
                out.print(text((f"    advisory {violation.code}: {violation.message}", "dim")))
            elif violation.is_new:
                out.print(text("    ", ("new", STYLES["fail"]), f" {violation.code}: {violation.message}"))
    required = [each for each in _distinct(run.violations) if not each.advisory]
    _print_story(out, run, [each for each in required if each.is_new] or required)
    for defect in sorted(run.defects):
        own = [each for each in required if each.exception == defect]
        promise = ", which breaks no written promise" if own[0].unpromised else ""
        out.print(text(f"  Known as {defect}{promise}: {own[0].reason or ''}"))
        for violation in own:
            out.print(text(f"    {violation.code}: {violation.message}"))
    for reason in dict.fromkeys(reason for each in runs for reason in unjudged_reasons(each)):
        out.print(text("  ", ("unjudged", STYLES["known"]), f": {reason}"))
    if run.target == IMPORTED:
        folder = RunFolder(Path(run.dir))
        out.print(text((f"  Not judged, for lack of a witness: {', '.join(inapplicable(run))}", "dim")))
        out.print(text("  Postmortem: ", (near(str(folder.postmortem)), "cyan")))
    if (page := RunFolder(Path(run.dir)).page).exists():
        out.print(text("  Page:      ", (near(str(page)), "cyan")))
    print_recording(out, run)
    if run.verdict != "pass" and run.scenario != UNKNOWN:  # a journal with no first record does not say what was run
        out.print(text("  Reproduce: ", (reproduce_command(run), "cyan")))
        out.print(text("  Timeline:  ", (f"faultlab show {shlex.quote(near(run.dir))}", "cyan")))


def _distinct(violations: Iterable[ViolationResult]) -> list[ViolationResult]:
    first: dict[str, ViolationResult] = {}
    for violation in violations:
        first.setdefault(violation.signature, violation)
    return list(first.values())


def _print_story(out: Console, run: RunResult, violations: Sequence[ViolationResult]) -> None:
    evidence = {seq for violation in violations for seq in violation.evidence}
    lines = timeline(history_of(run)) if evidence else []
    if story := [line for line in lines if line.seq in evidence]:
        out.print(text("  What happened:"))
        print_lines(out, story[:_MOST_STORY_LINES], indent="  ")
        if len(story) > _MOST_STORY_LINES:
            out.print(text((f"    and {len(story) - _MOST_STORY_LINES} more records", "dim")))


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
    if run.adapter == NO_ADAPTER:
        return shlex.join(["faultlab", "serve", *words, *plugin_options(run)])
    words += plugin_options(run)
    is_in_force = run.adapter == adapter().name
    usual_target, usual_release = (adapter().default_target, default_release()) if is_in_force else (None, None)
    if run.target not in (usual_target, IMPORTED):
        words += ["--target", run.target]
    if run.target == IMPORTED and run.baseline != usual_release:
        words += ["--target", run.baseline]
    elif run.compared_with or run.baseline not in (run.target.partition("+")[0], usual_release, ""):
        words += ["--baseline", run.compared_with or run.baseline]
    words += ["--control", run.control] if run.control else []
    words += ["--proxy", run.proxy] if run.proxy != "exact" else []
    words += ["--known", run.known_file] if run.known_file else []
    words += ["--python", near(run.python)] if run.python else []
    words += ["--stock"] if run.stock else []
    return shlex.join(["faultlab", "run", *words])


def with_commands(guarantees: Iterable[Standing], runs: Sequence[RunResult]) -> tuple[Standing, ...]:
    """Give each broken guarantee the command that repeats the run that its summary tells of."""
    by_id = {run.id: run for run in runs}
    return tuple(
        structs.replace(each, reproduce=reproduce_command(by_id[each.runs[0]]) + " --strict" * each.known)
        if each.state == "broken"
        else each
        for each in guarantees
    )


def plugin_options(run: RunResult) -> list[str]:
    plugins = in_force()
    if run.adapter not in (adapter().name, NO_ADAPTER):
        return ["--adapter", run.adapter, *Plugins(contracts=plugins.contracts).options()]
    return list(map(near, plugins.options()))


def near(path: str) -> str:
    return str(Path(path).relative_to(Path.cwd())) if Path(path).is_relative_to(Path.cwd()) else path
