"""Puts values in the place of `${NAME}`. A value is never searched for placeholders itself."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

_PLACEHOLDER = re.compile(r"(\$?)\$\{([^{}]*)\}")  # $${NAME} is the text ${NAME}


def names_in(template: object) -> Iterator[str]:
    if isinstance(template, str):
        yield from (name for escaped, name in _PLACEHOLDER.findall(template) if not escaped)
    elif isinstance(template, Mapping):
        yield from names_in([*template, *template.values()])
    elif isinstance(template, list | tuple):
        yield from (name for each in template for name in names_in(each))


def fill(template: Any, values: Mapping[str, object]) -> Any:
    """Fill in some JSON. A placeholder that stands alone keeps its value's type."""
    if isinstance(template, Mapping):
        return {fill_text(key, values): fill(each, values) for key, each in template.items()}
    if isinstance(template, list | tuple):
        return [fill(each, values) for each in template]
    if isinstance(template, str) and (alone := _PLACEHOLDER.fullmatch(template)) and not alone[1]:
        return values[alone[2]]
    return fill_text(template, values) if isinstance(template, str) else template


def fill_text(template: str, values: Mapping[str, object], escape: Callable[[str], str] = str) -> str:
    def text_of(match: re.Match[str]) -> str:
        if match[1]:
            return match[0][1:]
        value = values[match[2]]
        return escape(value if isinstance(value, str) else json.dumps(value))

    return _PLACEHOLDER.sub(text_of, template)
