"""`providers`."""

from argparse import Namespace

from lab.agents.registry import adapter
from lab.cli.options import check_names, listed, write_junit
from lab.cli.output import print_json
from lab.cli.play.playing import options_of, running
from lab.errors import InputError
from lab.explore import providers as matrix
from lab.report.findings import print_matrix
from lab.report.summary import print_counts, print_fixed, print_new, print_unjudged
from lab.report.terminal import STYLES, console, text
from lab.runner.batch import Wanted
from lab.verdicts.outcome import outcome_of
from peers.provider.dialects import DIALECTS


def providers(arguments: Namespace) -> int:
    dialects = listed(arguments.dialects) or list(adapter().capabilities.dialects)
    rows = listed(arguments.quirks) or list(matrix.ROWS)
    check_names("dialect", dialects, DIALECTS)
    check_names("quirk", rows, matrix.ROWS)
    targets = list(dict.fromkeys(arguments.target or [adapter().default_target]))
    if len(targets) > 2:
        raise InputError("give one --target, or two to compare")
    write_junit(arguments)
    scenarios = list(matrix.scenarios(dialects, rows))
    with running(options_of(arguments), len(scenarios) * len(targets)) as runner:
        runner.play_all([Wanted(scenario=each, target=target) for target in targets for each in scenarios])
    outcome = outcome_of(runner.results, strict=arguments.strict, blocked=runner.blocked)
    cells = matrix.cells(runner.results)
    by_target: dict[str, list[matrix.Cell]] = {}
    for cell in cells:
        by_target.setdefault(cell.target, []).append(cell)
    changes = matrix.changes(*by_target.values()) if len(by_target) == 2 else []
    write_junit(arguments, outcome)
    if arguments.json:
        changed = [{"before": before, "after": after} for before, after in changes]
        print_json(outcome, matrix=cells, changes=changed)
        return outcome.exit_code
    out = console()
    for label, own in by_target.items():
        print_matrix(out, label, rows, dialects, {(each.quirk, each.dialect): _word(each) for each in own})
        for each in own:
            if each.verdict in ("fail", "blocked") or (arguments.verbose and each.verdict != "pass"):
                detail = f"  {each.dialect} {each.quirk}: {each.detail}"
                out.print(text((each.verdict, STYLES.get(each.verdict, "dim")), detail))
        out.print()
    if len(by_target) == 2:
        out.print(text((f"{len(changes)} changed from {' to '.join(by_target)}", "bold")))
    for before, after in changes:
        out.print(text(f"  {after.dialect} {after.quirk}: {_word(before)}, and now {_word(after)}"))
    print_new(out, outcome.runs)
    print_fixed(out, outcome.runs)
    if arguments.verbose:
        print_unjudged(out, outcome.runs)
    print_counts(out, outcome, verbose=arguments.verbose)
    return outcome.exit_code


def _word(cell: matrix.Cell) -> str:
    return cell.verdict if cell.verdict == "blocked" else f"{cell.verdict} ({cell.outcome})"
