"""EDN, as Jepsen prints it. Values come back hashable: vectors and lists as tuples."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lab.history.formats.entries import Entry, Malformed, Word, from_fields, frozen_mapping, is_mapping

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|;.*|#_|#?\{|[\[\]()}"]|\\.\w*|[^\s,\[\]{}()";]+')
_NUMBER = re.compile(r"[-+]?[0-9]{1,100}(N|(\.[0-9]*)?([eE][-+]?[0-9]+)?M?)")
_CLOSERS = {"[": "]", "(": ")", "{": "}", "#{": "}"}
_END = object()
_MOST_DEPTH = 50


def values(text: str, most: int) -> tuple[list[Any], str]:
    """The first values of a text, and the rest of it."""
    found: list[Any] = []
    tokens = _Tokens(text, 0)
    while len(found) < most and (value := _value(tokens, None, 0)) is not _END:
        found.append(value)
    return found, text[tokens.end :].strip()


def read_entry(text: str, start: int, line: int) -> tuple[Entry | None, int]:
    """The map that begins at `start`, and where it ends."""
    discarded = text.startswith("#_", start)
    tokens = _Tokens(text, start + len("#_") if discarded else start)
    found = _value(tokens, None, 0)
    if discarded:
        return None, tokens.end
    if not is_mapping(found):
        raise Malformed("expected an EDN map, as in {:process 0, :type :invoke, :f :read, :value nil}")
    return from_fields(line, {key.text[1:]: value for key, value in found[1:] if isinstance(key, Word)}), tokens.end


class _Tokens:
    def __init__(self, text: str, start: int) -> None:
        self._matches, self.end = _TOKEN.finditer(text, start), start

    def __iter__(self) -> Iterator[str]:
        for match in self._matches:
            self.end = match.end()
            yield match[0]


def _value(tokens: _Tokens, closer: str | None, depth: int) -> Any:
    """The next value, or _END at the end of the collection or text that it would be in."""
    if depth > _MOST_DEPTH:
        raise Malformed(f"nested deeper than the limit of {_MOST_DEPTH} levels")
    for token in tokens:
        if token == closer:
            return _END
        if token in _CLOSERS:
            items = []
            while (item := _value(tokens, _CLOSERS[token], depth + 1)) is not _END:
                items.append(item)
            return _collection(token, items)
        if token in ("]", ")", "}", '"'):
            raise Malformed("a string is not closed" if token == '"' else f"a stray {token!r}")
        if token == "#_":
            if _value(tokens, closer, depth + 1) is _END:
                raise Malformed("#_ has nothing to discard")
        elif token[0] not in ";#" or token.startswith("##"):  # not a comment, nor a tag such as #inst
            return _atom(token)
    if closer:
        raise Malformed(f"it ends before its {closer!r}")
    return _END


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
