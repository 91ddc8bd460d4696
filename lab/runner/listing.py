"""Brings a project's list of known defects up to date with its runs."""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import msgspec
import yaml

from lab.agents.registry import adapter
from lab.errors import InputError
from lab.history.store import RunFolder, Store
from lab.runner.judging import judge_run
from lab.verdicts.differences import Compared
from lab.verdicts.exceptions import KnownDefect, KnownList, parse_list
from lab.verdicts.results import RunResult, fixed_in
from lab.verdicts.signatures import covers


class Update(msgspec.Struct, frozen=True):
    text: str
    added: list[KnownDefect]
    fixed: list[str]
    runs: int


def update(known: KnownList, store: Store) -> Update:
    listed, runs = parse_list(known.text, known.file), _latest_runs(store, known)
    taken = {each.id for each in listed}
    ids = (name for number in count(1) if (name := f"K{number}") not in taken)
    fixed, added = fixed_in(runs), [*_new_defects(runs, ids), *_new_differences(store, runs, listed, ids)]
    wanted = (*(each for each in listed if each.id not in fixed), *added)
    with contextlib.suppress(InputError, yaml.YAMLError):
        text = _edited(known.text, [each.id in fixed for each in listed], added)
        if parse_list(text, known.file) == wanted:
            return Update(text, added, list(fixed), len(runs))
    return Update(_as_text(wanted) or "[]\n", added, list(fixed), len(runs))  # it was JSON, or its entries share text


def _latest_runs(store: Store, known: KnownList) -> list[RunResult]:
    """Return the runs on the build that was run last: what an earlier one showed may have been fixed since."""
    found: list[RunResult] = []
    latest = None
    for folder in reversed(store.runs()):
        build = _build(folder)
        if found and build != latest:
            continue
        if not (run := judge_run(folder, known)).control and run.adapter == adapter().name:
            found.append(run)
            latest = build
    if not found:
        raise InputError(f"the store {store.path} has no runs to learn from; make some first, or give --store")
    return found[::-1]


def _build(folder: RunFolder) -> object:
    """Return what a run was played on. An import has none, and a run of the first release has only its target."""
    try:
        described = json.loads(folder.target.read_bytes())
        return described.get("build") or next(iter(described["servers"].values()))["target"]
    except (OSError, ValueError, LookupError, StopIteration):
        return None


def _new_defects(runs: Sequence[RunResult], ids: Iterator[str]) -> list[KnownDefect]:
    """Return a defect for each new signature. A flaky one goes under `also`, so that one pass does not close it."""
    showing: dict[str, list[RunResult]] = defaultdict(list)
    for run in runs:
        for signed in {each.signature for each in run.violations if each.is_new}:
            showing[signed].append(run)
    defects = []
    for signed, shown in sorted(showing.items()):
        if any(other != signed and covers(other, signed) for other in showing):
            continue
        first = shown[0]
        always = all(run in shown for run in runs if run.scenario == first.scenario and not run.is_blocked)
        violation = next(each for each in first.violations if each.signature == signed)
        defect = KnownDefect(
            id=next(ids),
            signatures=(signed,) if always else (),
            also=() if always else (signed,),
            releases=f"=={first.baseline}" if first.baseline else "",
            reason=violation.message,
            scenario=first.scenario,
            promised=not violation.unpromised,
        )
        defects.append(defect)
    return defects


def _new_differences(
    store: Store, runs: Sequence[RunResult], listed: Sequence[KnownDefect], ids: Iterator[str]
) -> Iterator[KnownDefect]:
    """Yield an entry for each difference that the last comparison found in these runs, and that is not yet accepted."""
    try:
        compared = msgspec.json.decode(store.differences.read_bytes(), type=Compared)
    except FileNotFoundError:
        return
    except (OSError, ValueError) as error:
        raise InputError(f"{store.differences} cannot be read ({error}); run with --against again") from None
    made = {run.id for run in runs}
    for difference in compared.differences:
        changes = [each for each in difference.changes if os.path.basename(each.runs[1]) in made]
        if new := [each for each in changes if not any(entry.excuses(each.signature) for entry in listed)]:
            sides = " to ".join((each or "nothing")[:200] for each in (new[0].before, new[0].after))
            yield KnownDefect(
                id=next(ids),
                also=tuple(each.signature for each in new),
                reason=f"Against {compared.against}: {difference.title}, as from {sides}",
                scenario=new[0].scenarios[0],
            )


def _edited(text: str, dropped: Sequence[bool], added: Sequence[KnownDefect]) -> str:
    """Return the same file, with its comments, less some entries and with others at its end."""
    if not (any(dropped) or added):
        return text
    top, lines = yaml.compose(text, Loader=yaml.SafeLoader), text.splitlines(keepends=True)
    assert top
    for entry, drop in reversed(list(zip(top.value, dropped, strict=True))):
        first, end = entry.start_mark.line, entry.end_mark.line + bool(entry.flow_style)
        while end > first + 1 and (not lines[end - 1].strip() or lines[end - 1].lstrip().startswith("#")):
            end -= 1
        if drop:
            del lines[first:end]
    kept = "".join(line for line in lines if line.strip() != "[]").rstrip("\n") + "\n"
    return kept.lstrip("\n") + (_as_text(added) if added or not all(dropped) else "[]\n")


def _as_text(defects: Sequence[KnownDefect]) -> str:
    entries = [
        {key: value for key, value in each.items() if value or value is False}
        for each in json.loads(msgspec.json.encode(defects))
    ]
    return yaml.safe_dump(entries, sort_keys=False, allow_unicode=True, width=116) if entries else ""
