"""A stored run, judged. Needs only its journal: no server, and no schedule."""

import dataclasses
import hashlib
import inspect
from collections.abc import Sequence
from pathlib import Path

import msgspec

from lab.agents.protocol import Agent
from lab.agents.registry import adapter, adapter_named
from lab.errors import InputError
from lab.history.fingerprint import fingerprint
from lab.history.history import TABLES, History
from lab.history.journal import Recording, read_journal
from lab.history.records import RunBegan
from lab.history.store import RunFolder
from lab.history.summary import RunRow, VerdictRow, ViolationRow
from lab.hosts.confining.containment import refusals
from lab.hosts.layout import ROOT, as_in_the_checkout
from lab.oracles.runs import progress
from lab.plugins import DEFAULT_ADAPTER, NO_ADAPTER, Plugins, blame, cached_until_edit, in_force
from lab.schedule.catalog import SHIPPED
from lab.translate import translate
from lab.verdicts import contracts as manifests
from lab.verdicts.contracts import yaml_file
from lab.verdicts.exceptions import KnownDefect, KnownList, known_defects
from lab.verdicts.judge import hindrances, judge_contracts, unproven
from lab.verdicts.promises import promises_in
from lab.verdicts.results import ContractResult, RunResult, verdict_of
from lab.verdicts.signatures import kind_of


def _adapter_of(began: RunBegan) -> Agent:
    """Return the adapter that reads a run. No adapter saw the agent in a run of `serve`, so any can read it."""
    return adapter_named(DEFAULT_ADAPTER if began.adapter == NO_ADAPTER else began.adapter)


def load(folder: RunFolder) -> tuple[Recording, History]:
    recording = read_journal(folder.journal)
    try:
        return recording, translate(recording.entries, _adapter_of(recording.began))
    except InputError as error:
        flaw = str(error)
    except Exception as error:
        if not (blame(error) or isinstance(error, LookupError | AttributeError | TypeError)):
            raise
        flaw = blame(error) or f"the journal's records contradict each other ({error!r})"
    return Recording(recording.began, [], flaw), History()


def history_of(run: RunResult) -> History:
    return load(RunFolder(Path(run.dir)))[1]


def judge_run(folder: RunFolder, known: KnownList | None = None) -> RunResult:
    """Judge a stored run. `known` takes the place of the list that the run was made with."""
    recording, history = load(folder)
    if known:
        began = msgspec.structs.replace(recording.began, known_file=known.file, known=known.text)
        recording = dataclasses.replace(recording, began=began)
    return judge(folder, recording, history)


def judge(folder: RunFolder, recording: Recording, history: History) -> RunResult:
    began = recording.began
    known: list[KnownDefect] = []
    contracts: list[ContractResult] = []
    unjudged: list[str] = []
    if recording.entries:
        data = _adapter_of(began).data
        if not began.control and (began.adapter != NO_ADAPTER or began.known):
            known = known_defects(data, began.baseline, began.known, target=began.target)
        looked_last = not history.servers or any(census.occasion == "end" for census in history.censuses)
        contracts, unjudged = judge_contracts(
            history,
            exercises=began.exercises,
            known=known,
            promises=promises_in(data),
            cut_short=bool(recording.flaw) or not looked_last,
        )
    failed = any(each.verdict == "fail" for each in contracts)
    blocked = [*filter(None, [recording.flaw]), *hindrances(history, began.control, began.exercises)]
    if absent := [name for name in began.own_contracts if name not in manifests.contracts()]:
        blocked.append(f"it was played under {', '.join(absent)} too; give their folder to --contracts")
    if not failed and not blocked:
        blocked = unproven(history, contracts)
    hindered = bool(blocked) or any(each.blocked for each in contracts)
    reproduced = [each for each in known if each.scenario == began.scenario and not hindered]
    return RunResult(
        id=folder.id,
        dir=str(folder.path),
        scenario=began.scenario,
        target=began.target,
        baseline=began.baseline,
        compared_with=began.compared_with,
        control=began.control,
        stock=began.stock,
        proxy=began.proxy,
        verdict=verdict_of(failed=failed, blocked=hindered),
        blocked=tuple(dict.fromkeys(blocked)),
        fingerprint=fingerprint(history, _broken(contracts) if began.format > 1 else ()),
        seconds=round(recording.entries[-1].t, 3) if recording.entries else 0.0,
        contracts=tuple(contracts),
        unjudged=tuple(unjudged),
        fixed=tuple(each.id for each in reproduced if each.is_fixed_in(contracts)),
        known_file=began.known_file,
        adapter=began.adapter,
        python=began.python,
        refused=tuple(refusals(folder.path)),
    )


def _broken(contracts: Sequence[ContractResult]) -> set[str]:
    """Return the kinds of required violation, less health stalls, which depend on the machine's speed."""
    required = (one.signature for each in contracts for one in each.violations if not one.advisory)
    return {"/".join(kind_of(each)) for each in required if "/health-stalled" not in each and "op=health" not in each}


def recheck(folder: RunFolder, known: KnownList | None = None) -> RunResult:
    """Judge a run again. Block it if a stored certificate is not what its own rule gives from the journal."""
    result = judge_run(folder, known)
    fresh = [each.certificate for each in result.violations if each.certificate]
    stored = stored_result(folder)
    claimed = [each.certificate for each in stored.violations] if stored else []
    if all(each in fresh for each in claimed if each and each.get("rule") in progress.RULES):
        return result
    blocked = (*result.blocked, "a certificate in result.json is not what its rule gives from the journal")
    return msgspec.structs.replace(result, blocked=blocked, verdict="fail" if result.verdict == "fail" else "blocked")


def stored_result(folder: RunFolder) -> RunResult | None:
    try:
        return msgspec.json.decode(folder.result.read_bytes(), type=RunResult)
    except (OSError, ValueError):
        return None


def kept_result(folder: RunFolder) -> RunResult | None:
    """Return the stored result. If the journal has been damaged since, judge what is left of it again."""
    stored = stored_result(folder)
    if stored and (flaw := read_journal(folder.journal).flaw) and flaw not in stored.blocked:
        stored = judge_run(folder)
    return stored and msgspec.structs.replace(stored, dir=str(folder.path))


def table_rows(folder: RunFolder) -> dict[str, list[msgspec.Struct]]:
    recording, history = load(folder)
    result = judge(folder, recording, history)
    run = msgspec.to_builtins(result) | {"started_at": recording.began.started_at}
    verdicts = [each | {"contract": each["id"]} for each in run["contracts"]]
    violations = [each | {"contract": verdict["id"]} for verdict in verdicts for each in verdict["violations"]]
    return {table: getattr(history, table) for table in TABLES} | {
        "runs": [msgspec.convert(run, RunRow)],
        "verdicts": [msgspec.convert(each, VerdictRow) for each in verdicts],
        "violations": [msgspec.convert(each, ViolationRow) for each in violations],
    }


def rules_digest() -> str:
    """Return a digest that changes whenever the same journal might give other rows."""
    return _digest_under(in_force())


@cached_until_edit
def _digest_under(plugins: Plugins) -> str:
    files = [*sorted(ROOT.glob("lab/**/*.py")), *sorted(ROOT.glob("peers/**/*.py"))]
    for folder in (SHIPPED / "contracts", *map(Path, plugins.contracts)):
        files += sorted(path for path in folder.rglob("*") if path.suffix in (".py", ".yaml", ".yml"))
    files += [SHIPPED / "exceptions.yaml", *(yaml_file(adapter().data, name) for name in ("promises", "exceptions"))]
    files.append(plugins.adapter_file or Path(inspect.getfile(adapter().launch)))
    content = b"".join(as_in_the_checkout(path) for path in files if path.is_file())
    return hashlib.sha256(content).hexdigest()
