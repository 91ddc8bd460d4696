"""The draft of a postmortem, in Markdown."""

from collections.abc import Sequence

from lab.agents.registry import adapter
from lab.history.facts import Event
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS
from lab.postmortem.replay import Inference
from lab.report.markdown import block, escaped, table
from lab.report.text import one_line
from lab.verdicts.contracts import contracts
from lab.verdicts.exceptions import known_defects
from lab.verdicts.proofs import past_bugs
from lab.verdicts.results import RunResult, ViolationResult
from lab.verdicts.signatures import kind_of

_MOST_ROWS = 200
_WITH_TEXT = "Text is kept, less the secrets that patterns could find. Read it before you share it."
_WITHOUT_TEXT = "Each free text is a label here, since it may hold a secret. `faultlab import --keep-text` keeps it."


def postmortem(
    result: RunResult, history: History, inferred: Sequence[Inference], traceback: str | None, *, has_text: bool
) -> str:
    log = history.log(history.conversations[0].name)
    violations = [(contract.id, each) for contract in result.contracts for each in contract.violations]
    evidence = {seq for _, each in violations for seq in each.evidence} | {each.sign.seq for each in inferred}
    told = [each for each in log if each.kind not in ("state", "system")]
    shown = [each for n, each in enumerate(told) if each.seq in evidence or n >= len(told) - _MOST_ROWS][
        -2 * _MOST_ROWS :
    ]
    sections = [
        f"# Postmortem draft: {escaped(result.scenario)}",
        f"The verdict is **{result.verdict}**, from the log alone: {len(log):,} events over {result.seconds:,.1f} s.",
        _WITH_TEXT if has_text else _WITHOUT_TEXT,
        *(f"- {escaped(reason)}" for reason in result.blocked[:_MOST_ROWS]),
        "## Violations",
        _table(
            ("Contract", "Code", "What", "Records"),
            [
                (
                    contract,
                    each.code + (" (advisory)" if each.advisory else ""),
                    each.message,
                    ", ".join(map(str, each.evidence)),
                )
                for contract, each in violations
            ],
        ),
        "## Known defects and past bugs that show in the same way",
        _table(
            ("Id", "Match", "Releases", "What"),
            list(dict.fromkeys(row for pair in violations for row in _alike(*pair))),
        ),
        "## Actions whose outcome is unknown",
        _table(("Position", "Tool", "Action", "Why"), _unknown(log)),
        "## Likely crashes and interrupts",
        _table(
            ("Position", "Seconds", "What", "When"),
            [(str(e.sign.position), f"{e.sign.t:.3f}", e.what, e.where) for e in inferred],
        ),
        "## Timeline",
        *(
            [f"These are {len(shown)} of {len(told):,} events; `faultlab show` has all."]
            if len(shown) < len(told)
            else []
        ),
        _table(
            ("Record", "Position", "Seconds", "Event", "Text"),
            [
                (
                    f"{e.seq}{' (evidence)' * (e.seq in evidence)}",
                    str(e.position),
                    f"{e.t:.3f}",
                    e.kind if e.kind != "other" else e.native_kind,
                    one_line(e.text),
                )
                for e in shown
            ],
            2 * _MOST_ROWS,
        ),
        *(("## The last traceback in the server's log", block(traceback)) if traceback else ()),
        "## Not judged, for lack of a witness",
        escaped(", ".join(result.unjudged)),
        "## Making it happen again",
        "In this folder, `schedule.yaml` has the model's turns, the user's actions and the faults above. Every "
        "command in it is a harmless effect. If it does not show the violation, a sweep looks for the missing timing.",
        block("faultlab run schedule.yaml --target RELEASE\nfaultlab sweep schedule.yaml --target RELEASE", "sh"),
    ]
    return "\n\n".join(sections) + "\n"


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]], most: int = _MOST_ROWS) -> str:
    more = f"\n\nAnd {len(rows) - most:,} more." if len(rows) > most else ""
    return table(headings, rows[:most]) + more if rows else "None."


def _alike(contract: str, violation: ViolationResult) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = []
    for defect in known_defects(adapter().data):
        signatures = (*defect.signatures, *defect.also)
        if any(kind_of(each) == (contract, violation.code) for each in signatures):
            match = "the same signature" if defect.excuses(violation.signature) else "the same code"
            rows.append((defect.id, match, defect.releases.removeprefix("=="), defect.reason))
    planted = {each.scenario for each in contracts()[contract].controls if each.code == violation.code}
    for bug in past_bugs(adapter().data).values():
        if bug.contract == contract and (bug.code == violation.code or bug.scenario in planted):
            rows.append((bug.id, "the same contract", f"fixed in {bug.good}", bug.what))
    return rows


def _unknown(log: Sequence[Event]) -> list[tuple[str, ...]]:
    results = {each.call_id: each for each in reversed(log) if each.kind in RESULT_KINDS}
    rows: list[tuple[str, ...]] = []
    for action in (each for each in log if each.kind == "action"):
        if (result := results.get(action.call_id)) is None or result.cause:
            why = f"its only result tells of the {result.cause}, and it may have run" if result else "it has no result"
            rows.append((str(action.position), action.tool or "", one_line(action.text), why))
    return rows
