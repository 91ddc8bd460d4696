"""Reading JSON that nobody vouches for."""

import json
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TypeVar

T = TypeVar("T")


def load_json(text: str) -> object:
    """None if it is no JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def field_of(holder: object, name: str, kind: type[T]) -> T | None:
    """None if it is missing or of another type."""
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) and (kind is not int or abs(value) < 2**62) else None  # type: ignore[arg-type]


def part_like(document: object, pattern: object) -> object:
    """The document with only the keys that the pattern has. It equals the pattern if the two agree."""
    if isinstance(document, dict) and isinstance(pattern, dict):
        return {key: part_like(document.get(key), wanted) for key, wanted in pattern.items()}
    if isinstance(document, list) and isinstance(pattern, list):
        patterns = [*pattern, *(pattern[-1:] or [{}]) * len(document)]  # items past its end are cut like its last
        return [part_like(item, wanted) for item, wanted in zip(document, patterns, strict=False)]
    is_same_number = type(document) in (int, float) and type(pattern) in (int, float) and document == pattern
    return pattern if is_same_number else document


def parts_in_order(documents: Iterable[object], patterns: Sequence[object]) -> list[object]:
    """The patterns, for as long as each agrees with a later document than the one before it did."""
    left = iter(documents)
    return list(takewhile(lambda pattern: any(part_like(each, pattern) == pattern for each in left), patterns))


def value_at(document: object, place: str) -> object:
    """`place` is keys and list positions, as in `items.0.id`; -1 is the last. None if there is nothing."""
    for key in place.split("."):
        if isinstance(document, list):
            by_position = {str(number): document[number] for number in range(-len(document), len(document))}
            document = by_position.get(key)
        else:
            document = field_of(document, key, object)
    return document
