"""Histories of operations in files: Jepsen's log, its EDN maps, or JSON Lines. The first line says which."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from lab.errors import InputError
from lab.history.formats import edn, jsonl
from lab.history.formats.entries import Entry, Malformed, pair_up
from lab.history.formats.jepsen_log import JepsenLog
from lab.history.operations import Operation
from lab.history.text import read_text

MAX_FILE_BYTES = 512 * 2**20
_COMMENTS = (";", "# ", "//", "```", "\x1a")


def read_operations(path: Path) -> list[Operation]:
    return parse_operations(read_text(path, MAX_FILE_BYTES), str(path))


def parse_operations(text: str, origin: str) -> list[Operation]:
    try:
        return pair_up(_entries(text))
    except Malformed as error:
        raise InputError(f"{origin}:{error.line}: {error}") from None


def _entries(text: str) -> Iterator[Entry]:
    read_line: Callable[[int, str], Entry | None] | None = None
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip("\ufeff").strip()
        if not line or line.startswith(_COMMENTS) or (read_line is None and line in ("[", "[]")):
            continue
        read_line = read_line or _reader_for(line)
        try:
            entry = read_line(number, line)
        except Malformed as error:
            raise Malformed(str(error), number) from None
        if entry:
            yield entry


def _reader_for(line: str) -> Callable[[int, str], Entry | None]:
    if re.match(r"\[?\s*(#[\w./]+\s*)?\{\s*:", line):
        return edn.read_line
    return jsonl.read_line if re.match(r"\[?\s*\{", line) else JepsenLog().read_line
