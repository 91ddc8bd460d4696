"""Text from a history stays text: no escape code or stray surrogate reaches a terminal or an XML file."""

import re
from itertools import takewhile

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def inert(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, most: int = 100) -> str:
    text = " ".join(text[: most * 4].split())
    return text if len(text) <= most else text[: most - 3] + "..."


def duration(seconds: float) -> str:
    """Roughly, as for a guess."""
    if seconds < 90:
        return f"about {max(5, 5 * round(seconds / 5))} s"
    return f"about {seconds / 60:.0f} min" if seconds < 2 * 3600 else f"about {seconds / 3600:.0f} h"


def counted(count: int, thing: str, things: str = "") -> str:
    return f"{count:,} {thing if count == 1 else things or thing + 's'}"


def around_the_change(old: str | None, new: str | None, most: int) -> tuple[str | None, str | None]:
    """Return two texts cut to about `most` characters, from a little before they part."""
    is_long = max(len(old or ""), len(new or "")) > most
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old or "", new or "", strict=False)))
    start = max(0, shared - most // 4) if is_long else 0

    def cut(text: str) -> str:
        return "..." * bool(start) + text[start : start + most] + "..." * (len(text) > start + most)

    return old and cut(old), new and cut(new)
