"""Findings, matrices and tallies, for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from lab.history.store import RunFolder
from lab.report.summary import print_blocked, print_counts, print_fixed, print_guarantees, print_unjudged
from lab.report.terminal import STYLES, near, text
from lab.verdicts.findings import Finding
from lab.verdicts.outcome import Outcome


def _print_findings(out: Console, findings: Iterable[Finding], pages: Mapping[str, Path]) -> None:
    for each in findings:
        kind = (
            ("advisory", "dim")
            if each.advisory
            else (f"known {each.exception}", STYLES["known"])
            if each.exception
            else ("new", STYLES["fail"])
        )
        facts = [f"{len(each.runs)} run{'s' * (len(each.runs) > 1)}"]
        if tried := each.reproduction:
            facts.append(f"reproduced {tried.shown} of {tried.attempts}")
        if each.steps:
            facts.append(f"{'shrunk to ' * each.shrunk}{each.steps} step{'s' * (each.steps > 1)}")
        out.print(text(kind, f"  {each.signature}", (f"  {', '.join(facts)}", "dim")))
        if not (each.advisory or each.exception):
            out.print(text(f"  {each.message}"))
        if tried and tried.cause != "target":
            out.print(text(("  " + tried.why, STYLES["blocked"])))
        if page := next((pages[run] for run in each.runs if run in pages and pages[run].exists()), None):
            out.print(text("  Page: ", (near(str(page)), "cyan")))
        if each.brief:
            out.print(text("  Brief: ", (near(each.brief), "cyan")))
        elif not (each.advisory or each.exception):
            out.print(
                text("  ", (f"faultlab shrink {each.runs[0]} --contract {each.contract} --code {each.code}", "cyan"))
            )


def print_matrix(
    out: Console, corner: str, rows: Sequence[str], columns: Sequence[str], cells: Mapping[tuple[str, str], str]
) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in (corner, *columns):
        table.add_column(text(heading), no_wrap=True)
    for row in rows:
        words = [cells.get((row, column), "-") for column in columns]
        table.add_row(
            text(row),
            *(
                text((word.replace("-", " ") if word != "-" else word, STYLES.get(word.split()[0], "dim")))
                for word in words
            ),
        )
    width, out.width = out.width, max(out.width, 200)
    out.print(table, "", soft_wrap=False)
    out.width = width


def print_tally(
    out: Console, outcome: Outcome, findings: Sequence[Finding], *, with_known: bool, verbose: bool
) -> None:
    pages = {run.id: RunFolder(Path(run.dir)).page for run in outcome.runs}
    _print_findings(out, (each for each in findings if not (each.advisory or each.exception)), pages)
    print_fixed(out, outcome.runs)
    if verbose or with_known:
        _print_findings(out, (each for each in findings if each.advisory or each.exception), pages)
    if verbose:
        print_unjudged(out, outcome.runs)
    print_blocked(out, outcome.runs)
    print_guarantees(out, outcome)
    print_counts(out, outcome, verbose=verbose)
