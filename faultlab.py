"""faultlab's command and its Python API. The packages beside this file are private."""

import ast
import importlib.util
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lab.api.public import *  # noqa: F403


class _OwnPackages:
    """In a checkout, finds our packages beside this file, even when a user's own `lab/` is earlier on the path."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None, /) -> ModuleSpec | None:
        if name in ("lab", "peers", "witnesses"):
            return PathFinder.find_spec(name, [os.path.dirname(os.path.abspath(__file__))])
        return None


def _prefer_own_packages() -> None:
    is_wheel = bool(__package__)  # which keeps them inside itself
    if not is_wheel and _OwnPackages not in sys.meta_path:
        sys.meta_path.insert(0, _OwnPackages)


@cache
def _public_names() -> dict[str, str]:
    """Return the module of each public name. The list is read and not run, so none is loaded before its use."""
    with open(os.path.join(os.path.dirname(__file__), "lab", "api", "public.py"), "rb") as file:
        imports = [node for node in ast.parse(file.read()).body if isinstance(node, ast.ImportFrom)]
    return {name.name: node.module or "" for node in imports for name in node.names}


if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return [*_public_names(), "main"]
        if name.startswith("_") or name not in _public_names():
            raise AttributeError(f"module 'faultlab' has no attribute {name!r}")
        _prefer_own_packages()
        return globals().setdefault(name, getattr(__import__(_public_names()[name], fromlist=[name]), name))


def pytest_addoption(pluginmanager: Any) -> None:
    """pytest finds this module by its entry point, which must be the same in a wheel and in a checkout.

    The plug-in is loaded by its path, since the project under test may have a `lab` of its own.
    """
    path = os.path.join(os.path.dirname(__file__), "lab", "testing", "plugin.py")
    spec = importlib.util.spec_from_file_location("faultlab_pytest", path)
    assert spec and spec.loader
    spec.loader.exec_module(plugin := importlib.util.module_from_spec(spec))
    pluginmanager.register(plugin, "faultlab-schedules")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a `faultlab` command and return its exit code."""
    _prefer_own_packages()
    from lab.cli.main import dispatch

    return dispatch(sys.argv[1:] if argv is None else list(argv))


if __name__ == "__main__":
    sys.exit(main())
