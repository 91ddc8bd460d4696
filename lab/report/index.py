"""A store as one page: scenario by contract, and the matrices of its sweeps and provider runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from lab.history.store import RunFolder
from lab.report.html import badge, document, escaped
from lab.report.terminal import label
from lab.verdicts.results import RunResult

_SWEPT = re.compile(r"(.+) with (\w+) at (\S+)")
_PROVIDED = re.compile(r"providers/([^/]+)/([^/]+)")
_MOST_ROWS = 2000
_Cells = dict[tuple[str, str], str]


def index_page(title: str, runs: Sequence[RunResult]) -> str:
    """`runs` are oldest first, so each cell tells of the latest."""
    plain: dict[str, RunResult] = {}
    matrices: dict[str, _Cells] = defaultdict(dict)
    for run in runs:
        if swept := _SWEPT.fullmatch(run.scenario):
            missed = any(each.startswith("nothing reached the point") for each in run.blocked)
            matrices[f"Sweep of {swept[1]} on {run.target}"][swept[3], swept[2]] = _cell(
                run, "not reached" if missed else None
            )
        elif provided := _PROVIDED.fullmatch(run.scenario):
            matrices[f"Providers on {run.target}"][provided[2], provided[1]] = _cell(run)
        else:
            plain[f"{run.scenario} on {run.target}" + (f" with {run.control}" if run.control else "")] = run
    cells: _Cells = {}
    ordered = sorted(
        plain.items(), key=lambda pair: (not pair[1].fails(strict=False), pair[1].verdict == "pass", pair[0])
    )
    for name, run in ordered:
        cells[name, "Run"] = _cell(run)
        cells |= {(name, each.id): badge(label(each)[0].replace("fail (known)", "known")) for each in run.contracts}
    counts = ", ".join(f"{count} {word}" for word, count in Counter(label(run)[0] for run in runs).most_common())
    sections = {**({"Scenario by contract": cells} if cells else {}), **matrices}
    body = f"<header><h1>{escaped(title)} <small>{len(runs):,} runs: {counts or 'none yet'}</small></h1></header>"
    return document(title, body + "".join(_matrix(*each) for each in sections.items()))


def _cell(run: RunResult, word: str | None = None) -> str:
    page, shown = RunFolder(Path(run.dir)).page, badge(word or label(run)[0].replace("fail (known)", "known"))
    link = f' href="{escaped(page.as_uri())}"' if page.is_absolute() and page.exists() else ""
    return f'<a{link} title="run {escaped(run.id)}">{shown}</a>'


def _matrix(title: str, cells: Mapping[tuple[str, str], str]) -> str:
    rows = list(dict.fromkeys(row for row, _ in cells))
    columns = sorted({column for _, column in cells}, key=lambda column: (column != "Run", column))
    head = "".join(f'<th scope="col">{escaped(column.removesuffix("-001"))}</th>' for column in columns)
    body = ""
    for row in rows[:_MOST_ROWS]:
        said = "".join(f"<td>{cells.get((row, column), '')}</td>" for column in columns)
        body += f'<tr><th scope="row">{escaped(row)}</th>{said}</tr>'
    more = f"<p>And {len(rows) - _MOST_ROWS:,} more rows.</p>" if len(rows) > _MOST_ROWS else ""
    table = f"<table><thead><tr><td></td>{head}</tr></thead>{body}</table>"
    return f"<section><h2>{escaped(title)}</h2>{table}{more}</section>"
