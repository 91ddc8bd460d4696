"""faultlab's command and its Python API. The packages beside this file (`lab`, `peers`, `witnesses`) are private."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lab.api import (
        ILLEGAL,
        Blocked,
        ContractResult,
        InputError,
        Linearized,
        Model,
        Operation,
        RunResult,
        Schedule,
        ViolationResult,
        assert_passes,
        linearize,
        load,
        run,
    )

__all__ = [
    "ILLEGAL",
    "Blocked",
    "ContractResult",
    "InputError",
    "Linearized",
    "Model",
    "Operation",
    "RunResult",
    "Schedule",
    "ViolationResult",
    "assert_passes",
    "linearize",
    "load",
    "main",
    "run",
]


class _OwnPackages:
    """Finds our packages beside this file, even when a user's own `lab/` is earlier on the path."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None, /) -> ModuleSpec | None:
        if name in ("lab", "peers", "witnesses"):
            return PathFinder.find_spec(name, [os.path.dirname(os.path.abspath(__file__))])
        return None


def _prefer_own_packages() -> None:
    if _OwnPackages not in sys.meta_path:
        sys.meta_path.insert(0, _OwnPackages)


def __getattr__(name: str) -> object:
    """The API is loaded on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'faultlab' has no attribute {name!r}")
    _prefer_own_packages()
    from lab import api

    return getattr(api, name)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a `faultlab` command and return its exit code."""
    _prefer_own_packages()
    from lab.cli.main import dispatch

    return dispatch(sys.argv[1:] if argv is None else list(argv))


if __name__ == "__main__":
    sys.exit(main())
