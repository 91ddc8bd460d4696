"""An incident's conversations, and the JSON files of the folder or archive that they come in, within limits.

Nothing is written, and an archive is never unpacked: its names are only names.
"""

import json
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, runtime_checkable

from lab.errors import InputError
from lab.history.json_fields import load_json
from lab.history.text import decode_text

MAX_BYTES = 2**30
MAX_FILES = 1_000_000
BROKEN = (
    *(OSError, EOFError, RuntimeError, NotImplementedError, ValueError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)
_JUNK = ("__MACOSX", "node_modules", ".git")

Read = Callable[[], bytes]
Files = Mapping[PurePosixPath, Read]


@runtime_checkable
class Incidents(Protocol):
    """An agent whose saved conversations `import` can read. It also needs `RawTraffic.event_in`."""

    final_tool: str | None  # with which its model ends a run

    def find_conversations(self, paths: Sequence[Path]) -> Iterator["Found"]: ...

    def skeleton(self, raw: dict[str, Any], label: Callable[[str], str]) -> dict[str, Any]:
        """Return an event that reads as the same one, with a label in the place of each free text."""


@dataclass
class Found:
    """One conversation. An event is the JSON that the server wrote."""

    name: str
    source: str
    events: list[tuple[int, dict[str, Any]]] = field(default_factory=list)
    settings: list[object] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    whole: bool = True
    saved_status: str | None = None
    error: str = ""  # why it has no events, in the words of whoever saved it


def loose(path: Path) -> Files:
    _within_limits(path, 1, path.stat().st_size)
    return {PurePosixPath(path): partial(_read, path)}


def in_folder(root: Path) -> Files:
    """Return a folder's JSON files. Names start at its parent, which names the conversation of an events folder."""
    files, base = {}, root.resolve()
    top = base.parent.parent
    for parent, folders, names in os.walk(base):
        folders[:] = sorted(set(folders) - set(_JUNK))
        inside, below = PurePosixPath(os.path.relpath(parent, top)), PurePosixPath(os.path.relpath(parent, base))
        for name in names:
            if _wanted(below / name) and os.path.isfile(path := os.path.join(parent, name)):
                files[inside / name] = partial(_read, Path(path))
        _within_limits(root, len(files), 0)
    return files


def in_zip(archive: zipfile.ZipFile, path: Path) -> Files:
    """Return a zip archive's JSON files. An entry is never read past the size that it declares."""
    entries = archive.infolist()
    _within_limits(path, len(entries), sum(each.file_size for each in entries))

    def read(entry: zipfile.ZipInfo) -> bytes:
        with archive.open(entry) as file:
            return file.read(entry.file_size)

    names = ((PurePosixPath(each.filename.replace("\\", "/")), each) for each in entries)
    return {name: partial(read, entry) for name, entry in names if _wanted(name)}


def in_tar(path: Path) -> Files:
    """Return a tar archive's JSON files. They are kept in memory, as a compressed tar can only be read in order."""
    files: dict[PurePosixPath, Read] = {}
    size = 0
    with tarfile.open(path) as archive:
        for count, entry in enumerate(archive, 1):
            _within_limits(path, count, size := size + entry.size)
            if entry.isfile() and _wanted(name := PurePosixPath(entry.name)) and (file := archive.extractfile(entry)):
                files[name] = partial(bytes, file.read())
    return files


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _within_limits(path: Path, count: int, size: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{path}: more files than the limit of {MAX_FILES:,}")
    if size > MAX_BYTES:
        raise InputError(f"{path}: more than the limit of {MAX_BYTES >> 30} GiB, unpacked")


def _wanted(name: PurePosixPath) -> bool:
    hidden = name.name.startswith(".") or set(name.parts) & set(_JUNK)
    return name.suffix.lower() in (".json", ".jsonl", ".ndjson") and not hidden


class Texts:
    def __init__(self, source: str) -> None:
        self._source, self._size = Path(source), 0

    def of(self, name: object, read: Read) -> tuple[str, str]:
        """Return a file's text, or else what is wrong with it."""
        try:
            data = read()
        except BROKEN as error:
            return "", f"{name} cannot be read ({getattr(error, 'strerror', None) or error})"
        self._size += len(data)
        _within_limits(self._source, 1, self._size)
        try:
            text = decode_text(data, str(name))
        except InputError:
            return "", f"{name} is torn, or is not UTF-8 or UTF-16 text"
        return text, "" if text.strip("\0 \n") else f"{name} is empty"


def documents(text: str) -> Iterator[tuple[int, object]]:
    """Yield each JSON value with its line. After a broken one, go on at the next line that can begin one."""
    decoder, start, line, counted = json.JSONDecoder(), 0, 1, 0
    while (match := re.compile(r"[^\s\ufeff,]").search(text, start)) is not None:
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        end = text.find("\n", counted)
        if text.startswith(("```", "//", "# "), counted):  # as when it was pasted from a ticket
            start = end if end > 0 else len(text)
            continue
        alone = load_json(text[counted:end]) if end > 0 else None
        try:
            document, start = (alone, end) if alone is not None else decoder.raw_decode(text, counted)
        except (ValueError, RecursionError):
            following = re.compile(r"\n[\[{]").search(text, counted)
            document, start = None, following.start() if following else len(text)
        yield line, document
