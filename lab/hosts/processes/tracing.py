"""The lab's side of `tracer_main.py`: what to tell it, and what it noted."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec import Struct

from lab.hosts.layout import SCRIPTS

_SCRIPT = SCRIPTS / "tracer_main.py"


class Edit(Struct, frozen=True, kw_only=True):
    """A range of a file's bytes, and the text to put in its place."""

    file: str
    function: str  # the outermost one around them
    function_line: int
    start: int
    end: int
    text: str


class Tracing(Struct, frozen=True, kw_only=True):
    root: str  # the folder from which the program's modules are imported
    paths: tuple[str, ...]  # the folders and files in it that are the program's own
    notes: str = ""  # the file in which to note what runs
    lines: bool = False  # and not only functions
    points: tuple[tuple[str, str], ...] = ()  # each a function, and `enter` or `exit`
    port: int = 0  # of the lab, which is asked at each point
    route: str = ""
    edit: Edit | None = None

    def around(self, python: Sequence[str], program: Sequence[str]) -> list[str]:
        """Return the command that runs `program` under the tracer: `-m MODULE` or a script, and its arguments."""
        return [*python, str(_SCRIPT), msgspec.json.encode(self).decode(), *program]


@dataclass
class Notes:
    """The places that a traced program ran, each as `FILE:LINE`. A function is known by its first line."""

    entered: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)  # the functions that two threads entered
    lines: set[str] = field(default_factory=set)


def read_notes(path: Path) -> Notes:
    notes = Notes()
    kinds = {"entered": notes.entered, "shared": notes.shared, "line": notes.lines}
    for line in os.fsdecode(path.read_bytes()).splitlines() if path.exists() else ():
        kind, _, place = line.partition(" ")
        kinds.get(kind, set()).add(place)
    return notes
