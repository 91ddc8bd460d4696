"""Text from a history stays text: no escape code or stray surrogate reaches a terminal or an XML file."""

import re

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def inert(text: str) -> str:
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str, most: int = 100) -> str:
    text = " ".join(text[: most * 4].split())
    return text if len(text) <= most else text[: most - 3] + "..."
