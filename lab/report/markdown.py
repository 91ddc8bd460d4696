"""Markdown in which text from a history stays text."""

import re
from collections.abc import Iterable, Sequence

from lab.report.text import inert


def escaped(text: str) -> str:
    """On one line, with nothing that a renderer would take for markup, a link or a mention."""
    flat = " ".join(inert(text).split())
    return re.sub(
        r"[\\`*\[\]<>|~&$@!#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )", r"\\\g<0>", flat
    )


def block(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{inert(text).rstrip()}\n{fence}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(map(escaped, row)) for row in (headings, *rows)]
    return "\n".join(f"| {line} |" for line in (lines[0], " | ".join(["---"] * len(headings)), *lines[1:]))
