"""Reading JSON that nobody vouches for."""

import json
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
