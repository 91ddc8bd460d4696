"""The storage witness: reads a conversation's folder without the server's help."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from stat import S_ISREG

from witnesses.hooks import Record
from witnesses.records import FileSeen, StorageRead, StorageSearched

_DISTINCTIVE_CHARS = 16  # a shorter text may turn up by chance, so it is sought only as a whole JSON string


class StorageWitness:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._stamps: dict[str, tuple[int, int, int]] = {}

    def read(self, conversation: str, folder: Path) -> None:
        files, changed = [], {}
        for parent, _, names in os.walk(folder):
            for path in (f"{parent}/{name}" for name in names):  # as text, since making a Path takes longer than a stat
                name = path.removeprefix(f"{folder}/")
                try:
                    stat = os.lstat(path)
                    stamp = (stat.st_ino, stat.st_size, stat.st_mtime_ns)
                    if self._stamps.get(path) != stamp:
                        data = Path(path).read_bytes() if S_ISREG(stat.st_mode) else b""
                        changed[name] = data.decode(errors="replace")
                except FileNotFoundError:  # a live server renames its temporary files away
                    continue
                self._stamps[path] = stamp
                files.append(name)
        self._record(StorageRead(conversation, folder.is_dir(), tuple(sorted(files)), changed))

    def look_at(self, conversation: str, name: str, path: Path) -> None:
        self._record(FileSeen(conversation, name, file_text(path)))

    def search(
        self, conversation: str, call: int, texts: Collection[str], folders: Iterable[Path], spared: Collection[Path]
    ) -> None:
        """Seeks the texts in every file under `folders`, but not in the folders that are `spared`."""
        forms = {form: text for text in texts for form in _forms(text)}
        found = []
        for folder in folders:
            for path in _files(folder, spared):
                content = file_text(path) or ""
                if text := next((text for form, text in forms.items() if form in content), None):
                    found.append((str(path.relative_to(folder.parent)), text))
        self._record(StorageSearched(conversation, call, len(texts), tuple(sorted(found))))


def _forms(text: str) -> set[str]:
    quoted = {json.dumps(text), json.dumps(text, ensure_ascii=False)}
    return quoted if len(text) < _DISTINCTIVE_CHARS else {text, *(each[1:-1] for each in quoted)}


def _files(folder: Path, spared: Collection[Path]) -> Iterator[Path]:
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if Path(parent, name) not in spared]
        yield from (Path(parent, name) for name in names)


def file_text(path: Path) -> str | None:
    """None unless it is a plain file."""
    try:
        return path.read_bytes().decode(errors="replace") if S_ISREG(path.lstat().st_mode) else None
    except OSError:
        return None
