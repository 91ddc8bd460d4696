"""A copy of a user's files in the cache, which no later edit can change under a run."""

import contextlib
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from lab.hosts.installing.cache import cache_folder, cached


def snapshot(kind: str, files: Mapping[Path, bytes], salt: str = "") -> Path:
    """Copy files into the cache, under a name made from their bytes. What has not changed since the latest snapshot
    of this kind is linked from there with its bytecode, so only edited files are written and compiled."""
    digest = hashlib.sha256(salt.encode())
    for name, content in files.items():
        digest.update(os.fsencode(name) + hashlib.sha256(content).digest())

    def build(folder: Path) -> None:
        latest = max(cache_folder().glob(f"{kind}/[!.]*"), key=os.path.getmtime, default=None)
        for parent in {name.parent for name in files}:
            (folder / parent).mkdir(parents=True, exist_ok=True)
        linked = set()
        for name, content in files.items():
            if latest and _link_if_same(latest / name, folder / name, content):
                linked.add(name)
            else:
                (folder / name).write_bytes(content)
        if latest:
            _link_bytecode(latest, folder, linked)

    return cached(f"{kind}/{digest.hexdigest()[:16]}", build)


def _link_if_same(old: Path, new: Path, content: bytes) -> bool:
    with contextlib.suppress(OSError):
        if old.read_bytes() == content:
            os.link(old, new)
            return True
    return False


def _link_bytecode(old: Path, new: Path, linked: set[Path]) -> None:
    """Link the bytecode of the linked files. They keep their times of change, so Python takes it as still good."""
    for parent in {name.parent for name in linked}:
        with contextlib.suppress(OSError):  # there is none yet, or that snapshot is being pruned
            for name in os.listdir(old / parent / "__pycache__"):
                if parent / f"{name.partition('.')[0]}.py" in linked:
                    (new / parent / "__pycache__").mkdir(exist_ok=True)
                    os.link(old / parent / "__pycache__" / name, new / parent / "__pycache__" / name)
