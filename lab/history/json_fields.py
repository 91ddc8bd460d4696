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
