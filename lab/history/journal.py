"""The journal: raw records in one total order, written unbuffered, so a killed lab loses none.

Each line ends with the CRC-32 of all that comes before it in that line.
"""

import io
import os
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, repeat
from pathlib import Path
from typing import BinaryIO, cast

import msgspec

from lab.errors import InputError, newer_format
from lab.history.records import FORMAT, AnyRecord, Entry, RunBegan, RunEnded
from lab.history.text import encode_json_lines

UNKNOWN = "?"  # the scenario and target of a journal that lacks its first record
_DECODER = msgspec.json.Decoder(Entry)
_CHECKSUM_KEY = b',"crc":'
_SEALED = b"%s" + _CHECKSUM_KEY + b'"%08x"}\n'


def sealed(entries: bytes) -> bytes:
    """Entries' JSON, each with its newline, as lines of a journal."""
    bodies = [line[:-2] for line in io.BytesIO(entries)]  # without the closing brace and the newline
    return b"".join([_SEALED % (body, zlib.crc32(body)) for body in bodies])


def _checksum_matches(line: bytes) -> bool | None:
    """Compares a line with its checksum. Returns None if it has none."""
    body, key, rest = line.strip().rpartition(_CHECKSUM_KEY)
    if not key or len(rest) != len('"00000000"}'):
        return None
    return rest == b'"%08x"}' % zlib.crc32(body)


def _is_intact(line: bytes, began: AnyRecord) -> bool:
    matches = _checksum_matches(line)
    if matches is None:
        return not isinstance(began, RunBegan) or began.format == 1  # that format has no checksums
    return matches


class Journal:
    def __init__(self, path: Path, *, keep: bool = True) -> None:
        """Without `keep`, its entries are only on disk."""
        self._fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o644)
        self._began_ns = time.monotonic_ns()
        self._keep, self.count = keep, 0
        self.copy: BinaryIO | None = None  # gets the entries too, as plain lines of JSON
        self.entries: list[Entry] = []
        self._unwritten: list[Entry] = []

    def append(self, record: msgspec.Struct, t: float | None = None) -> int:
        seq = self.add([record], t)
        self.flush()
        return seq

    def add(self, records: Sequence[msgspec.Struct], t: float | None = None) -> int:
        """Numbers records of one moment, and returns the last number. Nobody may act on them before `flush`."""
        t = (time.monotonic_ns() - self._began_ns) // 1000 / 1e6 if t is None else round(t, 6)
        entries = list(map(Entry, count(self.count + 1), repeat(t), cast("Sequence[AnyRecord]", records)))
        self.count += len(entries)
        if self._keep:
            self.entries += entries
        self._unwritten += entries
        return self.count

    def flush(self) -> None:
        if not self._unwritten:
            return
        lines, self._unwritten = encode_json_lines(self._unwritten), []
        unwritten = memoryview(sealed(lines))
        while unwritten:
            unwritten = unwritten[os.write(self._fd, unwritten) :]
        if self.copy:
            self.copy.write(lines)
            self.copy.flush()

    def close(self) -> None:
        os.close(self._fd)


@dataclass(frozen=True)
class Recording:
    """A journal as read back: its longest unbroken start, and what is wrong with the rest."""

    began: RunBegan
    entries: list[Entry]
    flaw: str | None


def read_journal(path: Path) -> Recording:
    entries: list[Entry] = []
    flaw = None
    try:
        with path.open("rb") as file:
            lines = (line for piece in file for line in piece.splitlines(keepends=True))
            for number, line in enumerate(lines, 1):
                line = line.removeprefix(b"\xef\xbb\xbf")
                if not line.strip():
                    continue
                if not entries:
                    _refuse_newer(path, line)
                try:
                    entry = _DECODER.decode(line)
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    torn = entries and not line.endswith((b"\n", b"\r"))  # as a killed lab leaves its last line
                    flaw = None if torn else f"line {number} of the journal is damaged ({error})"
                    break
                if not _is_intact(line, (entries[0] if entries else entry).record):
                    flaw = f"line {number} of the journal is damaged (it does not match its checksum)"
                    break
                # Past a hole, an oracle would take the lab's loss for the server's.
                if entry.seq != len(entries) + 1:
                    flaw = f"the journal has a hole: record {len(entries) + 1} is missing"
                    break
                entries.append(entry)
    except OSError as error:
        flaw = f"the journal cannot be read: {error.strerror}"
    if not entries or not isinstance(entries[0].record, RunBegan):
        flaw = "the journal does not start with a run_began record" if entries else flaw or "the journal is empty"
        return Recording(RunBegan(scenario=UNKNOWN, target=UNKNOWN, baseline=""), [], flaw)
    if not flaw and not isinstance(entries[-1].record, RunEnded):
        flaw = "the run did not end: the lab was killed, or is still playing it"
    return Recording(entries[0].record, entries, flaw)


def _refuse_newer(path: Path, first_line: bytes) -> None:
    try:
        found = msgspec.json.decode(first_line)["record"]["format"]
    except (ValueError, msgspec.DecodeError, KeyError, TypeError):
        return
    # Under a wrong checksum, the number may be the damage.
    if isinstance(found, int) and found > FORMAT and _checksum_matches(first_line) is not False:
        raise InputError(f"{path}:1: {newer_format(found, FORMAT)}")
