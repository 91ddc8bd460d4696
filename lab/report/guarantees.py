"""Guarantee by agent: what the same schedules came to on several adapters, as a folder that can be moved."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lab.agents.registry import adapter
from lab.history.store import RunFolder
from lab.report import html, markdown
from lab.report.page import write_page
from lab.report.terminal import reproduce_command
from lab.report.text import counted
from lab.verdicts.contracts import Contract, contracts, guarantee_of
from lab.verdicts.guarantees import GUARANTEES
from lab.verdicts.promises import promises_in
from lab.verdicts.results import RunResult, Standing
from lab.verdicts.standings import standings, tests_of

State = Literal["kept", "broken", "not promised", "not tested", "not applicable", "blocked"]

_OF_THE_SCHEDULE = "EXPECT-001"
_BADGES = {"held": "pass", "kept": "pass", "broken": "fail", "not promised": "advisory", "blocked": "blocked"}
_LEGEND = (
    "held: a fault that could have broken it landed, and it held. broken: a run broke it, promised or not. "
    "not tested: no run could have broken it."
)
_CONTRACTS_LEGEND = (
    "The contracts are how the guarantees are checked. kept: it held, and the agent promises it. not promised: it "
    "held, and we know of no promise. A star marks an advisory: something odd that harms nobody."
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
    guarantees: tuple[Standing, ...]
    cells: dict[str, Cell]  # by contract
    not_played: tuple[str, ...]  # the scenarios that were to be played, and have no run

    @property
    def name(self) -> str:
        return f"{self.adapter} {self.target}"


def column_of(runs: Sequence[RunResult], target: str, folder: Path, not_played: Sequence[str]) -> Column:
    """Return the column of the adapter in force, and write the page and the schedule of each run that it names."""
    cells = [
        _cell(each, runs, folder, is_whole=not not_played)
        for each in contracts().values()
        if each.id != _OF_THE_SCHEDULE
    ]
    found = standings(runs, [f"{counted(len(not_played), 'schedule')} had no run"] if not_played else [])
    for run in runs:
        if any(each.runs[:1] == (run.id,) for each in found):
            _keep(run, folder / "runs")
    by_contract = {each.guarantee: each for each in cells}
    return Column(adapter().name, runs[0].target if runs else target, found, by_contract, tuple(not_played))


def _cell(contract: Contract, runs: Sequence[RunResult], folder: Path, *, is_whole: bool) -> Cell:
    judged = [(run, each) for run in runs for each in run.contracts if each.id == contract.id]
    if not judged:
        may_apply = not any(contract.id in run.unjudged for run in runs) and not contract.of_protocol
        was_blocked = not runs or (may_apply and (not is_whole or any(run.is_blocked for run in runs)))
        return Cell(guarantee=contract.id, state="blocked" if was_blocked else "not applicable")
    found = [(run, violation) for run, each in judged for violation in each.violations]
    found.sort(key=lambda pair: (pair[1].advisory, pair[0].scenario))
    served = {guarantee_of(contract.id, code) for code in contract.codes}
    tested = [run for run, each in judged if any(tests_of(each, name) is not None for name in served)]
    blocked = [run for run, each in judged if each.blocked or run.blocked]
    promised = promises_in(adapter().data).where(contract)
    state: State = "not tested" if not tested else "kept" if promised is not None else "not promised"
    if found and not found[0][1].advisory:
        state, run, detail = "broken", found[0][0], found[0][1].message
    elif blocked:
        state, run, detail = "blocked", blocked[0], blocked[0].reasons[0]
    elif not is_whole:
        state, run, detail = "blocked", judged[0][0], ""
    else:
        run, detail = (found[0][0], found[0][1].message) if found else (tested[0] if tested else judged[0][0], "")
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


def _contracts_in(columns: Sequence[Column]) -> list[str]:
    """Return those that some run judged."""
    return [name for name in columns[0].cells if any(column.cells[name].runs for column in columns)]


def _word_of(standing: Standing) -> str:
    if standing.state == "broken":
        return "broken, against a promise" if standing.promised else "broken"
    return standing.state.replace("-", " ")


def _unplayed_in(columns: Sequence[Column]) -> list[str]:
    """Return a sentence for each agent on which something was not played."""
    return [f"Not played on {each.name}: {', '.join(each.not_played)}." for each in columns if each.not_played]


def _rows(columns: Sequence[Column]) -> Iterator[tuple[str, tuple[Standing, ...]]]:
    for row in zip(*(column.guarantees for column in columns), strict=True):
        yield GUARANTEES[row[0].id].title, row


def as_markdown(columns: Sequence[Column]) -> str:
    def standing(each: Standing) -> str:
        return f"[{_word_of(each)}](runs/{each.runs[0]}.html)" if each.runs else _word_of(each)

    def cell(each: Cell) -> str:
        word = markdown.escaped(each.word)
        return f"[{word}]({each.page}) ([schedule]({each.schedule}))" if each.run else word

    def table(corner: str, rows: Iterable[Sequence[str]]) -> str:
        head = markdown.table([corner, *(each.name for each in columns)], [])
        return "\n".join([head, *(f"| {' | '.join(row)} |" for row in rows)])

    findings = [
        f"- {markdown.escaped(f'{column.adapter}, {each.guarantee}: {each.detail} To repeat it: {each.reproduce}')}"
        for column in columns
        for each in column.cells.values()
        if each.detail
    ]
    parts = [
        "# Guarantee by agent",
        *map(markdown.escaped, _unplayed_in(columns)),
        table("Guarantee", ([title, *map(standing, row)] for title, row in _rows(columns))),
        markdown.escaped(_LEGEND),
        table("Contract", ([name, *(cell(each.cells[name]) for each in columns)] for name in _contracts_in(columns))),
        markdown.escaped(_CONTRACTS_LEGEND),
        "\n".join(findings),
    ]
    return "\n\n".join(parts) + "\n"


def as_html(columns: Sequence[Column]) -> str:
    def badge(state: str, word: str) -> str:
        return f'<span class="badge {_BADGES.get(state, "none")}">{word}</span>'

    def standing(each: Standing) -> str:
        shown, summary = badge(each.state, _word_of(each)), html.escaped(each.summary)
        return f'<a href="runs/{each.runs[0]}.html" title="{summary}">{shown}</a>' if each.runs else shown

    def cell(each: Cell) -> str:
        if not each.run:
            return badge(each.state, each.word)
        page = f'<a href="{each.page}" title="{html.escaped(each.detail)}">{badge(each.state, each.word)}</a>'
        return f'{page} <a href="{each.schedule}" title="{html.escaped(each.reproduce or "")}">schedule</a>'

    def section(rows: Iterable[tuple[str, Iterable[str]]], legend: str) -> str:
        head = "".join(f'<th scope="col">{html.escaped(each.name)}</th>' for each in columns)
        body = "".join(
            f'<tr><th scope="row">{name}</th>{"".join(f"<td>{each}</td>" for each in cells)}</tr>'
            for name, cells in rows
        )
        table = f'<table class="guarantees"><thead><tr><td></td>{head}</tr></thead>{body}</table>'
        return f"<section>{table}<p>{legend}</p></section>"

    title = "Guarantee by agent"
    unplayed = "".join(f"<p>{html.escaped(each)}</p>" for each in _unplayed_in(columns))
    twelve = section(((name, map(standing, row)) for name, row in _rows(columns)), _LEGEND)
    rows = [(name, [cell(each.cells[name]) for each in columns]) for name in _contracts_in(columns)]
    return html.document(
        title, f"<header><h1>{title}</h1>{unplayed}</header>{twelve}{section(rows, _CONTRACTS_LEGEND)}"
    )
