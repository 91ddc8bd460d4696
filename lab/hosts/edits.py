"""Tells which of some files have been edited, by looking at them again and again.

Looking works on any file system, and says at any moment whether a verdict is still about the files as they are.
"""

import contextlib
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice

from lab.errors import InputError

Stamps = dict[str, tuple[int, ...]]

_MOST_FILES = 50_000
_LEAST_PAUSE_S = 0.03
_NO_SOURCE = ("__pycache__", "node_modules", ".egg-info", ".pyc", ".log", ".out", ".swp", ".tmp", "~")


def stamps(paths: Iterable[str], ignored: Collection[str] = ()) -> Stamps:
    """Return a stamp for each file at or under these paths, less hidden files, environments, logs and our output."""
    outputs = set()
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            outputs.add((os.fstat(descriptor).st_dev, os.fstat(descriptor).st_ino))
    found: Stamps = {}
    for path in paths:
        files = list(islice(_files(os.path.abspath(path), ignored), _MOST_FILES + 1))
        if len(files) > _MOST_FILES:
            raise InputError(f"{path} holds more than {_MOST_FILES:,} files, which is too many to watch")
        for file in files:
            with contextlib.suppress(OSError):
                status = os.stat(file)
                if (status.st_dev, status.st_ino) not in outputs:
                    found[file] = status.st_mtime_ns, status.st_size, status.st_ino, status.st_ctime_ns
    return found


def _files(path: str, ignored: Collection[str]) -> Iterator[str]:
    def counts(parent: str, name: str) -> bool:
        return not (name.startswith((".", "#")) or name.endswith(_NO_SOURCE) or f"{parent}/{name}" in ignored)

    if not os.path.isdir(path):
        yield path
    for parent, folders, names in os.walk(path, followlinks=True):
        if "pyvenv.cfg" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if counts(parent, name)]
        yield from (f"{parent}/{name}" for name in names if counts(parent, name))


def changed(before: Stamps, after: Stamps) -> list[str]:
    return sorted(file for file in before.keys() | after.keys() if before.get(file) != after.get(file))


def wait_for_change(look: Callable[[], object], seen: object) -> None:
    """Wait until `look` gives something new, and gives it twice: an editor may save a file in several steps."""
    last = seen
    while True:
        began = time.thread_time()
        now = look()
        if now != seen and now == last:
            return
        last = now
        time.sleep(_LEAST_PAUSE_S if now != seen else max(_LEAST_PAUSE_S, 10 * (time.thread_time() - began)))
