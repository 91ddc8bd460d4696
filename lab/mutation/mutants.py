"""The mutants of a target, drawn in an order that a seed fixes."""

import hashlib
from collections.abc import Sequence
from fnmatch import fnmatchcase

import msgspec
from msgspec import Struct

from lab.agents.code import Code
from lab.errors import InputError, unknown
from lab.hosts.layout import SCRIPTS
from lab.hosts.processes.tracing import Edit


class Mutant(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    line: int
    last_line: int
    before: str
    edit: Edit

    @property
    def places(self) -> set[str]:
        return {f"{self.edit.file}:{line}" for line in range(self.line, self.last_line + 1)}


def mutants_of(code: Code, patterns: Sequence[str], seed: int) -> list[Mutant]:
    """A pattern may leave out the folders that a path begins with."""
    files: dict[str, None] = {}
    for pattern in patterns:
        found = [file for file in code.files if fnmatchcase(file, pattern) or fnmatchcase(file, f"*/{pattern}")]
        if not found:
            raise InputError(unknown("file of the target", pattern, code.files))
        files |= dict.fromkeys(found)
    listed = code.run(SCRIPTS / "mutants_main.py", *files)
    mutants = msgspec.json.decode(listed, type=list[Mutant])
    return sorted(mutants, key=lambda mutant: hashlib.sha256(f"{seed}/{mutant.id}".encode()).digest())
