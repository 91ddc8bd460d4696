"""Imports what an agent was seen to import from its environment, and exits with the reason if a fork would differ.

The fork server's script, for the agent's own Python. FAULTLAB_IMPORT_LOG names the file that `python_main.py` is still
writing, and FAULTLAB_VARYING the variables that differ from run to run, none of which is set here.
"""

import contextlib
import importlib
import os
import re
import site
import sys
import sysconfig
import time
from collections.abc import Iterator
from pathlib import Path

_PATCH_OTHERS = ("gevent", "eventlet")  # they must be imported before what they patch
_LOOK_EVERY_S = 0.03
_HASH = re.compile(rb"(?<![\w.])hash\(")


def configure() -> None:
    """Do nothing when the fork server calls: the agent's own code is imported afresh in each run."""


class _Unset(dict[bytes, bytes]):
    """The variables, with a note of each one that is asked for and is not there."""

    def __missing__(self, name: bytes) -> bytes:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
            frame = frame.f_back
        asked.setdefault(os.fsdecode(name), frame.f_globals.get("__name__", "a module"))
        raise KeyError(name)


def _descriptors() -> set[str]:
    """Return the sockets and files that are open. Every fork would share them."""
    found = set()
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            found.add(os.readlink(f"/proc/self/fd/{name}"))
    return {each for each in found if not each.startswith("/dev/")}


def _threads() -> int:
    """Count the threads that a fork would lose. A library that is ready for forks, as OpenBLAS is, ends its own."""
    if os.fork() == 0:
        os._exit(0)
    os.wait()
    return len(os.listdir("/proc/self/task")) - 1


def follow(path: str) -> Iterator[list[str]]:
    """Yield each line of the log as it comes, up to the lab's `end`. Exit if the lab removes the log."""
    read = 0
    while os.path.exists(path):
        with open(path, "rb") as file:
            file.seek(read)
            whole = file.read().rpartition(b"\n")[0]
        read += len(whole)
        for line in (each.split("\t", 2) for each in os.fsdecode(whole).split("\n") if each.count("\t") >= 2):
            if line[0] == "end":
                return
            yield line
        time.sleep(_LOOK_EVERY_S)
    os._exit(1)


def preload(log: Iterator[list[str]], varying: set[str]) -> str | None:
    """Import the environment's modules, and return why they cannot be forked."""
    folders = (*site.getsitepackages(), *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")))
    installed = tuple(os.path.join(each, "") for each in folders)
    before, own = _descriptors(), {}
    for kind, name, file in log:
        if kind == "variable":
            varying |= {name} - os.environ.keys()
        elif name in _PATCH_OTHERS:
            return f"it uses {name}, which must be imported first"
        elif not file.startswith(installed):
            own[name] = file
        elif not name.endswith("__main__"):
            with contextlib.suppress(Exception):  # it may need what the agent's own code does first
                importlib.import_module(name)
    if hasher := next((file for file in own.values() if _HASH.search(Path(file).read_bytes())), None):
        return f"{hasher} calls hash(), whose values differ in a new process and not in a fork"
    if read := sorted(varying & asked.keys()):
        return f"{asked[read[0]]} reads {read[0]} as it is imported, and that is set only later"
    if early := [name for name in own if name != "__main__" and name in sys.modules]:
        return f"its own module {early[0]}, or one of that name, is imported by a library"
    if opened := sorted(_descriptors() - before):
        return f"a library opens {opened[0]} as it is imported"
    return "a library starts a thread as it is imported" if _threads() else None


asked: dict[str, str] = {}  # by variable, the first module that asked for it

if __name__ == "__main__":
    log = follow(os.environ.pop("FAULTLAB_IMPORT_LOG"))
    names = set(os.environ.pop("FAULTLAB_VARYING").split())
    os.environ._data = os.environb._data = _Unset(os.environ._data)  # type: ignore[attr-defined]
    reason = preload(log, names)
    os.environ._data = os.environb._data = dict(os.environ._data)  # type: ignore[attr-defined]
    if reason:
        print(f"ForkError: {reason}", flush=True)
        os._exit(1)  # a thread may be running
