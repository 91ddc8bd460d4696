"""`sweep`, `explore` and `shrink`."""

import secrets
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from lab.agents.features import declared
from lab.agents.registry import adapter
from lab.cli.options import check_names, followed, listed, one_scenario, target_of, write_junit
from lab.cli.output import print_json
from lab.cli.play.coverage import coverage_of, prepare_coverage, show_coverage
from lab.cli.play.playing import options_of, running
from lab.errors import Blocked, InputError
from lab.explore import coverage, exploration
from lab.explore.findings import Investigator, group, stored_scenario
from lab.explore.sweep import FAULTS, Cell, Sweep
from lab.history.journal import read_journal
from lab.history.store import Store
from lab.report.findings import print_matrix, print_tally
from lab.report.page import write_pages
from lab.report.terminal import STYLES, console, text
from lab.report.text import counted
from lab.runner.batch import Runner
from lab.runner.judging import judge_run
from lab.schedule.operations import SITUATIONS
from lab.verdicts.exceptions import KnownList
from lab.verdicts.findings import Finding
from lab.verdicts.outcome import outcome_of
from lab.verdicts.results import RunResult

_DEFAULT_RUNS = 100


def sweep(arguments: Namespace) -> int:
    faults = listed(arguments.faults) or list(FAULTS)
    check_names("fault", faults, FAULTS)
    write_junit(arguments)
    scenario, findings = one_scenario(arguments.scenario), []
    with running(options_of(arguments, generated=True)) as runner:
        swept = Sweep(runner, scenario, target_of(arguments), arguments.seed)
        prepare_coverage(runner, arguments)
        points = listed(arguments.points)
        swept.play(faults, points, every=arguments.all, minutes=arguments.minutes, pairs=arguments.pairs or 0)
        findings = group(runner.results)
        _investigate(runner, findings, arguments, arguments.seed)
    cells, pairs = swept.cells, swept.pairs
    if not arguments.json:
        _print_cells(swept.points, faults, cells, verbose=arguments.verbose)
    blocked = runner.blocked
    due = [*cells, *(pair.second for pair in pairs)]
    if not blocked and (late := [cell for cell in due if cell.verdict == "not-run" and not cell.same_as]):
        blocked = [f"the time was up with {counted(len(late), 'run')} still to be played"]
    more = show_coverage(coverage_of(runner, arguments), arguments)
    swept_as = {"points": swept.points, "matrix": cells, "pairs": pairs, "seed": arguments.seed}
    return _conclude(runner.results, blocked, findings, arguments, with_known=False, **swept_as, **more)


def _print_cells(points: Sequence[str], faults: Sequence[str], cells: Sequence[Cell], *, verbose: bool) -> None:
    out = console()
    if verbose:
        words = {(cell.point, cell.fault): "alike" if cell.same_as else cell.verdict for cell in cells}
        print_matrix(out, "Point", points, faults, words)
    for fault in faults:
        if late := [c.point for c in cells if (c.fault, c.verdict, c.same_as) == (fault, "not-run", None)]:
            out.print(text(("not played", STYLES["blocked"]), f": {fault} at {', '.join(late)}"))
    if alike := sum(bool(cell.same_as) for cell in cells):
        said = f": {alike} that leave the same state as another; --verbose shows them, and --all plays them"
        out.print(text(("not played", "dim"), said))


def explore(arguments: Namespace) -> int:
    seed, findings = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed, []
    runs = arguments.runs or (None if arguments.minutes else _DEFAULT_RUNS)
    write_junit(arguments)
    with running(options_of(arguments, generated=True)) as runner:
        runner.progress.say(f"Exploring with seed {seed}", lasting=True)
        prepare_coverage(runner, arguments)
        exploration.explore(runner, target_of(arguments), seed, runs=runs, minutes=arguments.minutes)
        findings = group(runner.results)
        _investigate(runner, findings, arguments, seed)
    reached = exploration.reached(runner.results)
    if not arguments.json:
        cells = {(op, situation): "yes" for situation, ops in reached.pairs.items() for op in ops}
        cells |= {(op, situation): "no" for situation, ops in reached.unreached.items() for op in ops}
        count = sum(map(len, reached.pairs.values()))
        console().print(text(f"Seed {seed} reached {count} of {len(cells)} pairs of operation and state"))
        if arguments.verbose:
            print_matrix(console(), "", coverage.operations_of(declared(adapter()).features), SITUATIONS, cells)
    blocked = runner.blocked or reached.shortfall
    more = show_coverage(coverage_of(runner, arguments), arguments)
    return _conclude(
        runner.results, blocked, findings, arguments, with_known=False, seed=seed, coverage=reached, **more
    )


def shrink(arguments: Namespace) -> int:
    folder = Store(Path(arguments.store)).find(arguments.run)
    began = read_journal(folder.journal).began
    if began.adapter != adapter().name:
        raise InputError(f"run {folder.id} was played with the adapter {began.adapter[:80]!r}; give that to --adapter")
    if began.known_file and began.known is not None:
        arguments.known = arguments.known or KnownList(began.known_file, began.known)
    run = judge_run(folder, arguments.known)
    stored_scenario(run)
    chosen, found = followed(arguments), group([run])
    findings = [each for each in found if not chosen or each.contract == chosen.contract]
    findings = [each for each in findings if each.code == arguments.code or not (arguments.code or each.advisory)]
    if not findings:
        if shown := ", ".join(f"{each.contract} {each.code}" for each in found):
            raise InputError(f"run {run.id} has no such violation; it has {shown}")
        raise InputError(f"run {run.id} has no violation to shrink")
    arguments.baseline = run.baseline
    with running(options_of(arguments)) as runner:
        finding = findings[0]
        Investigator(runner, attempts=arguments.attempts).investigate(
            finding, run, reproduce=arguments.strict or not finding.exception
        )
        if not finding.shrunk:
            raise Blocked(f"{finding.signature} does not show reliably enough to be shrunk")
    if not arguments.json and finding.schedule:
        console().print(text(Path(finding.schedule).read_text(encoding="utf-8")))
    smallest = judge_run(runner.options.store.find(finding.run)) if finding.run and finding.shrunk else run
    return _conclude([smallest], runner.blocked, findings[:1], arguments, with_known=True)


def _investigate(runner: Runner, findings: list[Finding], arguments: Namespace, seed: int | None) -> None:
    if not arguments.no_shrink:
        investigator = Investigator(runner, attempts=arguments.attempts, seed=seed)
        investigator.investigate_all(findings, runner.results, strict=arguments.strict)


def _conclude(
    results: Sequence[RunResult],
    blocked: Sequence[str],
    findings: list[Finding],
    arguments: Namespace,
    *,
    with_known: bool,
    **more: object,
) -> int:
    outcome, findings = outcome_of(results, strict=arguments.strict, blocked=blocked), findings or group(results)
    write_junit(arguments, outcome)
    if arguments.json:
        print_json(outcome, more, findings=findings)
    else:
        with_known = with_known or arguments.strict
        first_runs = {finding.runs[0] for finding in findings if with_known or not finding.exception}
        write_pages((run for run in results if run.id in first_runs), strict=arguments.strict)
        print_tally(console(), outcome, findings, with_known=with_known, verbose=arguments.verbose)
    return outcome.exit_code
