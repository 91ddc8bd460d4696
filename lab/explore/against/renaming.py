"""Takes out of a run what is fresh each time. An id is named after the place that has it first, so that two runs agree
where the same things refer to each other, and one more event does not rename all that follow."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from lab.explore.against.edits import label_of
from lab.explore.against.seen import Strands

_UUID = r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}"
_CIPHERTEXT = r"(?=[A-Za-z_-]*[0-9])(?=[0-9a-z_-]*[A-Z])[A-Za-z0-9_-]{80,2000}=*"
_RANDOM_WORD = r"[0-9a-f]{16,64}|(?=[A-Za-z]*[0-9])(?=[0-9]*[A-Za-z])[A-Za-z0-9]{16,64}"
_ID = re.compile(rf"(?<![A-Za-z0-9])({_UUID}|{_RANDOM_WORD})(?![A-Za-z0-9])")
_MASKS = [
    (re.compile(pattern), mask)
    for pattern, mask in (
        (rf"(?<![A-Za-z0-9_-]){_CIPHERTEXT}", "<ciphertext>"),
        (r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?", "<time>"),
        (r"(127\.0\.0\.1|localhost):\d+", r"\1:<port>"),
        (r"/faultlab-[a-z0-9_]{8}\b", "/<scratch>"),
    )
]
_EPOCH = re.compile(r"(?<![\w.-])(\d{10})(\d{3}){0,3}(\.\d+)?(?![\w-])")
_DAY_S = 24 * 3600
_LEAST_FRESH_NUMBER = 10**8  # as an effect's is


@lru_cache(maxsize=4096)  # each prompt repeats the ones before it
def _masked(text: str) -> tuple[str, ...]:
    """Return the pieces of a text. Every second one looks like an id."""
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return tuple(_ID.split(text))


class Renamer:
    def __init__(self, given: Mapping[str, str], *, schedule: str, began: float) -> None:
        """`given` has the names of the lab's own ids and folders. What the `schedule` spells out is not fresh."""
        self._schedule, self._began = schedule, began
        self._names = {each.replace("-", ""): name for each, name in given.items() if _ID.fullmatch(each)}
        self._texts = sorted(
            ((text, name) for text, name in given.items() if text and not _ID.fullmatch(text)),
            key=lambda pair: -len(pair[0]),
        )
        self._counts: Counter[tuple[tuple[str, str], str]] = Counter()

    def strands(self, strands: Strands) -> Strands:
        for (what, whose), items in strands.items():
            for item in items if what == "events" else ():  # an event's id is its own, though another has it first
                if isinstance(item, dict):
                    self._value(item.get("id"), (what, whose), label_of(item) or "event")
        return {strand: self._value(value, strand, "id") for strand, value in strands.items()}

    def _value(self, value: object, strand: tuple[str, str], place: str) -> object:
        if isinstance(value, str):
            return self._text(value, strand, place)
        if isinstance(value, dict):
            return {self._text(key, strand, place): self._value(value[key], strand, key) for key in sorted(value)}
        if isinstance(value, list):
            return [self._value(each, strand, place) for each in value]
        if isinstance(value, int | float) and abs(value) >= _LEAST_FRESH_NUMBER:
            named = self._text(str(value), strand, place)
            return value if named == str(value) else f"{named} as a number"
        return value

    def _time_in(self, number: re.Match[str]) -> str:
        """Mask a number that is about the time of the run, in seconds or any smaller unit."""
        return "<time>" if abs(int(number[1]) - self._began) < _DAY_S else number[0]

    def _text(self, text: str, strand: tuple[str, str], place: str) -> str:
        for fresh, name in self._texts:
            text = text.replace(fresh, name)
        pieces = list(_masked(_EPOCH.sub(self._time_in, text)))
        pieces[1::2] = [self._name(each, strand, place) for each in pieces[1::2]]
        return "".join(pieces)

    def _name(self, fresh: str, strand: tuple[str, str], place: str) -> str:
        if fresh in self._schedule:
            return fresh
        if (key := fresh.replace("-", "")) not in self._names:
            place = "id" if _ID.search(place) else place
            self._counts[strand, place] += 1
            self._names[key] = f"<{place} {self._counts[strand, place]} in {strand[0]} of {strand[1]}>"
        return self._names[key]
