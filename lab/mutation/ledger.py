"""What has been played for one state of a target's code, so that no run is made twice. A line of JSON for each."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from lab.history.text import encode_json
from lab.schedule.catalog import Scenario


class Seen(Struct, frozen=True, kw_only=True):
    """A violation that is neither known nor an advisory."""

    contract: str
    code: str
    message: str


class Trial(Struct, frozen=True, kw_only=True):
    mutant: str  # empty for the run of the target as it is
    scenario: str  # its key
    rules: str  # the digest of the oracles that judged it
    run: str
    seconds: float
    started: bool  # a server became ready
    blocked: str | None
    seen: list[Seen]
    lines: list[str] = []  # that ran, of the target as it is


def key_of(scenario: Scenario) -> str:
    return f"{scenario.name} {hashlib.sha256(scenario.text.encode(errors='replace')).hexdigest()[:12]}"


class Ledger:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._trials: dict[tuple[str, str], list[Trial]] = {}
        for line in file.read_bytes().splitlines() if file.exists() else ():
            try:
                self._note(msgspec.json.decode(line, type=Trial))
            except ValueError:
                continue  # torn by a kill, so that run is made again

    def _note(self, trial: Trial) -> None:
        self._trials.setdefault((trial.mutant, trial.scenario), []).append(trial)

    def add(self, trial: Trial) -> None:
        self._note(trial)
        with self._file.open("ab") as file:
            file.write(b"\n" + encode_json(trial))

    def trials(self, mutant: str, scenario: Scenario) -> list[Trial]:
        return self._trials.get((mutant, key_of(scenario)), [])
