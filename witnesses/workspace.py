"""The workspace witness: each time that an effect's line turns up in its file, the effect has happened."""

from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from witnesses.hooks import Record
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued
from witnesses.storage import file_text


class WorkspaceWitness:
    """`performer` is as for the effect sink."""

    def __init__(self, performer: Callable[[EffectIssued], str], record: Record) -> None:
        self._performer, self._record = performer, record
        self._issued: dict[Path, list[EffectIssued]] = defaultdict(list)
        self._seen: Counter[str] = Counter()  # by token
        self._looking = False

    def watch(self, path: Path, issued: EffectIssued) -> None:
        self._record(issued)
        self._issued[path].append(issued)

    def look(self) -> None:
        """Nothing announces a write. To look before each other record puts the effect in its place among them."""
        if self._looking:
            return
        self._looking = True
        try:
            for path, effects in self._issued.items():
                text = file_text(path) or ""
                for issued in effects:
                    while self._seen[issued.token] < text.count(issued.token):
                        self._seen[issued.token] += 1
                        arrival = self._record(EffectArrived(issued.token, self._performer(issued)))
                        self._record(EffectHappened(arrival))
                        self._record(EffectEnded(arrival, hung_up=False))
        finally:
            self._looking = False
