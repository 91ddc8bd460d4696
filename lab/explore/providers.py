"""The compatibility matrix: one short conversation for each dialect and each quirk."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from msgspec import Struct

from lab.agents.registry import adapter
from lab.explore.scenarios import scenario_of
from lab.oracles.runs.quirks import told_failures
from lab.runner.judging import history_of
from lab.schedule.catalog import Scenario
from lab.verdicts.results import RunResult
from peers.provider.quirks import QUIRKS

BASELINES = ("plain", "unstreamed", "reasoning")
ROWS = (*BASELINES, *QUIRKS)
_TEXT = ["Voilà: ", "the build is green ✓ ", "and it has shipped."]


class Cell(Struct, frozen=True):
    target: str
    dialect: str
    quirk: str
    expected: str
    outcome: str  # same, retry, error, silent or unknown
    verdict: str  # pass, advisory, known, fail or blocked
    detail: str
    run: str


def scenarios(dialects: Collection[str], rows: Collection[str]) -> Iterator[Scenario]:
    for row in rows:
        for dialect in dialects if row != "unstreamed" or _sets_the_model() else ():
            if row in BASELINES or dialect in QUIRKS[row].dialects:
                yield scenario_of(f"providers/{dialect}/{row}", _draft(dialect, row))


def _sets_the_model() -> bool:
    """Return whether a schedule can set `llm`. If not, the agent retries and streams as it does by itself."""
    return "llm" in adapter().capabilities.keys


def _draft(dialect: str, row: str) -> dict[str, Any]:
    quirk = QUIRKS.get(row)
    calls: dict[str, Any] = {"calls": [{"effect": "build"}, {"effect": "deploy"}]}
    text: dict[str, Any] = {"text": _TEXT}
    same = not quirk or quirk.expects == "same"
    if not quirk:
        replies = [each | ({"reasoning": "Let me think."} if row == "reasoning" else {}) for each in (calls, text)]
    elif row == "reused-call-id":
        replies = [{"calls": calls["calls"][:1]}, {"calls": calls["calls"][1:], "quirk": row}, text]
    elif same:
        replies = [calls | {"quirk": row}, text | ({} if quirk.needs else {"quirk": row})]
    else:
        replies = [({"calls": calls["calls"][:1]} if quirk.needs == "call" else text) | {"quirk": row}, text]
    llm = {"num_retries": 2, **({"stream": False} if row == "unstreamed" else {})} if _sets_the_model() else {}
    whole = "FROM events WHERE kind = 'agent_message' AND text = '" + "".join(_TEXT) + "'"
    claims = [
        {"expect": {"effects": {"build": 1, "deploy": 1}, "status": "finished"}},
        {"expect": {"sql": whole, "rows": 1}},
    ]
    return {
        "about": quirk.about if quirk else f"Parallel calls and a text: {row}.",
        "exercises": ["PROVIDER-QUIRK-001" if quirk else "EXPECT-001"],
        "conversations": {"main": {"dialect": dialect, "strict": True, "llm": llm, "replies": replies}},
        "steps": [{"send": "Ship it"}, {"settle": None}, *(() if quirk else claims)],
    }


def cells(results: Sequence[RunResult]) -> list[Cell]:
    return list(map(_cell, results))


def _cell(run: RunResult) -> Cell:
    _, dialect, row = run.scenario.split("/")
    own = [each for each in run.violations if each.signature.startswith("PROVIDER-QUIRK-001")]
    required = [each for each in run.violations if not each.advisory]
    worst = min(own + required, key=lambda each: (each.advisory, each.known), default=None)
    if worst and not worst.advisory:
        verdict = "known" if worst.known else "fail"
    else:
        verdict = "blocked" if run.is_blocked else "advisory" if worst else "pass"
    history = history_of(run)
    expected = QUIRKS[row].expects if row in QUIRKS else "same"
    if any(each.code == "silently-wrong" for each in own):
        outcome = "silent"
    elif any(each.kind in ("error", "tool_error") for each in history.events) or told_failures(history):
        outcome = "error"
    else:
        outcome = "unknown" if verdict == "blocked" else "same" if expected == "same" else "retry"
    detail = worst.message if worst else next(iter(run.reasons), "")
    return Cell(run.target, dialect, row, expected, outcome, verdict, detail, run.id)


def changes(before: Sequence[Cell], after: Sequence[Cell]) -> list[tuple[Cell, Cell]]:
    """Return the cells that differ. Whether a failure is known is the lab's matter, and no change in the target."""

    def gist(cell: Cell) -> tuple[str, str]:
        return cell.outcome, "fail" if cell.verdict == "known" else cell.verdict

    old = {(each.dialect, each.quirk): each for each in before}
    return [(was, now) for now in after if (was := old.get((now.dialect, now.quirk))) and gist(was) != gist(now)]
