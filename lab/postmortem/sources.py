"""Finds the conversations in what people really have: folders, archives and saved answers of the REST history.

Nothing is written, and an archive is never unpacked: its names are only names.
"""

import json
import os
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from lab.errors import InputError
from lab.history.text import decode_text
from lab.targets.openhands import api, storage
from lab.targets.openhands.wire import load, read_event

MAX_BYTES = 2**30
MAX_FILES = 1_000_000
_MOST_GAPS_NAMED = 20
_JUNK = ("__MACOSX", "node_modules", ".git")
_Files = Mapping[PurePosixPath, Callable[[], bytes]]
_BROKEN = (OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, NotImplementedError)


@dataclass
class Found:
    """One conversation. An event is the JSON that the server wrote."""

    name: str
    source: str
    events: list[tuple[int, dict[str, Any]]] = field(default_factory=list)
    settings: list[object] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    whole: bool = True


def find(paths: Sequence[Path]) -> Iterator[Found]:
    """Loose files are the pages of one conversation."""
    loose: dict[PurePosixPath, Callable[[], bytes]] = {}
    for path in paths:
        try:
            if path.is_dir():
                yield from _in(_folder(path), path)
            elif zipfile.is_zipfile(path) or path.suffix.lower() == ".zip":
                with zipfile.ZipFile(path) as archive:
                    yield from _in(_archive(archive, path), path)
            else:
                _within_limits(path, 1, path.stat().st_size)
                loose[PurePosixPath(path)] = partial(_read, path)
        except _BROKEN as error:
            raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if loose:
        yield _saved_history(loose, next(iter(loose)).stem, str(next(iter(loose))))


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES)


def _within_limits(path: Path, count: int, size: int) -> None:
    if count > MAX_FILES:
        raise InputError(f"{path}: more files than the limit of {MAX_FILES:,}")
    if size > MAX_BYTES:
        raise InputError(f"{path}: more than the limit of {MAX_BYTES >> 30} GiB, unpacked")


def _wanted(name: PurePosixPath) -> bool:
    hidden = name.name.startswith(".") or set(name.parts) & set(_JUNK)
    return name.suffix.lower() in (".json", ".jsonl", ".ndjson") and not hidden


def _folder(root: Path) -> _Files:
    files, base = {}, root.resolve()
    top = (
        base.parent.parent if base.name == storage.EVENTS_FOLDER else base.parent
    )  # so that names hold the conversation's
    for parent, folders, names in os.walk(base):
        folders[:] = sorted(set(folders) - set(_JUNK))
        inside = PurePosixPath(os.path.relpath(parent, top))
        for name in names:
            if _wanted(inside / name) and os.path.isfile(path := os.path.join(parent, name)):
                files[inside / name] = partial(_read, Path(path))
        _within_limits(root, len(files), 0)
    return files


def _archive(archive: zipfile.ZipFile, path: Path) -> _Files:
    """An entry is never read past the size that it declares."""
    entries = archive.infolist()
    _within_limits(path, len(entries), sum(each.file_size for each in entries))

    def read(entry: zipfile.ZipInfo) -> bytes:
        with archive.open(entry) as file:
            return file.read(entry.file_size)

    names = ((PurePosixPath(each.filename.replace("\\", "/")), each) for each in entries)
    return {name: partial(read, entry) for name, entry in names if _wanted(name)}


def _in(files: _Files, path: Path) -> Iterator[Found]:
    homes: dict[PurePosixPath, dict[str, Callable[[], bytes]]] = defaultdict(dict)
    for name, read in files.items():
        if storage.event_files([inner := f"{storage.EVENTS_FOLDER}/{name.name}"]):
            homes[name.parent.parent if name.parent.name == storage.EVENTS_FOLDER else name.parent][inner] = read
        elif name.name in storage.SETTINGS_FILES:
            homes[name.parent][name.name] = read
    for home, own in sorted(homes.items()):
        yield _stored(own, home.name if home.name.strip(".") else path.stem, path)
    if not homes:
        if not files:
            raise InputError(f"{path} holds no conversation: no {storage.EVENTS_FOLDER}/ folder, and no saved history")
        yield _saved_history(dict(sorted(files.items())), path.stem, str(path))


class _Texts:
    def __init__(self, source: str) -> None:
        self._source, self._size = Path(source), 0

    def of(self, name: object, read: Callable[[], bytes]) -> tuple[str, str]:
        """A file's text, or else what is wrong with it."""
        try:
            data = read()
        except _BROKEN as error:
            return "", f"{name} cannot be read ({getattr(error, 'strerror', None) or error})"
        self._size += len(data)
        _within_limits(self._source, 1, self._size)
        try:
            text = decode_text(data, str(name))
        except InputError:
            return "", f"{name} is torn, or is not UTF-8 or UTF-16 text"
        return text, "" if text.strip("\0 \n") else f"{name} is empty"


def _stored(files: Mapping[str, Callable[[], bytes]], name: str, path: Path) -> Found:
    found, texts, expected = Found(name, str(path)), _Texts(str(path)), 0
    found.settings = [load(texts.of(each, files[each])[0]) for each in storage.SETTINGS_FILES if each in files]
    for file in storage.event_files(files):
        missing = range(expected, file.position)
        found.damage += [f"{storage.event_name(position)} is missing" for position in missing[:_MOST_GAPS_NAMED]]
        found.damage += [f"{len(missing) - _MOST_GAPS_NAMED} more event files are missing"] * (
            len(missing) > _MOST_GAPS_NAMED
        )
        text, trouble = texts.of(file.name, files[file.name])
        if isinstance(raw := load(text), dict) and read_event(raw):
            found.events.append((file.position, raw))
        else:
            found.damage.append(trouble or f"{file.name} is torn, or holds no event")
        expected = file.position + 1
    found.whole = not found.damage
    return found


def _saved_history(files: _Files, name: str, source: str) -> Found:
    found, texts = Found(name, source), _Texts(source)
    events: dict[str, dict[str, Any]] = {}
    promised = set()
    pages: list[list[dict[str, Any]]] = []
    for file, read in files.items():
        text, trouble = texts.of(file, read)
        found.damage += filter(None, [trouble])
        pages.append([])
        for line, document in _documents(text):
            items, following = api.saved_events(document)
            good = [each for each in items if read_event(each)]
            if len(good) < len(items):
                found.damage.append(f"{file}:{line} is torn, or is not an event, a list of events or a page of them")
            promised |= {following} - {None}
            if good and good[0] is not document:
                pages += [good, []]
            else:
                pages[-1] += good
    if not any(pages):
        raise InputError(
            f"{found.damage[0] if found.damage else source + ' holds no event'}; there is nothing to import"
        )
    ordered = [page[::-1] if _stamp(page[0]) > _stamp(page[-1]) else page for page in pages if page]
    for page in sorted(ordered, key=lambda page: _stamp(page[0])):
        events |= {each["id"]: each for each in page if each["id"] not in events}
    found.events = list(enumerate(events.values()))
    found.damage += [
        f"the page that begins with event {each} is missing" for each in sorted(map(str, promised - events.keys()))
    ]
    first = next(
        filter(None, (e for e in map(read_event, events.values()) if e and e.kind not in ("state", "status"))), None
    )
    found.whole = not found.damage and bool(first and first.kind == "system")
    return found


def _stamp(event: dict[str, Any]) -> str:
    return str(event.get("timestamp", ""))


def _documents(text: str) -> Iterator[tuple[int, object]]:
    """JSON values one after another, each with its line. After one that is broken, the next line that can begin one."""
    decoder, start, line, counted = json.JSONDecoder(), 0, 1, 0
    while (match := re.compile(r"[^\s\ufeff,]").search(text, start)) is not None:
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        end = text.find("\n", counted)
        if text.startswith(("```", "//", "# "), counted):  # as when it was pasted from a ticket
            start = end if end > 0 else len(text)
            continue
        alone = load(text[counted:end]) if end > 0 else None
        try:
            document, start = (alone, end) if alone is not None else decoder.raw_decode(text, counted)
        except (ValueError, RecursionError):
            following = re.compile(r"\n[\[{]").search(text, counted)
            document, start = None, following.start() if following else len(text)
        yield line, document
