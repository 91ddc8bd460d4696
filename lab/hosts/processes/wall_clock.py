"""A server's own wall clock, which can jump. The lab's side of `wall_clock.c`."""

import contextlib
import ctypes
import hashlib
import mmap
import os
import platform
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from lab.errors import Blocked
from lab.hosts.installing.cache import cached
from lab.hosts.installing.tools import ToolFailed, run_tool
from lab.hosts.layout import SCRIPTS

COMPILER = "cc"
HOW_TO_GET = "install a C compiler with its headers, such as Debian's gcc and libc6-dev"

_SOURCE, _LIBRARY = SCRIPTS / "wall_clock.c", "wall_clock.so"
_MOST_DAYS = 3650


class WallClock:
    def __init__(self, folder: Path) -> None:
        """Make a clock that is right. Raise Blocked if the library that shifts it cannot be built."""
        self._shift, self._library = folder / "shift", folder / _LIBRARY
        folder.mkdir(parents=True)
        shutil.copy(_built(), self._library)  # LD_PRELOAD can hold no path with a space, as the cache's may be
        self._shift.write_bytes(bytes(ctypes.c_int64()))

    def added_to(self, env: Mapping[str, str]) -> dict[str, str]:
        preload = f"{self._library} {env.get('LD_PRELOAD', '')}".strip()
        return {**env, "LD_PRELOAD": preload, "FAULTLAB_CLOCK": str(self._shift)}

    def jump(self, seconds: float) -> None:
        with (
            self._shift.open("r+b") as file,
            mmap.mmap(file.fileno(), 0) as mapped,
            memoryview(mapped).cast("q") as shift_ns,
        ):
            total_ns = shift_ns[0] + round(seconds * 1e9)
            if abs(total_ns) > _MOST_DAYS * 86400 * 10**9:
                raise Blocked(f"the jumps of a clock may add up to {_MOST_DAYS}d at most")
            shift_ns[0] = total_ns  # one store, so that nobody reads half of it

    def is_loaded_by(self, pids: Iterable[int]) -> bool:
        for pid in pids:
            with contextlib.suppress(OSError):
                if os.fsencode(self._shift.resolve()) in Path(f"/proc/{pid}/maps").read_bytes():
                    return True
        return False


def why_no_jumps() -> str | None:
    return None if shutil.which(COMPILER) else f"`clock` needs {COMPILER} on PATH; {HOW_TO_GET}"


def _built() -> Path:
    def build(folder: Path) -> None:
        if reason := why_no_jumps():
            raise Blocked(reason)
        try:
            run_tool([COMPILER, "-shared", "-fPIC", "-O2", "-o", folder / _LIBRARY, _SOURCE, "-ldl"], timeout_s=120)
        except ToolFailed as error:
            raise Blocked(f"the library that `clock` needs could not be built ({error}); {HOW_TO_GET}") from None

    digest = hashlib.sha256(_SOURCE.read_bytes()).hexdigest()[:16]
    return cached(f"wall-clock/{platform.machine()}-{digest}", build) / _LIBRARY
