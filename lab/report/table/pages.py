"""The table as Markdown and as a page, and a page for each guarantee that sets the agents side by side."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from lab.report import html, markdown
from lab.report.table.columns import Column
from lab.report.table.words import FAULTS, NO_FAULT, Seen
from lab.verdicts.guarantees import GUARANTEES
from lab.verdicts.results import Standing

_TITLE = "Guarantee by agent"
_LEGEND = (
    "A cell says what happened, whether the agent or its protocol is known to promise it in writing, and how many "
    "schedules stand behind it. What held was put to the test by these schedules, and by no others."
)
_BADGES = {"held": "pass", "broken": "fail", "not-tested": "none"}
_SIDE_BY_SIDE = 4  # guarantees in one table of Markdown, which cannot fold its columns


def write_table(columns: Sequence[Column], folder: Path) -> None:
    (folder / "matrix.md").write_text(_as_markdown(columns), encoding="utf-8")
    (folder / "matrix.html").write_text(_as_html(columns), encoding="utf-8")
    for name in GUARANTEES:
        (folder / f"runs/{name}.html").write_text(_guarantee_page(name, columns), encoding="utf-8")


def _notes(columns: Sequence[Column]) -> list[str]:
    return [_LEGEND, *(f"Not played on {e.name}: {', '.join(e.not_played)}." for e in columns if e.not_played)]


def _as_markdown(columns: Sequence[Column]) -> str:
    def cell(column: Column, standing: Standing) -> str:
        said = column.said[standing.id]
        if standing.state == "not-tested":
            return "Not tested."
        words = "Held." if said.words == f"{GUARANTEES[standing.id].kept}." else markdown.escaped(said.words)
        words = f"**{words}**" if standing.state == "broken" else words
        return f"{words} {said.promise} {said.count}"

    parts = [f"# {_TITLE}", *map(markdown.escaped, _notes(columns))]
    for start in range(0, len(GUARANTEES), _SIDE_BY_SIDE):
        shown = slice(start, start + _SIDE_BY_SIDE)
        lines = [markdown.table(["Agent", *(each.title for each in list(GUARANTEES.values())[shown])], [])]
        for column in columns:
            cells = [markdown.escaped(column.title), *(cell(column, each) for each in column.guarantees[shown])]
            lines.append(f"| {' | '.join(cells)} |")
        parts.append("\n".join(lines))
    links = ", ".join(f"[{each.title}](runs/{name}.html)" for name, each in GUARANTEES.items())
    return "\n\n".join([*parts, f"Every run, by fault: {links}."]) + "\n"


def _badge(state: str) -> str:
    return f'<span class="badge {_BADGES[state]}">{state.replace("-", " ")}</span>'


def _as_html(columns: Sequence[Column]) -> str:
    def cell(number: int, standing: Standing) -> str:
        said = columns[number].said[standing.id]
        inside = f"{_badge(standing.state)} {html.escaped(said.words)} <small>{said.promise} {said.count}</small>"
        inside = f'<a href="runs/{standing.id}.html#a{number}">{inside}</a>' if said.runs else inside
        return f'<td data-guarantee="{standing.id}" data-title="{GUARANTEES[standing.id].title}">{inside}</td>'

    head = "".join(f'<th scope="col">{each.title}</th>' for each in GUARANTEES.values())
    rows = "".join(
        f'<tr><th scope="row">{html.escaped(column.title)}</th>'
        f"{''.join(cell(number, each) for each in column.guarantees)}</tr>"
        for number, column in enumerate(columns)
    )
    notes = "".join(f"<p>{html.escaped(each)}</p>" for each in _notes(columns))
    table = f'<table class="guarantees"><thead><tr><td></td>{head}</tr></thead>{rows}</table>'
    wide = f'<div class="wide" tabindex="0" role="region" aria-label="{_TITLE}">{table}</div>'
    return html.document(_TITLE, f"<header><h1>{_TITLE}</h1>{notes}</header><section>{wide}</section>")


def _guarantee_page(name: str, columns: Sequence[Column]) -> str:
    """Return every run that bears on a guarantee. An address that ends in an agent's anchor puts that agent first."""
    by_fault: dict[str, dict[str, list[tuple[int, Seen]]]] = {each: defaultdict(list) for each in (*FAULTS, NO_FAULT)}
    for number, column in enumerate(columns):
        for seen in column.said[name].runs:
            by_fault[seen.fault][seen.scenario].append((number, seen))
    sections = "".join(
        f'<section class="fault"><h2>After {fault}</h2>'
        f"{''.join(_schedule(runs, columns) for _, runs in sorted(scenarios.items()))}</section>"
        for fault, scenarios in by_fault.items()
        if scenarios
    )
    chosen = "".join(
        f'<p class="agent" id="a{number}"><b>{html.escaped(each.title)}:</b> {html.escaped(each.said[name].words)} '
        '<a href="#">Show every schedule</a></p>'
        for number, each in enumerate(columns)
    )
    style = "".join(
        f"body:has(#a{n}:target) li.a{n} {{ order: -1; background: var(--panel); font-weight: 600; }}"
        f"body:has(#a{n}:target) :is(.schedule, .fault):not(:has(.a{n})) {{ display: none; }}"
        for n in range(len(columns))
    )
    title = GUARANTEES[name].title
    header = f'<header><a href="../matrix.html">Back to the table</a><h1>{title}</h1>{chosen}</header>'
    return html.document(title, f"<style>{style}</style>{header}{sections}")


def _schedule(runs: Sequence[tuple[int, Seen]], columns: Sequence[Column]) -> str:
    items = "".join(
        f'<li class="a{number}">{_badge("broken" if seen.broke else "held")} '
        f'<a href="{seen.run}.html">{html.escaped(columns[number].title)}</a>: {html.escaped(seen.words)}</li>'
        for number, seen in runs
    )
    first = runs[0][1]
    name = f'<small><a href="{first.run}.yaml">{html.escaped(first.scenario)}</a></small>'
    return f'<div class="schedule"><h3>{html.escaped(first.about)} {name}</h3><ul>{items}</ul></div>'
