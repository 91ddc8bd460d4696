"""Bounds the cache by dropping the entries that have been unused the longest. Each is installed again when needed."""

import os
from collections import Counter
from pathlib import Path

from msgspec import Struct

from lab.hosts.installing.cache import cache_folder, remove_unless_in_use

# Only what the lab put there: FAULTLAB_CACHE may name a folder that holds other things. Pythons stay, since the
# environments link to them.
_ENTRIES = (
    "wall-clock",
    "agents/*",
    "clients",
    "code",
    "functions",
    "locks",
    "openapi",
    "sdists",
    "sources",
    "targets",
    "verifiers",
)


class PrunedCache(Struct):
    removed: list[str]
    kept_in_use: int
    freed_bytes: int
    size_bytes: int  # what is left


def _sizes(entry: Path) -> dict[int, int]:
    """Return the sizes of an entry's files by inode, since entries share files through hard links."""
    found = (os.lstat(Path(parent, name)) for parent, _, names in os.walk(entry) for name in names)
    return {status.st_ino: status.st_size for status in found}


def prune_cache(most_bytes: float, *, dry_run: bool) -> PrunedCache:
    folder = cache_folder()
    entries = [entry for kind in _ENTRIES for entry in folder.glob(f"{kind}/[!.]*") if entry.is_dir()]
    files = {entry: _sizes(entry) for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)}
    holders = Counter(inode for sizes in files.values() for inode in sizes)
    pruned = PrunedCache([], 0, 0, sum({i: size for sizes in files.values() for i, size in sizes.items()}.values()))
    for entry, sizes in files.items():
        if pruned.size_bytes <= most_bytes:
            break
        name = str(entry.relative_to(folder))
        if not remove_unless_in_use(name, dry_run=dry_run):
            pruned.kept_in_use += 1
            continue
        holders.subtract(sizes.keys())
        freed = sum(size for inode, size in sizes.items() if not holders[inode])
        pruned.removed.append(name)
        pruned.freed_bytes += freed
        pruned.size_bytes -= freed
    return pruned
