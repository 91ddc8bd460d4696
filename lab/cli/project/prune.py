"""`prune`."""

from argparse import Namespace
from pathlib import Path

from lab.campaign.prune import Pruned
from lab.campaign.prune import prune as prune_store
from lab.cli.options import quantity
from lab.cli.output import tell
from lab.errors import InputError
from lab.history.store import Store
from lab.hosts.installing.cache_pruning import prune_cache
from lab.schedule.shapes import LONG_DURATION, MEMORY


def prune(arguments: Namespace) -> int:
    store, dry_run = Store(Path(arguments.store)), arguments.dry_run
    age_s = quantity("--older-than", LONG_DURATION, arguments.older_than)
    store_bytes = quantity("--max-size", MEMORY, arguments.max_size)
    cache_bytes = quantity("--max-cache", MEMORY, arguments.max_cache)
    prunes_store = age_s is not None or store_bytes is not None
    if not prunes_store and cache_bytes is None:
        raise InputError("give --older-than, --max-size or --max-cache")
    if prunes_store and not store.exists():
        raise InputError(f"there is no store at {store.path}")
    runs, cache, lines = Pruned([], 0, 0, 0), None, []
    verb = "Would remove" if dry_run else "Removed"
    try:
        if prunes_store:
            runs = prune_store(store, older_than_s=age_s, most_bytes=store_bytes, dry_run=dry_run)
            sizes = _sizes(runs.freed_bytes, runs.size_bytes)
            lines.append(f"{verb} {len(runs.removed)} runs {sizes} {runs.kept_as_evidence} were kept as evidence.")
        if cache_bytes is not None:
            cache = prune_cache(cache_bytes, dry_run=dry_run)
            sizes = _sizes(cache.freed_bytes, cache.size_bytes)
            lines.append(f"{verb} {len(cache.removed)} entries of the cache {sizes} {cache.kept_in_use} are in use.")
    except OSError as error:
        raise InputError(f"cannot prune: {error}") from None
    return tell(arguments, "\n".join(lines), runs, cache=cache)


def _sizes(freed_bytes: int, left_bytes: int) -> str:
    return f"({freed_bytes / 1e6:.1f} MB), leaving {left_bytes / 1e6:.1f} MB."
