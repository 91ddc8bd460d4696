"""The cache of installed things. An entry appears whole or not at all, whoever else is making it."""

import contextlib
import fcntl
import os
import shutil
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from lab.errors import Blocked

_WAIT_FOR_OTHER_INSTALL_S = 1800


def cache_folder() -> Path:
    chosen = os.environ.get("FAULTLAB_CACHE") or platformdirs.user_cache_path("faultlab")
    return Path(os.path.expanduser(chosen)).absolute()


@cache
def _in_use_file(folder: Path) -> int:
    """Open the file whose locks mark entries in use. It stays open: closing it would give up all our locks on it."""
    (folder / ".locks").mkdir(parents=True, exist_ok=True)
    return os.open(folder / ".locks" / "in-use", os.O_RDWR | os.O_CREAT, 0o666)


def _lock_entry(name: str, how: int) -> None:
    """Lock or unlock an entry's byte in the in-use file."""
    fcntl.lockf(_in_use_file(cache_folder()), how, 1, zlib.crc32(os.fsencode(name)))


def _mark_in_use(name: str) -> None:
    """Keep an entry from being pruned until this process ends."""
    with contextlib.suppress(OSError):  # a cache that cannot be written to cannot be pruned either
        _lock_entry(name, fcntl.LOCK_SH)


def remove_unless_in_use(name: str, *, dry_run: bool) -> bool:
    """Remove an entry, or return False if it is in use. It is renamed first, so no half of one looks whole."""
    try:
        _lock_entry(name, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    try:
        if not dry_run:
            entry = cache_folder() / name
            shutil.rmtree(partial := entry.with_name(f".{entry.name}.partial"), ignore_errors=True)
            shutil.rmtree(entry.rename(partial))
    finally:
        _lock_entry(name, fcntl.LOCK_UN)
    return True


def cached(name: str, build: Callable[[Path], None], usable: Callable[[Path], bool] = Path.is_dir) -> Path:
    """Return the entry's folder. If need be, `build` first fills an empty one, which is then renamed into place."""
    entry = cache_folder() / name
    partial = entry.with_name(f".{entry.name}.partial")
    _mark_in_use(name)
    try:
        if usable(entry):
            with contextlib.suppress(OSError):  # the cache may be read-only
                os.utime(entry)  # `prune` drops first what has been unused the longest
            return entry
        entry.parent.mkdir(parents=True, exist_ok=True)
        lock = cache_folder() / ".locks" / name.replace("/", "-")
        with FileLock(lock, timeout=_WAIT_FOR_OTHER_INSTALL_S):
            if not usable(entry):
                for stale in (entry, partial):  # a killed lab leaves a partial one
                    shutil.rmtree(stale, ignore_errors=True)
                try:
                    partial.mkdir()
                    build(partial)
                    partial.rename(entry)
                finally:
                    shutil.rmtree(partial, ignore_errors=True)
    except Timeout:
        raise Blocked(f"another faultlab has been making {entry} for half an hour") from None
    except OSError as error:
        raise Blocked(f"cannot make {entry}: {error}; FAULTLAB_CACHE chooses another folder") from None
    return entry
