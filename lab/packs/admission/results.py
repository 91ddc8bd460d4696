"""What an admission comes to. These are printed and signed: add fields, and never take one away."""

import dataclasses
from collections.abc import Sequence

from msgspec import Struct, structs

from lab.history.store import RunFolder
from lab.packs.admission.candidate import Candidate
from lab.packs.admission.definition import Definition, Required
from lab.runner.judging import judge, load
from lab.verdicts.results import RunResult, Verdict, verdict_of


class Entry(Struct, frozen=True, kw_only=True):
    """One entry of the roster. It passes if all that it shows is excepted by the bundle."""

    name: str
    verdict: Verdict
    reasons: tuple[str, ...] = ()
    exceptions: tuple[str, ...] = ()
    run: str | None = None


class Judged(Struct, frozen=True, kw_only=True):
    """The verifier's answer."""

    blocked: tuple[str, ...] = ()
    candidate: Candidate | None = None
    entries: tuple[Entry, ...]
    runs: tuple[RunResult, ...] = ()

    @property
    def verdict(self) -> Verdict:
        verdicts = {each.verdict for each in self.entries}
        return verdict_of(failed="fail" in verdicts, blocked=bool(self.blocked) or verdicts != {"pass"})


def judge_roster(definition: Definition, folders: Sequence[RunFolder | str], blocked: Sequence[str] = ()) -> Judged:
    """Judge the roster from the journals alone. An entry that was not run has the reason in place of a folder."""
    entries, runs = [], []
    for required, folder in zip(definition.roster, folders, strict=True):
        if isinstance(folder, str):
            entries.append(Entry(name=required.name, verdict="blocked", reasons=(folder,)))
        else:
            entry, run = _judge_entry(definition, required, folder)
            entries.append(entry)
            runs.append(run)
    reasons = tuple(blocked) if entries else (*blocked, "the bundle's roster is empty")
    return Judged(blocked=reasons, entries=tuple(entries), runs=tuple(runs))


def _judge_entry(definition: Definition, required: Required, folder: RunFolder) -> tuple[Entry, RunResult]:
    recording, history = load(folder)
    began = recording.began
    bundles_own = dataclasses.replace(recording, began=structs.replace(began, known=None, known_file=None))
    run = judge(folder, bundles_own, history)  # only the bundle excuses, whatever list a journal brings
    shown = [(each.id, one) for each in run.contracts for one in each.violations if not one.advisory]
    new = [f"{contract} {each.code}: {each.message}" for contract, each in shown if not each.known]
    reasons = run.reasons
    played_as = began.scenario, began.exercises, began.baseline, began.stock, began.control
    if played_as != (required.name, required.scenario().schedule.exercises, definition.baseline, True, None):
        reasons.append("its journal is not that of this entry, on a stock start")
    entry = Entry(
        name=required.name,
        verdict=verdict_of(failed=bool(new), blocked=bool(reasons)),
        reasons=(*dict.fromkeys(new), *reasons),
        exceptions=tuple(sorted({each.exception for _, each in shown if each.exception})),
        run=run.id,
    )
    return entry, run
