"""The errors that reach a user as a sentence, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from unicodedata import normalize


class InputError(Exception):
    """Bad usage or input (exit code 2)."""


class Blocked(Exception):
    """Something that a run needs is missing or did not happen (exit code 3)."""


def unknown(what: str, name: str, valid: Iterable[str]) -> str:
    """A sentence that refuses `name` and offers the nearest valid one."""
    names = sorted(valid)
    refusal = f"unknown {what} {name[:80]!r}"
    if not names:
        return f"{refusal}; none is declared"
    if same := [each for each in names if each.casefold() == normalize("NFKC", name[:80]).casefold()]:
        return f"{refusal}; did you mean {same[0]!r}?"
    if close := get_close_matches(name[:80], names, n=1):
        return f"{refusal}; did you mean {close[0]!r}?"
    nearest = get_close_matches(name[:80], names, n=1, cutoff=0)[0]
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return f"{refusal}; the nearest is {nearest!r} (valid: {listed})"


def newer_format(found: object, newest: int) -> str:
    return f"format {found} is newer than this faultlab reads ({newest}); upgrade faultlab"
