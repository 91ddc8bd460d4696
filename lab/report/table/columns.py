"""One agent's part of the table, as it is in the JSON."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lab.agents.optional.details import Project, details
from lab.agents.registry import adapter
from lab.history.store import RunFolder
from lab.report.page import write_page
from lab.report.table.words import Said, said_of
from lab.report.terminal import reproduce_command
from lab.report.text import counted
from lab.schedule.catalog import Scenario
from lab.verdicts.contracts import Contract, contracts, guarantee_of
from lab.verdicts.promises import promises_in
from lab.verdicts.results import RunResult, Standing
from lab.verdicts.standings import standings, tests_of

State = Literal["kept", "broken", "not promised", "not tested", "not applicable", "blocked"]

_OF_THE_SCHEDULE = "EXPECT-001"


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


class Column(Struct, frozen=True):
    adapter: str
    target: str
    guarantees: tuple[Standing, ...]
    cells: dict[str, Cell]  # by contract
    not_played: tuple[str, ...]  # the scenarios that were to be played, and have no run
    title: str
    said: dict[str, Said]  # by guarantee

    @property
    def name(self) -> str:
        return f"{self.adapter} {self.target}"


def column_of(runs: Sequence[RunResult], target: str, folder: Path, played: Sequence[Scenario]) -> Column:
    """Return the part of the adapter in force, and write each run's page and schedule. `played` were to be."""
    not_played = [each.name for each in played if all(run.scenario != each.name for run in runs)]
    cells = [_cell(each, runs, is_whole=not not_played) for each in contracts().values() if each.id != _OF_THE_SCHEDULE]
    found = standings(runs, [f"{counted(len(not_played), 'schedule')} had no run"] if not_played else [])
    for run in runs:
        page = folder / f"runs/{run.id}.html"
        write_page(run, page, back="../matrix.html")
        shutil.copyfile(RunFolder(Path(run.dir)).schedule, page.with_suffix(".yaml"))
    by_contract = {each.guarantee: each for each in cells}
    target = runs[0].target if runs else target
    said = {each.id: said_of(each, runs, {one.name: one.schedule for one in played}) for each in found}
    return Column(adapter().name, target, found, by_contract, tuple(not_played), _title(target), said)


def _title(target: str) -> str:
    project = details(adapter(), Project)
    release, plus, setting = target.partition("+")
    named = f"{project.title or adapter().name} {release}"
    return f"{named}, {words}" if (words := project.rows().get(target)) else named + plus + setting


def _cell(contract: Contract, runs: Sequence[RunResult], *, is_whole: bool) -> Cell:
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
