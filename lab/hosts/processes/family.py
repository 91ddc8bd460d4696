"""The descendants and the CPU time of a process. Runs ask for them too often to do it through psutil."""

import contextlib
import os
from collections import defaultdict
from functools import lru_cache

import psutil

_PARENT, _CPU, _START_TIME = 1, slice(11, 13), 19  # among the fields of /proc/PID/stat that follow the name


def descendants(pid: int) -> list[psutil.Process]:
    """Return a process's descendants, parents first. One that began before `pid` is none, so it is read only once."""
    try:
        began = _stat(str(pid))[_START_TIME]
    except OSError:
        return []
    children: dict[int, list[int]] = defaultdict(list)
    with os.scandir("/proc") as entries:
        for entry in entries:
            if entry.name.isdigit():
                with contextlib.suppress(OSError):
                    if _start_time(entry.name, entry.inode()) >= int(began):
                        children[int(_stat(entry.name)[_PARENT])].append(int(entry.name))
    family, found = [pid], []
    for parent in family:
        family += children.pop(parent, ())
    for member in family[1:]:
        with contextlib.suppress(psutil.Error):
            found.append(psutil.Process(member))
    return found


@lru_cache(maxsize=2**16)
def _start_time(pid: str, _inode: int) -> int:
    """Return when a process began. The inode of its folder tells it from an earlier one with the same id."""
    return int(_stat(pid)[_START_TIME])


def _stat(pid: str) -> list[bytes]:
    with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
        if fields := file.read(4096).rpartition(b")")[2].split():
            return fields
    raise ProcessLookupError(pid)


def cpu_seconds(pid: int) -> float:
    """Return the CPU time of that process alone, or 0 if it has gone."""
    try:
        return sum(map(int, _stat(str(pid))[_CPU])) / os.sysconf("SC_CLK_TCK")
    except OSError:
        return 0.0
