"""EDN, as Jepsen prints it. Values come back hashable: vectors and lists as tuples."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lab.history.formats.entries import Entry, Malformed, Word, from_fields, frozen_mapping

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;.*|#?\{|[\[\]()}"]|\\.\w*|[^\s,\[\]{}()";]+')
_NUMBER = re.compile(r"[-+]?[0-9]{1,100}(N|(\.[0-9]*)?([eE][-+]?[0-9]+)?M?)")
_CLOSERS = {"[": "]", "(": ")", "{": "}", "#{": "}"}
_MAP = Word("map")
_MOST_DEPTH = 50


def values(text: str) -> list[Any]:
    return _until(None, iter(_TOKEN.findall(text)), 0)


def read_line(number: int, text: str) -> Entry | None:
    """One map. The brackets of a vector that holds the whole history are passed over."""
    found = values(text.removeprefix("[").removesuffix("]"))
    if not found:
        return None
    if len(found) > 1 or not isinstance(found[0], tuple) or found[0][:1] != (_MAP,):
        raise Malformed("expected one EDN map, as in {:process 0, :type :invoke, :f :read, :value nil}")
    return from_fields(number, {key.text[1:]: value for key, value in found[0][1:] if isinstance(key, Word)})


def _until(closer: str | None, tokens: Iterator[str], depth: int) -> list[Any]:
    found: list[Any] = []
    for token in tokens:
        if token == closer:
            return found
        if token in _CLOSERS:
            if depth == _MOST_DEPTH:
                raise Malformed(f"nested deeper than the limit of {_MOST_DEPTH} levels")
            found.append(_collection(token, _until(_CLOSERS[token], tokens, depth + 1)))
        elif token in ("]", ")", "}", '"'):
            raise Malformed("a string is not closed" if token == '"' else f"a stray {token!r}")
        elif token[0] not in ";#":  # a comment, or a tag such as #inst
            found.append(_atom(token))
    if closer:
        raise Malformed(f"the line ends before its {closer!r}")
    return found


def _collection(opener: str, items: list[Any]) -> Any:
    if opener != "{":
        return frozenset(items) if opener == "#{" else tuple(items)
    if len(items) % 2:
        raise Malformed("a map has a key with no value")
    if len(set(items[::2])) * 2 != len(items):
        raise Malformed("a map has a key twice")
    return frozen_mapping(zip(items[::2], items[1::2], strict=True))


def _atom(token: str) -> Any:
    if token[0] == '"':
        try:
            return json.loads(token, strict=False) if "\\" in token else token[1:-1]
        except ValueError:
            raise Malformed(f"a bad escape in {token[:60]}") from None
    if token[0] != ":" and (number := _NUMBER.fullmatch(token)):
        return float(token.rstrip("M")) if number[2] or number[3] else int(token.rstrip("NM"))
    return None if token == "nil" else Word(token)
