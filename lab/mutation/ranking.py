"""Which scenarios are the likeliest to catch a mutant.

Nearly every scenario runs the code that starts a conversation, so running the mutant's line says little. A scenario
ranks higher if it runs rare lines of the mutant's function, if it runs rare lines anywhere that have the mutant's
words, and if it has those words itself.
"""

import linecache
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from lab.mutation.ledger import Trial
from lab.mutation.mutants import Mutant
from lab.schedule.catalog import Scenario

_STEM_CHARS = 5  # so that `condense` and `condenser` are one word
_NEARBY_LINES = 40


def _words(text: str) -> set[str]:
    return {word.lower()[:_STEM_CHARS] for word in re.findall("[A-Za-z][a-z]{2,}", text)}


def _shares(scores: Mapping[str, float]) -> dict[str, float]:
    best = max(scores.values(), default=0) or 1
    return {name: score / best for name, score in scores.items()}


class Ranking:
    def __init__(self, surveyed: Iterable[tuple[Scenario, Trial]], root: Path) -> None:
        """Each trial is a run without a mutant. `root` is the folder of the target's code."""
        self._scenarios: dict[str, Scenario] = {}
        self._seconds: dict[str, float] = {}
        self._runners: dict[str, list[str]] = defaultdict(list)  # by line, the scenarios that run it
        self._mentions: dict[str, list[str]] = defaultdict(list)  # by word, the scenarios that have it
        self._lines: dict[str, list[str]] = defaultdict(list)  # by word, the lines that have it
        for scenario, trial in surveyed:
            self._scenarios[scenario.name], self._seconds[scenario.name] = scenario, trial.seconds
            for line in trial.lines:
                self._runners[line].append(scenario.name)
            for word in _words(f"{scenario.name} {scenario.text}"):
                self._mentions[word].append(scenario.name)
        for line in self._runners:
            file, _, number = line.rpartition(":")
            for word in _words(linecache.getline(str(root / file), int(number))):
                self._lines[word].append(line)

    def order(self, mutant: Mutant) -> list[Scenario]:
        """Those that run its line. Each scenario makes the next of its family count for less."""
        reaching = {name for place in mutant.places for name in self._runners.get(place, ())}
        words = _words(f"{mutant.before} {mutant.edit.function} {Path(mutant.edit.file).stem}")
        around = range(max(mutant.line - _NEARBY_LINES, mutant.edit.function_line), mutant.last_line + _NEARBY_LINES)
        nearby = self._by_lines(Counter(f"{mutant.edit.file}:{number}" for number in around), reaching)
        mentioning: dict[str, float] = dict.fromkeys(reaching, 0.0)
        weights: dict[str, float] = defaultdict(float)
        for word in sorted(words):
            for line in self._lines.get(word, ()):
                weights[line] += 1 / len(self._lines[word])
            for name in reaching.intersection(self._mentions.get(word, ())):
                mentioning[name] += math.log(len(self._scenarios) / len(self._mentions[word]))
        parts = (nearby, self._by_lines(weights, reaching), _shares(mentioning))
        worth = {name: sum(part[name] for part in parts) / (1 + self._seconds[name] / 10) for name in reaching}
        families: Counter[str] = Counter()
        for name in sorted(worth, key=lambda name: (-round(worth[name], 6), name)):
            family = name.rpartition("/")[0]
            worth[name] *= 0.7 ** families[family]
            families[family] += 1
        return [self._scenarios[name] for name in sorted(worth, key=lambda name: (-round(worth[name], 6), name))]

    def _by_lines(self, weights: Mapping[str, float], reaching: set[str]) -> dict[str, float]:
        """A line's weight is divided among the scenarios that run it."""
        scores = dict.fromkeys(reaching, 0.0)
        for line, weight in weights.items():
            for name in reaching.intersection(runners := self._runners.get(line, ())):
                scores[name] += weight / len(runners)
        return _shares(scores)
