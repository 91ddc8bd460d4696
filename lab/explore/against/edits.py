"""How one run's JSON differs from another's, place by place."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from lab.explore.against.seen import Strands
from lab.history.json_fields import field_of
from lab.history.text import encode_json
from lab.report.text import around_the_change
from lab.verdicts.differences import DIFFERENCE, SEEN
from lab.verdicts.signatures import signature

_NUMBER = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{6,}\b(?!\.\d)|-?\d+(\.\d+)?(e-?\d+)?")
_NAMED_ID = re.compile(r"<([^<>]*) \d+ (?:in|of) [^<>]*>")
_LABEL_CHARS = 80

Half = tuple[str, str, str, str | None]


def without_numbers(text: str) -> str:
    return _NUMBER.sub("#", text)


def without_ordinals(text: str) -> str:
    """Return a text in which a renamed id only says what kind it is."""
    return _NAMED_ID.sub(r"<\1>", text)


@dataclass(frozen=True)
class Edit:
    what: str
    whose: str
    place: str  # keys, and the labels of items; no positions, which a change elsewhere would move
    old: str | None  # None if only the second run has it
    new: str | None
    is_item: bool = False  # a whole object came or went

    @property
    def how(self) -> str:
        return "added" if self.old is None else "removed" if self.new is None else "changed"

    @property
    def rank(self) -> int:
        return SEEN.index(self.what)

    @property
    def signature(self) -> str:
        digest = hashlib.sha256(encode_json(self.key)).hexdigest()[:10]
        return signature(DIFFERENCE, self.what, {"at": self.place.strip() or ".", "change": digest, "how": self.how})

    @property
    def sentence(self) -> str:
        old, new = (each or "nothing" for each in around_the_change(self.old, self.new, _LABEL_CHARS))
        return f"In the {self.what} of {self.whose}{f', at {self.place}' if self.place else ''}, {old} became {new}."

    @cached_property
    def only_numbers(self) -> bool:
        return self.how == "changed" and without_numbers(self.old or "") == without_numbers(self.new or "")

    @cached_property
    def shape(self) -> tuple[str, ...]:
        return self.what, self.place, self.how, without_numbers(self.old or ""), without_numbers(self.new or "")

    @cached_property
    def key(self) -> tuple[str, ...]:
        """The same for edits that make the same change, in any schedule."""
        return (*self.shape[:3], self.old or "", self.new or "") if self.only_numbers else self.shape

    @cached_property
    def halves(self) -> frozenset[Half]:
        """What one run has and the other lacks. A number that varies must not hide the words that change beside it."""
        values = [each for each in (self.old, self.new) if each is not None]
        if self.is_item:
            return frozenset([(self.what, self.whose, self.place, None)])
        if self.how == "changed" and not self.only_numbers:
            values = [f"words {without_numbers(each)}" for each in values]
        elif self.how != "changed":
            values = [f"line {without_numbers(each)}" for each in values]
        return frozenset((self.what, self.whose, self.place, each) for each in values)


def label_of(item: object) -> str:
    """Return what kind of thing an item of a list is. Only items of one kind are taken for the same one, changed."""
    if not isinstance(item, dict):
        return ""
    words = [*map(item.get, ("role", "kind", "type", "name", "method")), field_of(item.get("function"), "name", str)]
    found = [word for word in words if isinstance(word, str) and word != "function"]
    return without_ordinals(" ".join(found[:2]))[:_LABEL_CHARS]


def edits_between(first: Strands, second: Strands) -> list[Edit]:
    found: dict[Edit, None] = {}
    for strand in dict.fromkeys([*first, *second]):
        like = first.get(strand, second.get(strand))
        for place, old, new, is_item in _edits(first.get(strand, type(like)()), second.get(strand, type(like)()), ""):
            found[Edit(*strand, place.removeprefix("."), old, new, is_item)] = None
    return list(found)


_Found = Iterator[tuple[str, str | None, str | None, bool]]


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _edits(old: Any, new: Any, place: str) -> _Found:
    if type(old) is type(new) and old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in dict.fromkeys([*old, *new]):
            inside = f"{place}.{without_ordinals(key)}"
            if key in old and key in new:
                yield from _edits(old[key], new[key], inside)
            else:
                yield _one_sided(inside, old[key], is_old=True) if key in old else _one_sided(inside, new[key])
    elif isinstance(old, list) and isinstance(new, list):
        yield from _in_lists(old, new, place)
    elif isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
        yield from _in_lists(old.split("\n"), new.split("\n"), place)
    else:
        yield place, _shown(old), _shown(new), False


def _one_sided(place: str, value: object, *, is_old: bool = False) -> tuple[str, str | None, str | None, bool]:
    is_item = isinstance(value, dict | list)
    return (place, _shown(value), None, is_item) if is_old else (place, None, _shown(value), is_item)


def _in_lists(old: Sequence[Any], new: Sequence[Any], place: str) -> _Found:
    """Line up the items that are alike, and between them those of one kind. The others came or went."""

    def inside(item: object) -> str:
        return f"{place}[{label}]" if (label := label_of(item)) else place

    for left, right in _aligned(old, new, [lambda each: without_numbers(_shown(each)), label_of]):
        if left and right:
            yield from _edits(left[0], right[0], inside(left[0]))
        elif left:
            yield _one_sided(inside(left[0]), left[0], is_old=True)
        else:
            yield _one_sided(inside(right[0]), right[0])


def _aligned(old: Sequence[Any], new: Sequence[Any], keys: Sequence[Any]) -> Iterator[tuple[Sequence[Any], ...]]:
    """Yield pairs of lists with one item or none. Each of `keys` matches what the one before it has left."""
    if not (old and new and keys):
        yield from (([each], []) for each in old)
        yield from (([], [each]) for each in new)
        return
    matcher = SequenceMatcher(None, list(map(keys[0], old)), list(map(keys[0], new)))
    for tag, first, last, start, end in matcher.get_opcodes():
        if tag == "equal":
            yield from (([left], [right]) for left, right in zip(old[first:last], new[start:end], strict=True))
        else:
            yield from _aligned(old[first:last], new[start:end], keys[1:])
