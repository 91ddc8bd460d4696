"""Text that every encoder accepts."""

from typing import Any

import msgspec


def clean(text: str) -> str:
    """Spell out lone surrogates, which JSON can carry but UTF-8, and so DuckDB, cannot."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def encode_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return msgspec.json.encode(_cleaned(msgspec.to_builtins(value)))


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(each) for key, each in value.items()}
    return [_cleaned(each) for each in value] if isinstance(value, list | tuple) else value
