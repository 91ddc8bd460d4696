"""Text as people save it, and text that every encoder accepts."""

import codecs
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from lab.errors import InputError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ENCODER = msgspec.json.Encoder()


def read_text(path: Path, most_bytes: int) -> str:
    """A file's text, however an editor saved it."""
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > most_bytes
            data = b"" if too_large else file.read(most_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if too_large or len(data) > most_bytes:
        raise InputError(f"{path}:1: larger than the limit of {most_bytes // 2**20} MiB")
    return decode_text(data, str(path))


def decode_text(data: bytes, path: str) -> str:
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        name = encoding.removesuffix("-sig").upper()
        raise InputError(f"{path}:{line}: not valid {name} text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    if data[:1] == b"\0":
        return "utf-16-be"
    return "utf-16-le" if data[1:2] == b"\0" else "utf-8-sig"


def clean(text: str) -> str:
    """Spell out lone surrogates, which JSON can carry but UTF-8, and so DuckDB, cannot."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def encode_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return msgspec.json.encode(_cleaned(msgspec.to_builtins(value)))


def encode_json_lines(values: Sequence[object]) -> bytes:
    try:
        return _ENCODER.encode_lines(values)
    except UnicodeEncodeError:
        return b"".join(encode_json(value) + b"\n" for value in values)


def _cleaned(value: Any) -> Any:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(each) for key, each in value.items()}
    return [_cleaned(each) for each in value] if isinstance(value, list | tuple) else value


def write_json(path: Path, value: object) -> None:
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_bytes(msgspec.json.format(encode_json(value)) + b"\n")
    partial.rename(path)
