"""JSON Lines: an object for each invocation and for each ending."""

import json
from typing import Any

from lab.history.formats.entries import Entry, Malformed, Word, from_fields, frozen_mapping

_PLAIN = {str, int, type(None)}


def read_line(number: int, text: str) -> Entry | None:
    """The brackets and commas of an array with an object on each line are passed over."""
    text = text.removeprefix("[").removesuffix("]").removesuffix(",")
    if not text:
        return None
    try:
        fields = _DECODER.decode(text)
        if not isinstance(fields, dict):
            raise Malformed('expected an object, as in {"process": 0, "type": "invoke", "f": "read"}')
        return from_fields(
            number, {name: each if type(each) in _PLAIN else _frozen(each) for name, each in fields.items()}
        )
    except json.JSONDecodeError as error:
        raise Malformed(f"not valid JSON: {error.msg} at column {error.colno}; each line holds one object") from None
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
