"""A store as a folder of pages. Its index has scenario by contract, the other matrices, and every run."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from lab.history.store import RunFolder
from lab.report.html import badge, document, escaped
from lab.report.page import back_link, write_page
from lab.report.terminal import failures, label
from lab.report.text import counted
from lab.verdicts.results import ContractResult, RunResult

_SWEPT = re.compile(r"(.+) with (\w+) at (\S+)")
_PROVIDED = re.compile(r"providers/([^/]+)/([^/]+)")
_MOST_ROWS = 2000  # of a matrix; the list of all runs has no limit
_TELL_EVERY = 500  # pages
_FILTER = (
    '<fieldset><legend>Show</legend><label><input type="radio" name="show" checked> all runs</label> '
    '<label><input type="radio" name="show" id="failing"> only failing or blocked</label> '
    '<label><input type="radio" name="show" id="new"> only new failures</label></fieldset>'
)
_Cells = dict[tuple[str, str], tuple[RunResult, str]]  # by row and column, the run and the word for it


def write_report(
    title: str, runs: Sequence[RunResult], index: Path, pages: Path | None, say: Callable[[str], None]
) -> None:
    """Each run gets a page in the folder `pages`, or else in its own folder. All links are relative."""
    (pages or index.parent).mkdir(parents=True, exist_ok=True)
    links = {}
    for number, run in enumerate(runs, 1):
        page = pages / f"{run.id}.html" if pages else RunFolder(Path(run.dir)).page
        back = quote(os.fsencode(os.path.relpath(index, page.parent)))
        # A blocked run's journal may have been damaged since.
        if run.blocked or not page.exists() or back_link(back).encode() not in page.read_bytes():
            write_page(run, page, back=back)
        links[run.id] = quote(os.fsencode(os.path.relpath(page, index.parent)))
        if number % _TELL_EVERY == 0:
            say(f"[{number}/{len(runs)}] pages")
    index.write_text(_index_page(title, runs, links), encoding="utf-8")


def _word(result: RunResult | ContractResult) -> str:
    word = label(result)[0].replace("fail (known)", "known")
    return "advisory" if word == "pass" and any(each.advisory for each in result.violations) else word


def _on(run: RunResult) -> str:
    return f"{run.adapter} {run.target}"


def _index_page(title: str, runs: Sequence[RunResult], links: Mapping[str, str]) -> str:
    """Return the index. `runs` are oldest first, so each cell of a matrix tells of the latest."""
    plain: dict[str, RunResult] = {}
    matrices: dict[str, _Cells] = defaultdict(dict)
    for run in runs:
        if swept := _SWEPT.fullmatch(run.scenario):
            missed = any(each.startswith("nothing reached the point") for each in run.blocked)
            word = "not reached" if missed else _word(run)
            matrices[f"Sweep of {swept[1]} on {_on(run)}"][swept[3], swept[2]] = run, word
        elif provided := _PROVIDED.fullmatch(run.scenario):
            matrices[f"Providers on {_on(run)}"][provided[2], provided[1]] = run, _word(run)
        else:
            plain[_name(run)] = run
    cells: _Cells = {}
    for run in sorted(plain.values(), key=lambda run: (not run.fails(strict=False), run.verdict == "pass", _name(run))):
        cells[_name(run), "Run"] = run, _word(run)
        cells |= {(_name(run), contract.id): (run, _word(contract)) for contract in run.contracts}
    counts = ", ".join(f"{count} {word}" for word, count in Counter(label(run)[0] for run in runs).most_common())
    heading = f"<h1>{escaped(title)} <small>{counted(len(runs), 'run')}: {counts or 'none yet'}</small></h1>"
    sections = {**({"Scenario by contract": cells} if cells else {}), **matrices}
    body = "".join(_matrix(name, section, links) for name, section in sections.items())
    return document(title, f"<header>{heading}{_FILTER}</header>{body}{_all_runs(runs, links)}")


def _name(run: RunResult) -> str:
    return f"{run.scenario} on {_on(run)}" + (f" with {run.control}" if run.control else "")


def _row(runs: Sequence[RunResult], heading: str, cells: str) -> str:
    """Its class is what the filter goes by."""
    kind = "passed"
    if any(run.fails(strict=False) for run in runs):
        kind = "new"
    elif any(run.verdict != "pass" for run in runs):
        kind = "failing"
    return f'<tr class="{kind}"><th scope="row">{heading}</th>{cells}</tr>'


def _section(title: str, head: str, rows: str, more: str = "") -> str:
    """A table that is wider than the window scrolls by itself, also by keyboard."""
    table = f"<table><thead><tr>{head}</tr></thead>{rows}</table>"
    wide = f'<div class="wide" tabindex="0" role="region" aria-label="{escaped(title)}">{table}</div>'
    return f"<section><h2>{escaped(title)}</h2>{wide}{more}</section>"


def _matrix(title: str, cells: _Cells, links: Mapping[str, str]) -> str:
    rows = list(dict.fromkeys(row for row, _ in cells))
    columns = sorted({column for _, column in cells}, key=lambda column: (column != "Run", column))
    head = "".join(f'<th scope="col">{escaped(column.removesuffix("-001"))}</th>' for column in columns)
    body = ""
    for row in rows[:_MOST_ROWS]:
        said = ""
        runs: list[RunResult] = []
        for column in columns:
            shown = ""
            if (row, column) in cells:
                run, word = cells[row, column]
                # One link to a run is enough: a keyboard would have to pass them all.
                is_linked = run in runs[-1:] or column == "Run"
                shown = badge(word) if is_linked else f'<a href="{links[run.id]}">{badge(word)}</a>'
                runs.append(run)
            said += f"<td>{shown}</td>"
        heading = f'<a href="{links[runs[0].id]}">{escaped(row)}</a>' if "Run" in columns else escaped(row)
        body += _row(runs, heading, said)
    more = f"<p>And {len(rows) - _MOST_ROWS:,} more rows.</p>" if len(rows) > _MOST_ROWS else ""
    return _section(title, f"<td></td>{head}", body, more)


def _all_runs(runs: Sequence[RunResult], links: Mapping[str, str]) -> str:
    head = "".join(f'<th scope="col">{name}</th>' for name in ("Run", "Verdict", "Scenario", "What happened"))
    rows = ""
    for run in reversed(runs):
        advisories = (f"Advisory: {each.message}" for each in run.violations if each.advisory)
        what = [*(violation.message for violation in failures(run, strict=True)), *run.reasons, *advisories, ""][0]
        cells = f"<td>{badge(_word(run))}</td><td>{escaped(_name(run))}</td><td>{escaped(what)}</td>"
        rows += _row([run], f'<a href="{links[run.id]}">{escaped(run.id)}</a>', cells)
    return _section("All runs", head, rows)
