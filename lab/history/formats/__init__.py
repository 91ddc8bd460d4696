"""Histories of operations in files: Jepsen's log, its EDN maps, or JSON. The first entry says which."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

from lab.errors import InputError
from lab.history.formats import edn, jepsen_log, jsonl, keys
from lab.history.formats.entries import COMMENTS, Entry, Malformed, pair_up
from lab.history.operations import Operation
from lab.history.text import read_text

MAX_FILE_BYTES = 512 * 2**20
_COMMENT = "|".join(map(re.escape, COMMENTS))
_BETWEEN_ENTRIES = re.compile(rf"(?:[\s\ufeff,\[\]()]|(?:{_COMMENT}).*)*+")
_EDN_MAP = re.compile(r"(#[\w./]+\s*)?\{\s*(;.*\s*)*+:")


@dataclass(frozen=True)
class HistoryFile:
    operations: list[Operation]
    notes: list[str]  # how else the file could have been read
    unit: Literal["line", "entry"]  # what the operations' numbers count


def place(origin: str, unit: str, number: float | None) -> str:
    return f"{origin}:{number}" if unit == "line" else f"{origin}: entry {number}"


def read_history(path: Path, keyed: keys.Choice | None = None) -> HistoryFile:
    return parse_history(read_text(path, MAX_FILE_BYTES), str(path), keyed)


def parse_history(text: str, origin: str, keyed: keys.Choice | None = None) -> HistoryFile:
    unit: Literal["line", "entry"] = "line"
    try:
        entries = list(_entries(text))
        if any(one.line == other.line for one, other in pairwise(entries)):
            unit = "entry"
            entries = [each._replace(line=number) for number, each in enumerate(entries, 1)]
        entries, notes = keys.read(entries, keyed)
        return HistoryFile(pair_up(entries, unit), notes, unit)
    except Malformed as error:
        raise InputError(f"{place(origin, unit, error.line)}: {error}") from None


def _entries(text: str) -> Iterator[Entry]:
    first = _next_entry(text, 0)
    if _EDN_MAP.match(text, first):
        return _maps(text, edn.read_entry)
    if first == len(text) or text[first] == "{":
        return _maps(text, jsonl.read_entry)
    return jepsen_log.entries(text)


def _next_entry(text: str, start: int) -> int:
    between = _BETWEEN_ENTRIES.match(text, start)
    return between.end() if between else start


def _maps(text: str, read: Callable[[str, int, int], tuple[Entry | None, int]]) -> Iterator[Entry]:
    """Maps one after another, in a list or not, and on any lines."""
    line, counted, end = 1, 0, 0
    while (start := _next_entry(text, end)) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            entry, end = read(text, start, line)
        except Malformed as error:
            raise Malformed(str(error), line) from None
        if entry:
            yield entry
