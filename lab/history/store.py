"""The store: a folder for each run. The journals are the record; everything else can be made again."""

import os
import secrets
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from lab.errors import Blocked, InputError, unknown
from lab.history.room import SHORTAGE_ERRORS, TO_BEGIN, shortage


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def journal(self) -> Path:
        return self.path / "journal.jsonl"

    @property
    def schedule(self) -> Path:
        return self.path / "schedule.yaml"

    @property
    def recording(self) -> Path:
        return self.path / "recorded.yaml"

    @property
    def page(self) -> Path:
        return self.path / "report.html"

    @property
    def postmortem(self) -> Path:
        return self.path / "postmortem.md"

    @property
    def target(self) -> Path:
        return self.path / "target.json"

    @property
    def result(self) -> Path:
        return self.path / "result.json"

    @property
    def coverage(self) -> Path:
        return self.path / "coverage.txt"

    @property
    def lab_log(self) -> Path:
        return self.path / "lab.log"

    @property
    def storage(self) -> Path:
        return self.path / "storage"

    def database_log(self, name: str) -> Path:
        return self.path / f"{name}.log"

    def client_log(self, observer: str) -> Path:
        return self.path / f"{observer}.client.log"

    def server_log(self, server: str) -> Path:
        return self.path / f"{server}.server.log"


def fresh_id() -> str:
    """Ids sort by the time at which they were made."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(2)}"


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.database = self.path / "history.duckdb"
        self.differences = self.path / "differences.json"  # those that `run --against` found last
        self._runs = self.path / "runs"

    @property
    def against(self) -> "Store":
        """For the runs that were made only to be compared."""
        return Store(self.path / "against")

    def exists(self) -> bool:
        return os.path.isdir(self._runs)

    def create(self) -> None:
        try:
            fresh = not self.path.exists()
            self._runs.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self._runs).close()
            if fresh:
                (self.path / ".gitignore").write_text("*\n")
        except OSError as error:
            kind = Blocked if error.errno in SHORTAGE_ERRORS else InputError
            raise kind(f"cannot write to the store {self.path}: {error.strerror}") from None

    def check_room(self) -> None:
        if lacking := shortage(self.path, TO_BEGIN):
            raise Blocked(lacking)

    def new_run(self) -> RunFolder:
        folder = self.run(fresh_id())
        folder.path.mkdir()
        return folder

    def run(self, run_id: str) -> RunFolder:
        return RunFolder(self._runs / run_id)

    def runs(self) -> list[RunFolder]:
        journals = self._runs.glob("*/journal.jsonl") if self.exists() else ()
        return [RunFolder(journal.parent) for journal in sorted(journals)]

    def find(self, word: str) -> RunFolder:
        """By id, folder, journal or `latest`."""
        runs = self.runs()
        if word == "latest" and runs:
            return runs[-1]
        if found := [run for run in runs if run.id == word]:
            return found[0]
        folder = RunFolder(Path(word).absolute())
        if RunFolder(folder.path.parent).journal == folder.path:
            folder = RunFolder(folder.path.parent)
        if word and os.path.isfile(folder.journal):  # unlike Path's, these take any text
            return folder
        if word and os.path.isdir(folder.path):
            raise InputError(f"{word} is not a run's folder: it has no {folder.journal.name}")
        if not runs:
            raise InputError(f"no run {word[:200]!r}: the store {self.path} has no runs")
        raise InputError(unknown("run", word, [run.id for run in runs[-5:]] + ["latest"]))
