"""JSON Lines, or one array: an object for each invocation and for each ending."""

import json
from typing import Any

from lab.history.formats.entries import Entry, Malformed, Word, from_fields, frozen_mapping

_PLAIN = {str, int, type(None)}


def read_entry(text: str, start: int, line: int) -> tuple[Entry | None, int]:
    """The object that begins at `start`, and where it ends."""
    try:
        fields, end = _DECODER.raw_decode(text, start)
        if not isinstance(fields, dict):
            raise Malformed('expected an object, as in {"process": 0, "type": "invoke", "f": "read"}')
        plain = {name: each if type(each) in _PLAIN else _frozen(each) for name, each in fields.items()}
        return from_fields(line, plain), end
    except json.JSONDecodeError as error:
        raise Malformed(f"not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}") from None
    except RecursionError:
        raise Malformed("nested too deeply") from None
    except ValueError as error:
        raise Malformed(str(error)) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) != len(pairs):
        raise Malformed("an object has a key twice")
    return fields


def _frozen(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(value if _PLAIN.issuperset(map(type, value)) else map(_frozen, value))
    if isinstance(value, dict):
        return frozen_mapping((key, _frozen(each)) for key, each in value.items())
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return Word(str(value).lower()) if isinstance(value, bool) else value


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=Word)
