"""Guides an exploration by coverage: it keeps the schedules that enter new functions, and varies them.

Which functions a run enters depends on timing, and so does when its result comes. So the corpus says from which
schedule on each of its entries may be used, and a seed with its stored corpus gives the same schedules again.
"""

import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import msgspec
from msgspec import Struct

from lab.errors import InputError, newer_format
from lab.explore.code_coverage import notes_of
from lab.explore.vary import vary
from lab.history.store import RunFolder
from lab.history.text import write_json
from lab.runner.batch import Runner
from lab.schedule.drafts import Draft, from_text

_FORMAT = 1
_KEPT_SHARE = 0.4
_FRESH_AT_FIRST = 6


class Entry(Struct, frozen=True, kw_only=True):
    since: int  # the first schedule that may be made from it
    text: str
    gain: int  # how many functions it was the first to enter
    shared: list[str]  # the functions that two of its threads entered


class Corpus(Struct, kw_only=True):
    format: int = _FORMAT
    made: int = 0  # schedules
    entered: set[str] = set()
    entries: list[Entry] = []


def guided_schedules(corpus: Corpus, seed: int, fresh: Iterator[Draft]) -> Iterator[Draft]:
    """Yield fresh schedules and variations of the corpus, which may grow meanwhile."""
    for number in count(1):
        rng = random.Random(f"{seed}/{number}/guide")
        usable = [entry for entry in corpus.entries if entry.since <= number]
        corpus.made = max(corpus.made, number)
        if number > _FRESH_AT_FIRST and usable and rng.random() < _KEPT_SHARE:
            [entry] = rng.choices(usable, [min(each.gain, 40) for each in usable])
            draft = vary(from_text(entry.text), entry.shared, rng)
        elif number > _FRESH_AT_FIRST:
            draft = vary(next(fresh), (), rng)
        else:
            draft = next(fresh)
        yield draft | {"about": f"Schedule {number} of seed {seed}, guided."}


class Guide:
    def __init__(self, runner: Runner, target: str, seed: int) -> None:
        self._runner, self._seed = runner, seed
        self._functions = {function.place: function for function in runner.supplies.code(target).functions}
        self._file = runner.options.store.path / "explored" / f"{runner.adapter.name}-{seed}.json"
        self._corpus = _read(self._file)
        self._learned = 0  # results

    def schedules(self, fresh: Iterator[Draft]) -> Iterator[Draft]:
        for draft in guided_schedules(self._corpus, self._seed, fresh):
            self.learn()
            yield draft

    def learn(self) -> None:
        """Grow the corpus from the runs that have ended since the last call."""
        corpus = self._corpus
        for result in self._runner.results[self._learned :]:
            notes = notes_of(result)
            functions = [self._functions[place] for place in notes.entered if place in self._functions]
            new = {f"{function.file} {function.name}" for function in functions} - corpus.entered
            if new and not result.is_blocked:
                corpus.entered |= new
                shared = sorted({function.name for function in functions if function.place in notes.shared})
                text = RunFolder(Path(result.dir)).schedule.read_text(encoding="utf-8")
                corpus.entries.append(Entry(since=corpus.made + 1, text=text, gain=len(new), shared=shared))
        self._learned = len(self._runner.results)
        if self._runner.options.store.exists():
            self._file.parent.mkdir(exist_ok=True)
            write_json(self._file, corpus)


def _read(file: Path) -> Corpus:
    if not file.exists():
        return Corpus()
    try:
        corpus = msgspec.json.decode(file.read_bytes(), type=Corpus)
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: not a corpus ({error}); move it away to start this seed afresh") from None
    if corpus.format > _FORMAT:
        raise InputError(f"{file}: {newer_format(corpus.format, _FORMAT)}")
    return corpus
