"""A project's settings: `faultlab.toml`, or `[tool.faultlab]` in `pyproject.toml`, in the current folder."""

import os
import tomllib
from argparse import Namespace
from pathlib import Path
from typing import Any

from lab.errors import InputError, unknown
from lab.history.text import read_text
from lab.plugins import DEFAULT_ADAPTER

FILE = "faultlab.toml"
DEFAULT_STORE = ".faultlab"

_KEYS = ("adapter", "target", "python", "contracts", "known", "store", "allow", "writable")
_LISTS = ("contracts", "allow", "writable")
_MOST_BYTES = 2**20


def _read(folder: Path) -> tuple[str, Any]:
    for name in (FILE, "pyproject.toml"):
        if not os.path.isfile(folder / name):
            continue
        try:
            text = read_text(folder / name, _MOST_BYTES)
            if name == FILE:
                return name, tomllib.loads(text)
            if "faultlab" in text:  # another tool's mistakes are none of our business
                return name, tomllib.loads(text).get("tool", {}).get("faultlab", {})
        except (tomllib.TOMLDecodeError, RecursionError, AttributeError) as error:
            raise InputError(f"{name}: {error}") from None
    return FILE, {}


def read_settings(folder: Path = Path()) -> dict[str, Any]:
    file, settings = _read(folder)
    if not isinstance(settings, dict):
        raise InputError(f"{file}: `tool.faultlab` must be a table")
    for key, value in settings.items():
        if key not in _KEYS:
            raise InputError(f"{file}: {unknown('setting', key, _KEYS)}")
        values = value if key in _LISTS and isinstance(value, list) else [value]
        if not all(isinstance(text, str) and text and "\0" not in text for text in values):
            raise InputError(f"{file}: `{key}` takes a text in quotes, found {value!r:.60}")
        if key in _LISTS:
            settings[key] = values
    return settings


def fill_in(arguments: Namespace, settings: dict[str, Any]) -> None:
    """Fill in the options that were not given. A target, a Python and a known list go with their own adapter."""
    given = vars(arguments)
    if given.get("adapter") not in (None, settings.get("adapter", DEFAULT_ADAPTER)):
        settings = {key: value for key, value in settings.items() if key not in ("target", "python", "known")}
    for key, value in settings.items():
        if key in given and given[key] is None:
            given[key] = [value] if key == "target" and given.get("many_targets") else value
    if "store" in given and given["store"] is None:
        arguments.store = DEFAULT_STORE
