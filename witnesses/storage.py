"""The storage witness: reads a conversation's folder without the server's help."""

import os
from pathlib import Path
from stat import S_ISREG

from witnesses.hooks import Record
from witnesses.records import StorageRead


class StorageWitness:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._stamps: dict[Path, tuple[int, int, int]] = {}

    def read(self, conversation: str, folder: Path) -> None:
        files, changed = [], {}
        for parent, _, names in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                name = str(path.relative_to(folder))
                try:
                    stat = path.lstat()
                    stamp = (stat.st_ino, stat.st_size, stat.st_mtime_ns)
                    if self._stamps.get(path) != stamp:
                        changed[name] = path.read_bytes().decode(errors="replace") if S_ISREG(stat.st_mode) else ""
                except FileNotFoundError:  # a live server renames its temporary files away
                    continue
                self._stamps[path] = stamp
                files.append(name)
        self._record(StorageRead(conversation, folder.is_dir(), tuple(sorted(files)), changed))
