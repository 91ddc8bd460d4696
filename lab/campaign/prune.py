"""Bounds a store by dropping its oldest runs. Campaigns' reports, the corpus and the briefs stay."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from msgspec import Struct

from lab.campaign import corpus
from lab.campaign.ledger import Ledger, read_json
from lab.campaign.summary import past_campaigns
from lab.errors import InputError
from lab.history.store import Store

_UNDER_WAY_S = 3600  # a run with no result may still be playing for this long after its last record


class Pruned(Struct):
    removed: list[str]
    kept_as_evidence: int
    freed_bytes: int
    size_bytes: int  # what is left


def _evidence(store: Store) -> set[str]:
    latest = {each.signature: each for campaign in past_campaigns(store) for each in campaign.findings}
    fixed = {signature for signature, each in latest.items() if each.state == "fixed"}
    kept = {run for each in latest.values() if each.signature not in fixed and not each.advisory for run in each.runs}
    kept |= {each.run for each in corpus.reproducers(store).values() if each.signature not in fixed}
    for brief in (read_json(path, dict) for path in store.path.glob("findings/*/brief.json")):
        if brief["signature"] not in fixed:
            kept |= {Path(brief["run"]).name, *(brief["reproduction"] or {}).get("runs", ())}
    for ledger in Ledger.all(store):
        try:
            with ledger.held():
                kept |= set() if ledger.report.exists() else ledger.runs()
        except InputError:  # it is running
            kept |= ledger.runs()
    return kept


def _size(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                size += os.lstat(os.path.join(parent, name)).st_size
    return size


def prune(store: Store, *, older_than_s: float | None, most_bytes: float | None, dry_run: bool) -> Pruned:
    """Remove old runs that are not evidence. The database is a cache: it is not counted, and goes with any run."""
    evidence, now = _evidence(store), time.time()
    database_bytes = sum(each.stat().st_size for each in store.path.glob(store.database.name))
    pruned = Pruned([], 0, 0, _size(store.path) - database_bytes)
    for run in sorted([*store.runs(), *store.against.runs()], key=lambda run: run.id):
        age_s = now - run.journal.stat().st_mtime
        too_old = older_than_s is not None and age_s > older_than_s
        due = too_old or (most_bytes is not None and pruned.size_bytes > most_bytes)
        if due and run.id in evidence:
            pruned.kept_as_evidence += 1
        elif due and (run.result.exists() or age_s > _UNDER_WAY_S):
            size = _size(run.path)
            pruned.removed.append(run.id)
            pruned.freed_bytes, pruned.size_bytes = pruned.freed_bytes + size, pruned.size_bytes - size
            if not dry_run:
                shutil.rmtree(run.path)
    if pruned.removed and not dry_run:
        for cache in store.path.glob(f"{store.database.name}*"):
            cache.unlink()
    return pruned
