"""One run as one page: its violations, and a timeline with a lane for each party."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from lab.history.history import History
from lab.history.records import Entry
from lab.history.store import RunFolder
from lab.history.text import encode_json
from lab.report.html import badge, document, escaped
from lab.report.lanes import layout
from lab.report.story import prompts, story, views
from lab.report.terminal import label, reproduce_command, unjudged_reasons
from lab.report.text import inert
from lab.runner.judging import load
from lab.verdicts.results import RunResult, ViolationResult

_RAW_CHARS = 24 * 2**20  # for all records together
_LEAST_RAW_CHARS, _MOST_RAW_CHARS = 200, 60_000
_MOST_LINKS = 24
_CONTROLS = """
<nav aria-label="Timeline controls">
  <input id="filter" type="search" placeholder="Search (/)" autocomplete="off" aria-label="Filter the records">
  <select id="detail" autocomplete="off" aria-label="Which records to show">
    <option value="main">Main records</option><option value="evidence">Evidence only</option>
    <option value="all">All records</option>
  </select>
  <button id="out" aria-label="Zoom out">&minus;</button><button id="in" aria-label="Zoom in">+</button>
  <button id="theme">Light or dark</button>
  <span id="count" role="status"></span>
  <span class="legend"><i class="key evidence"></i>evidence <i class="key fault"></i>fault
    <i class="key barrier"></i>parked <i class="key unknown"></i>outcome unknown</span>
  <span class="hint">&uarr;&darr; move, n p evidence, Enter raw record, + &minus; zoom</span>
</nav>
<p id="selected" role="status"></p>
<main>
  <div id="scroller" tabindex="0" aria-label="Timeline">
    <div id="heads"></div><div id="sheet"></div>
  </div>
  <aside id="raw" hidden><button id="close">Close (Esc)</button><ol id="prompt"></ol><pre></pre></aside>
</main>
<noscript>The timeline needs JavaScript. <code>faultlab show</code> prints it in a terminal.</noscript>
"""


def write_pages(results: Iterable[RunResult], *, strict: bool = False) -> None:
    """Write a page for the first of each kind of failing run, and anew for a blocked one: its journal may be damaged.

    A store that cannot be written to goes without.
    """
    done = set()
    for run in sorted(results, key=lambda each: each.scenario):
        signatures = frozenset(each.signature for each in run.violations)
        kind, folder = (run.scenario, run.target, run.control, signatures), RunFolder(Path(run.dir))
        fails = run.verdict == "fail" or run.fails(strict=strict)
        if (fails and kind not in done) or (run.blocked and folder.page.exists()):
            done.add(kind)
            with contextlib.suppress(OSError):
                write_page(run, folder.page)


def write_page(run: RunResult, file: Path, *, back: str = "") -> None:
    """Write a run's page. `back` is the address of the page that leads to it."""
    recording, history = load(RunFolder(Path(run.dir)))
    file.write_text(run_page(run, history, recording.entries, back), encoding="utf-8")


def run_page(run: RunResult, history: History, entries: Sequence[Entry], back: str) -> str:
    violations = [(each.id, violation) for each in run.contracts for violation in each.violations]
    violations.sort(key=lambda pair: (pair[1].advisory, pair[1].known, pair[1].evidence[-1:]))
    laid_out = layout(history)
    lacking = {seq for _, each in violations for seq in each.evidence} - {row.seq for row in laid_out.rows}
    laid_out.add_plain_rows(entry for entry in entries if entry.seq in lacking)
    for row in laid_out.rows:
        row.text = inert(row.text)
    for interval in laid_out.intervals:
        interval.text = inert(interval.text)
    most = max(_LEAST_RAW_CHARS, min(_MOST_RAW_CHARS, _RAW_CHARS // max(1, len(entries))))
    raw = [encode_json(entry).decode() for entry in entries]
    data = {
        "layout": laid_out,
        "evidence": [each.evidence for _, each in violations],
        "required": [not each.advisory for _, each in violations],
        "prompts": prompts(history),
        "raw": [
            text if len(text) <= most else f"{text[:most]}... (the journal has all {len(text):,} characters)"
            for text in raw
        ],
    }
    inside_a_script = encode_json(data).decode().replace("<", "\\u003c")
    body = f'<body class="run">{_header(run, history, violations, back)}{_CONTROLS}'
    body += f'<script id="data" type="application/json">{inside_a_script}</script>'
    return document(f"{run.scenario}: {label(run)[0]}", body, "timeline.js")


def back_link(back: str) -> str:
    return f'<a href="{back}" id="back">Back to all runs</a>' if back else ""


def _header(run: RunResult, history: History, violations: Sequence[tuple[str, ViolationResult]], back: str) -> str:
    facts = f"{run.adapter} {run.target}, {run.seconds:.1f} s, run {run.id}" + (
        f", control {run.control}" if run.control else ""
    )
    notes = [f"{badge('blocked')} {escaped(reason)}" for reason in run.reasons]
    notes += [f"<b>Fixed:</b> {escaped(each)} no longer shows." for each in run.fixed]
    reasons = {each.exception: each.reason or "" for _, each in violations if each.exception and not each.advisory}
    notes += [f"<b>Known as {escaped(defect)}.</b> {escaped(reason)}" for defect, reason in reasons.items()]
    notes += [f"<b>Unjudged:</b> {escaped(each)}" for each in unjudged_reasons(run)]
    passed = ", ".join(each.id for each in run.contracts if each.verdict == "pass")
    more = [f"Passed: {passed or 'none'}"]
    if unwitnessed := [each for each in run.unjudged if each not in unjudged_reasons(run)]:
        more.append(f"Not judged: {', '.join(unwitnessed)}")
    told = "".join(f"<dt>{heading}</dt><dd>{escaped(words)}</dd>" for heading, words in story(history).items())
    seen_in = views(history)
    items = (_violation(number, *pair, seen_in) for number, pair in enumerate(violations))
    return (
        f"<header><h1>{escaped(run.scenario)} {badge(label(run)[0])} <small>{escaped(facts)} {back_link(back)}</small>"
        f'</h1><dl id="story">{told}</dl><ul id="violations">{"".join(items)}</ul>'
        + "".join(f"<p>{note}</p>" for note in notes)
        + f"<details><summary>Reproduce: <code>{escaped(reproduce_command(run))}</code></summary>"
        + "".join(f"<p>{escaped(each)}</p>" for each in more)
        + "</details></header>"
    )


def _violation(number: int, contract: str, violation: ViolationResult, seen_in: Mapping[int | None, str]) -> str:
    view = next((f"In {seen_in[seq]}: " for seq in sorted(violation.evidence, reverse=True) if seq in seen_in), "")
    word = "advisory" if violation.advisory else "known" if violation.known else "fail"
    defect = f", known as {violation.exception}" if violation.exception else ""
    links = " ".join(f'<a href="#v{number}r{seq}">{seq}</a>' for seq in violation.evidence[:_MOST_LINKS])
    return (
        f'<li data-violation="{number}">{badge(word)} {view}'
        f'<a href="#v{number}"><b>{escaped(violation.message)}</b></a> '
        f"<small>{escaped(f'{contract} {violation.code}{defect}')}; records {links}</small></li>"
    )
