"""A campaign's summary for people: the same sections, in Markdown and in HTML."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lab.campaign.summary import Summary
from lab.campaign.triage import Triaged
from lab.report import html, markdown

NEXT_STEPS = {
    "repair": "Ready for repair",
    "decide": "Needs a decision on the contract",
    "harness": "A problem of the harness",
    "reproduce": "Not yet reproduced",
    "known": "Already known",
    "none": "Nothing to do",
}
_MOST_ROWS = 100
_BADGES = {
    "new": "fail",
    "regressed": "fail",
    "open": "fail",
    "flaky": "known",
    "fixed": "pass",
    "unchecked": "blocked",
}
_Section = tuple[str, Sequence[str], Sequence[Sequence[str]]]


def headline(summary: Summary) -> str:
    tally = summary.tally
    known = {each.exception for each in summary.findings if each.exception and each.shown and not each.advisory}
    return (
        f"{tally.name} on {', '.join(tally.targets)}: "
        f"{tally.new} new, {tally.regressed} regressed, {tally.fixed} fixed, {len(known)} known; "
        f"{tally.blocked} of {tally.runs} runs blocked (exit code {summary.exit_code})"
    )


def _finding(each: Triaged) -> tuple[str, ...]:
    seen = each.first_target if each.first_target == each.last_target else f"{each.first_target} to {each.last_target}"
    step = f"{NEXT_STEPS[each.next_step]}. {each.why}" + (f" Brief: {each.brief}" if each.brief else "")
    return (
        each.state,
        f"{each.message} ({each.signature})",
        f"{each.shown} of {each.attempts}",
        seen,
        step,
        "; ".join(each.similar),
    )


def _sections(summary: Summary) -> Iterator[_Section]:
    headings = ("State", "Finding", "Shown", "Seen on", "Next step", "Similar")
    required = [each for each in summary.findings if not each.advisory]
    changed = ("new", "regressed", "fixed")
    yield "Changes since last time", headings, [_finding(each) for each in required if each.state in changed]
    yield from [("Known defects that are fixed", ("Defect",), [(e,) for e in summary.fixed])] if summary.fixed else ()
    yield "What was not checked", ("Cause",), [(each,) for each in summary.blocked]
    blocked = [(each.name, each.target, each.cause) for each in summary.roster if each.verdict == "blocked"]
    yield from [("Blocked work", ("Run", "Target", "Cause"), blocked)] if blocked else ()
    yield "Other findings", headings, [_finding(each) for each in required if each.state not in changed]
    advisories = [(each.state, each.signature, each.message) for each in summary.findings if each.advisory]
    yield "Advisories", ("State", "Signature", "What"), advisories
    reasons = Counter(each.reason for each in summary.unjudged)
    yield "Unjudged", ("Runs", "What"), [(str(count), reason) for reason, count in reasons.most_common()]
    targets = list(dict.fromkeys(target for row in summary.coverage.values() for target in row))
    yield (
        "Coverage",
        ("Contract", *targets),
        [
            (
                contract,
                *(
                    ", ".join(f"{n} {word}" for word, n in row.get(each, {}).items()) or "not exercised"
                    for each in targets
                ),
            )
            for contract, row in summary.coverage.items()
        ],
    )
    caught = sum(each.verdict == "pass" for each in summary.controls)
    controls = [(each.verdict, each.name, each.contract, each.bad_target, each.detail) for each in summary.controls]
    yield (
        f"Controls: {caught} of {len(controls)} detected",
        ("Result", "Control", "Contract", "Target", "Observation"),
        controls,
    )
    reached = summary.reached
    states = (
        [(each, str(len(ops)), ", ".join(reached.unreached[each]) or "none") for each, ops in reached.pairs.items()]
        if reached
        else []
    )
    yield "States reached", ("State", "Operations that met it", "Those that did not"), states
    exceptions = [
        *(("added", each) for each in summary.added_exceptions),
        *(("stale", e) for e in summary.stale_exceptions),
    ]
    yield "Exceptions added and stale", ("Change", "Known defect"), exceptions
    yield (
        "Trend",
        ("Campaign", "Name", "Targets", "Runs", "Blocked", "New", "Regressed", "Fixed", "Not fixed"),
        [
            (
                e.campaign,
                e.name,
                ", ".join(e.targets),
                *map(str, (e.runs, e.blocked, e.new, e.regressed, e.fixed, e.unfixed)),
            )
            for e in reversed(summary.trend)
        ],
    )


def _rest(rows: Sequence[object]) -> str:
    return (
        f"And {len(rows) - _MOST_ROWS:,} more, in report.json." if len(rows) > _MOST_ROWS else "" if rows else "None."
    )


def as_markdown(summary: Summary) -> str:
    parts = [f"# Campaign {markdown.escaped(headline(summary))}"]
    for title, headings, rows in _sections(summary):
        shown = [[cell[:500] for cell in row] for row in rows[:_MOST_ROWS]]
        parts += filter(None, (f"## {title}", markdown.table(headings, shown) if rows else "", _rest(rows)))
    return "\n\n".join(parts) + "\n"


def as_html(summary: Summary) -> str:
    def cell(text: str) -> str:
        kind = _BADGES.get(text, text if text in ("pass", "fail", "blocked", "known") else "")
        return f'<td><span class="badge {kind}">{text}</span></td>' if kind else f"<td>{html.escaped(text)}</td>"

    body = f"<header><h1>Campaign {html.escaped(headline(summary))}</h1></header>"
    for title, headings, rows in _sections(summary):
        head = "".join(f'<th scope="col">{html.escaped(each)}</th>' for each in headings)
        cells = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows[:_MOST_ROWS])
        table = f"<table><thead><tr>{head}</tr></thead>{cells}</table>" if rows else ""
        body += f"<section><h2>{title}</h2>{table}<p>{_rest(rows)}</p></section>"
    return html.document(f"Campaign {summary.tally.name}", body)
