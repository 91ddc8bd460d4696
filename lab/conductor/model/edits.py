"""Which files of the workspace a call that names no effect may add to, and with what text."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from lab.schedule.shapes import Json
from lab.translate.causes import is_plain

_MOST_PAIRS = 32  # of a file and a text; each is read before every record
_LONGEST_PATH = 255


def in_arguments(arguments: Mapping[str, Json], workspace: Path) -> tuple[list[Path], list[str]]:
    """Return the files that a tool's arguments name, and their other texts."""
    words = list(_strings(dict(arguments)))
    paths = {word: path for word in words if (path := _inside(word, workspace)) and _names_a_file(word, path)}
    return _bounded(list(paths.values()), [word for word in words if word not in paths])


def in_command(command: str, workspace: Path) -> tuple[list[Path], list[str]]:
    """Return the files that a plain list of commands appends to, and its other words."""
    if ">>" not in command or not is_plain(command):
        return [], []
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:  # it ends in a backslash
        return [], []
    named = [word for before, word in pairwise(words) if before == ">>"]
    if len(named) > 1:  # one of them may copy what another has added
        return [], []
    return _bounded([path for word in named if (path := _inside(word, workspace))], words)


def _strings(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _inside(word: str, workspace: Path) -> Path | None:
    if len(word.encode(errors="replace")) > _LONGEST_PATH or not word.isprintable():
        return None
    path = Path(os.path.normpath(workspace / word))
    return path if workspace in path.parents else None


def _names_a_file(word: str, path: Path) -> bool:
    return os.path.isabs(word) or path.is_file()


def _bounded(paths: list[Path], texts: list[str]) -> tuple[list[Path], list[str]]:
    """Leave out a text that another holds, since one call may then rightly add it twice. Keep the longest."""
    times = Counter(texts)
    own = [text for text in times if text.strip() and times[text] == 1]
    own = sorted(own, key=len, reverse=True)[: _MOST_PAIRS // max(1, len(paths))]
    return paths, [text for text in own if not any(text != other and text in other for other in own)]
