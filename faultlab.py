"""faultlab's entry point. The packages beside this file (`lab`, `peers`, `witnesses`) are private."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

__all__ = ["main"]


class _OwnPackages:
    """Finds our packages beside this file, even when a user's own `lab/` is earlier on the path."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None, /) -> ModuleSpec | None:
        if name in ("lab", "peers", "witnesses"):
            return PathFinder.find_spec(name, [os.path.dirname(os.path.abspath(__file__))])
        return None


def main(argv: Sequence[str] | None = None) -> int:
    """Run a `faultlab` command and return its exit code."""
    if _OwnPackages not in sys.meta_path:
        sys.meta_path.insert(0, _OwnPackages)
    from lab.cli.main import dispatch

    return dispatch(sys.argv[1:] if argv is None else list(argv))


if __name__ == "__main__":
    sys.exit(main())
