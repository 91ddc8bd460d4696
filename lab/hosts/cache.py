"""The cache of installed things. An entry appears whole or not at all, whoever else is making it."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from lab.errors import Blocked

_WAIT_FOR_OTHER_INSTALL_S = 1800


def cache_folder() -> Path:
    chosen = os.environ.get("FAULTLAB_CACHE") or platformdirs.user_cache_path("faultlab")
    return Path(os.path.expanduser(chosen)).absolute()


def cached(name: str, build: Callable[[Path], None], usable: Callable[[Path], bool] = Path.is_dir) -> Path:
    """The entry's folder. If need be, `build` first fills an empty one, which is then renamed into place."""
    entry = cache_folder() / name
    partial = entry.with_name(f".{entry.name}.partial")
    try:
        if usable(entry):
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
