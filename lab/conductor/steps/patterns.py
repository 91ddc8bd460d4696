"""A `null` in a pattern matches a key that is missing, so a misspelt key would match any answer."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher


def doubt_about(document: object, pattern: object) -> str | None:
    """Return why a match proves nothing, or None if it is sound."""
    if misspelt := next(_misspelt(document, pattern), None):
        return misspelt
    if isinstance(document, dict) and isinstance(pattern, dict) and pattern and not pattern.keys() & document.keys():
        return f"it has none of the pattern's keys ({', '.join(map(repr, pattern))})"
    return None


def _misspelt(document: object, pattern: object) -> Iterator[str]:
    if isinstance(document, list) and isinstance(pattern, list):
        for item, wanted in zip(document, pattern, strict=False):
            yield from _misspelt(item, wanted)
    elif isinstance(document, dict) and isinstance(pattern, dict):
        for key, wanted in pattern.items():
            if key in document:
                yield from _misspelt(document[key], wanted)
            elif close := [other for other in document if other not in pattern and _is_slip(key, other)]:
                yield f"it has no {key!r}, but has {close[0]!r}"


def _is_slip(key: str, other: str) -> bool:
    """Return whether two keys differ by one letter more, less, wrong or out of place, and not in a number."""
    if re.findall(r"\d+", key) != re.findall(r"\d+", other):
        return False
    first, second = (re.sub("[-_]", "", each).casefold() for each in (key, other))
    shared = sum(block.size for block in SequenceMatcher(None, first, second).get_matching_blocks())
    return shared >= 3 and len(first) + len(second) - 2 * shared <= 2
