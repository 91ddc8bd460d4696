"""Guarantee by agent: what the same schedules came to on several adapters, as a folder that can be moved."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lab.history.store import RunFolder
from lab.report import html, markdown
from lab.report.page import write_page
from lab.report.terminal import reproduce_command
from lab.targets.registry import adapter
from lab.verdicts.contracts import Contract, contracts
from lab.verdicts.promises import promises_in
from lab.verdicts.results import RunResult

State = Literal["kept", "broken", "not promised", "not applicable", "blocked"]

_OF_THE_SCHEDULE = "EXPECT-001"
_BADGES = {"kept": "pass", "broken": "fail", "not promised": "advisory", "not applicable": "none", "blocked": "blocked"}
_LEGEND = (
    "kept: promised, and no run broke it. broken: a run broke a written promise. not promised: judged, and the agent "
    "does not promise it. not applicable: no run could judge it. A star marks an advisory: something that users would "
    "not expect, and that breaks no promise."
)


class Cell(Struct, frozen=True, kw_only=True):
    guarantee: str
    state: State
    runs: int = 0  # that judged it
    promised: str | None = None
    advisories: tuple[str, ...] = ()  # their signatures
    violations: tuple[str, ...] = ()
    detail: str = ""
    run: str | None = None  # the one that says most; the two paths are relative to the matrix
    page: str | None = None
    schedule: str | None = None
    reproduce: str | None = None

    @property
    def word(self) -> str:
        return self.state + "*" * (bool(self.advisories) and self.state != "broken")


class Column(Struct, frozen=True):
    adapter: str
    target: str
    cells: dict[str, Cell]  # by guarantee


def column_of(runs: Sequence[RunResult], target: str, folder: Path) -> Column:
    """For the adapter in force. It writes the page and the schedule of each run that a cell names."""
    cells = [_cell(each, runs, folder) for each in contracts().values() if each.id != _OF_THE_SCHEDULE]
    return Column(adapter().name, runs[0].target if runs else target, {each.guarantee: each for each in cells})


def _cell(contract: Contract, runs: Sequence[RunResult], folder: Path) -> Cell:
    judged = [(run, each) for run in runs for each in run.contracts if each.id == contract.id]
    if not judged:
        may_apply = not any(contract.id in run.unjudged for run in runs) and not contract.of_protocol
        was_blocked = not runs or (may_apply and any(run.is_blocked for run in runs))
        return Cell(guarantee=contract.id, state="blocked" if was_blocked else "not applicable")
    found = [(run, violation) for run, each in judged for violation in each.violations]
    found.sort(key=lambda pair: (pair[1].advisory, pair[0].scenario))
    passed = [run for run, each in judged if each.verdict == "pass" and not run.is_blocked]
    blocked = [run for run, each in judged if each.blocked or run.blocked]
    promised = promises_in(adapter().data).where(contract)
    state: State = "kept" if promised is not None else "not promised"
    if found and not found[0][1].advisory:
        state, run, detail = "broken", found[0][0], found[0][1].message
    elif blocked:
        state, run, detail = "blocked", blocked[0], blocked[0].reasons[0]
    else:
        run, detail = (found[0][0], found[0][1].message) if found else (passed[0] if passed else judged[0][0], "")
    _keep(run, folder / "runs")
    return Cell(
        guarantee=contract.id,
        state=state,
        runs=len(judged),
        promised=promised,
        advisories=tuple(sorted({each.signature for _, each in found if each.advisory})),
        violations=tuple(sorted({each.signature for _, each in found if not each.advisory})),
        detail=detail,
        run=run.id,
        page=f"runs/{run.id}.html",
        schedule=f"runs/{run.id}.yaml",
        reproduce=reproduce_command(run),
    )


def _keep(run: RunResult, folder: Path) -> None:
    if not (page := folder / f"{run.id}.html").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_page(run, page)
        shutil.copyfile(RunFolder(Path(run.dir)).schedule, page.with_suffix(".yaml"))


def guarantees_in(columns: Sequence[Column]) -> list[str]:
    """Those that some run judged."""
    return [name for name in columns[0].cells if any(column.cells[name].runs for column in columns)]


def as_markdown(columns: Sequence[Column]) -> str:
    def linked(cell: Cell) -> str:
        word = markdown.escaped(cell.word)
        return f"[{word}]({cell.page}) ([schedule]({cell.schedule}))" if cell.run else word

    head = markdown.table(["Guarantee", *(f"{each.adapter} {each.target}" for each in columns)], [])
    rows = [" | ".join([name, *(linked(each.cells[name]) for each in columns)]) for name in guarantees_in(columns)]
    findings = [
        f"- {markdown.escaped(f'{column.adapter}, {cell.guarantee}: {cell.detail} To repeat it: {cell.reproduce}')}"
        for column in columns
        for cell in column.cells.values()
        if cell.detail
    ]
    table = "\n".join([head, *(f"| {row} |" for row in rows)])
    return "\n\n".join(["# Guarantee by agent", table, markdown.escaped(_LEGEND), "\n".join(findings)]) + "\n"


def as_html(columns: Sequence[Column]) -> str:
    def linked(cell: Cell) -> str:
        badge = f'<span class="badge {_BADGES[cell.state]}">{cell.word}</span>'
        if not cell.run:
            return badge
        page = f'<a href="{cell.page}" title="{html.escaped(cell.detail)}">{badge}</a>'
        return f'{page} <a href="{cell.schedule}" title="{html.escaped(cell.reproduce or "")}">schedule</a>'

    head = "".join(f'<th scope="col">{html.escaped(f"{each.adapter} {each.target}")}</th>' for each in columns)
    body = ""
    for name in guarantees_in(columns):
        cells = "".join(f"<td>{linked(each.cells[name])}</td>" for each in columns)
        body += f'<tr><th scope="row" title="{html.escaped(contracts()[name].requirement)}">{name}</th>{cells}</tr>'
    table = f'<table class="guarantees"><thead><tr><td></td>{head}</tr></thead>{body}</table>'
    title = "Guarantee by agent"
    return html.document(title, f"<header><h1>{title}</h1></header><section>{table}<p>{_LEGEND}</p></section>")
