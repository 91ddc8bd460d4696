"""faultlab's command and its Python API. The packages beside this file are private."""

import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lab.api import (
        ILLEGAL,
        Adapter,
        Ask,
        Blocked,
        Capabilities,
        Client,
        Command,
        ContractResult,
        EventFile,
        EventKind,
        Handle,
        History,
        HttpAnswer,
        HttpRequest,
        InputError,
        Installing,
        Judgement,
        Launcher,
        Lease,
        Leases,
        LeaseTerms,
        Linearized,
        Model,
        Op,
        Operation,
        PythonCode,
        RawFrame,
        Reader,
        Releases,
        RunResult,
        Schedule,
        SeenAnswer,
        SeenEvent,
        SeenFrame,
        Site,
        StatusName,
        Storage,
        Story,
        Stream,
        StreamKind,
        Subscription,
        Target,
        Violation,
        ViolationResult,
        WarmStart,
        WarmStarts,
        Wire,
        assert_passes,
        facts,
        linearize,
        load,
        run,
    )

__all__ = [
    "ILLEGAL",
    "Adapter",
    "Ask",
    "Blocked",
    "Capabilities",
    "Client",
    "Command",
    "ContractResult",
    "EventFile",
    "EventKind",
    "Handle",
    "History",
    "HttpAnswer",
    "HttpRequest",
    "InputError",
    "Installing",
    "Judgement",
    "Launcher",
    "Lease",
    "LeaseTerms",
    "Leases",
    "Linearized",
    "Model",
    "Op",
    "Operation",
    "PythonCode",
    "RawFrame",
    "Reader",
    "Releases",
    "RunResult",
    "Schedule",
    "SeenAnswer",
    "SeenEvent",
    "SeenFrame",
    "Site",
    "StatusName",
    "Storage",
    "Story",
    "Stream",
    "StreamKind",
    "Subscription",
    "Target",
    "Violation",
    "ViolationResult",
    "WarmStart",
    "WarmStarts",
    "Wire",
    "assert_passes",
    "facts",
    "linearize",
    "load",
    "main",
    "run",
]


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


def __getattr__(name: str) -> object:
    """The API is loaded on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'faultlab' has no attribute {name!r}")
    _prefer_own_packages()
    from lab import api

    return getattr(api, name)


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
