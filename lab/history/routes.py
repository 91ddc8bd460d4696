"""Routes, written as `METHOD /path`."""

import re
from collections.abc import Iterator
from typing import Any

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "HEAD", "TRACE")


def route_key(route: str) -> str:
    """Equal for two spellings of one route: a caller never sees a parameter's name."""
    return re.sub(r"\{[^}]*\}", "{}", " ".join(route.split()))


def operations(document: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """Those of an OpenAPI document, each with the parameters that it shares with its path."""
    paths = document.get("paths") if isinstance(document, dict) else None
    for path, item in paths.items() if isinstance(paths, dict) else ():
        for method, operation in item.items() if isinstance(item, dict) else ():
            if method.upper() in METHODS and isinstance(operation, dict):
                parameters = [*item.get("parameters", ()), *operation.get("parameters", ())]
                yield f"{method.upper()} {path}", operation | {"parameters": parameters}
