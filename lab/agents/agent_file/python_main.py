"""Runs `-m MODULE ...` or `SCRIPT ...` as Python itself would, in a process that may already have imported much.

A script for the agent's own Python, with only the standard library. If FAULTLAB_IMPORT_LOG names a file, it notes there
a line for each module that is imported, with its file, and for each variable that is set meanwhile.
"""

from __future__ import annotations

import os
import runpy
import sys


class ImportLog:
    """A finder that finds nothing. A module's file is known only later, so it is noted at the next import."""

    def __init__(self, path: str) -> None:
        self._file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self._pending: list[str] = []
        self._variables = set(os.environ)

    def note(self, kind: str, name: str, file: str = "") -> None:
        os.write(self._file, os.fsencode(f"{kind}\t{name}\t{file}\n"))

    def find_spec(self, name: str, *_: object) -> None:
        pending, self._pending = self._pending, [name]
        for each in pending:
            spec = getattr(sys.modules.get(each), "__dict__", {}).get("__spec__")
            if spec and spec.has_location:
                self.note("module", each, spec.origin)
        if len(os.environ) != len(self._variables):
            for variable in set(os.environ) - self._variables:
                self.note("variable", variable)
            self._variables = set(os.environ)


def prepare(first_folder: str, script: str = "") -> None:
    """Make this process as a new one would be, with `first_folder` at the head of its import path."""
    sys.path[:] = [first_folder, *(each for each in sys.path if each != os.path.dirname(__file__))]
    if numpy := sys.modules.get("numpy.random"):  # Python's own generator is seeded afresh by the fork
        numpy.seed()
    if path := os.environ.pop("FAULTLAB_IMPORT_LOG", None):
        sys.meta_path.insert(0, log := ImportLog(path))
        if script:
            log.note("module", "__main__", script)


def run(words: list[str]) -> None:
    if words[0] == "-m":
        prepare(os.getcwd())
        sys.argv = words[1:]
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        script = os.path.abspath(words[0])
        prepare(os.path.dirname(os.path.realpath(script)), script)
        sys.argv = words
        runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    run(sys.argv[1:])
