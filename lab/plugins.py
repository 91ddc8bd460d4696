"""The user's own code that is in force: an adapter, and folders of contracts.

These come only from the command line, the project's settings or an argument of `faultlab.run`.
"""

import contextlib
import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, ParamSpec, TypeVar, cast

from msgspec import Struct

from lab.errors import InputError

DEFAULT_ADAPTER = "openhands"
NO_ADAPTER = "none"
"""That of a run of `serve`, in which only the provider and the sink saw the agent."""
_EXTENSIONS = {
    "ORACLES": ("packs.structure.oracles", "agents.openhands.oracles"),
    "HANDLERS": ("packs.structure.steps",),
}


def is_agent_file(adapter: str) -> bool:
    return adapter.lower().endswith((".yaml", ".yml", ".json"))


def is_file(adapter: str) -> bool:
    """Return whether the word of `--adapter` is a path, and not a name."""
    return adapter.endswith(".py") or is_agent_file(adapter)


class Plugins(Struct, frozen=True):
    adapter: str = DEFAULT_ADAPTER  # a name, or the absolute path of a file
    contracts: tuple[str, ...] = ()  # absolute paths of folders

    @property
    def adapter_file(self) -> Path | None:
        return Path(self.adapter) if is_file(self.adapter) else None

    @property
    def agent_file(self) -> Path | None:
        return Path(self.adapter) if is_agent_file(self.adapter) else None

    def options(self) -> list[str]:
        """The words that choose them on the command line."""
        words = [] if self.adapter == DEFAULT_ADAPTER else ["--adapter", self.adapter]
        return words + [word for folder in self.contracts for word in ("--contracts", folder)]


_NONE = Plugins()
_in_force: ContextVar[Plugins] = ContextVar("plugins", default=_NONE)
_owners: dict[Path, str] = {}  # by file or folder, the plug-in whose code it is
_caches: list[Callable[[], None]] = []
_P = ParamSpec("_P")
_T = TypeVar("_T")


def in_force() -> Plugins:
    return _in_force.get()


@contextlib.contextmanager
def using(plugins: Plugins) -> Iterator[None]:
    token = _in_force.set(plugins)
    try:
        yield
    finally:
        _in_force.reset(token)


def chosen(adapter: str | None, contracts: list[str] | tuple[str, ...]) -> Plugins:
    """With absolute paths, so that a worker finds the same files."""
    adapter = DEFAULT_ADAPTER if adapter is None else adapter
    folders = dict.fromkeys(str(Path(folder).absolute()) for folder in contracts)
    return Plugins(str(Path(adapter).absolute()) if is_file(adapter) else adapter, tuple(folders))


def extended(table: str) -> dict[Any, Any]:
    """Return what the packs and the shipped agents add to a table of the core, which may not import them."""
    modules = (importlib.import_module(f"{__package__}.{name}") for name in _EXTENSIONS[table])
    return {key: value for module in modules for key, value in getattr(module, table).items()}


def own(path: Path, owner: str) -> None:
    _owners[path] = owner


def cached_until_edit(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """For what is read from the user's files."""
    cached = cache(function)
    _caches.append(cached.cache_clear)
    return cast(Callable[_P, _T], cached)


def forget_loaded() -> None:
    for clear in _caches:
        clear()


@cached_until_edit
def load_file(path: Path, owner: str) -> ModuleType:
    if not path.is_file():
        raise InputError(f"{owner} cannot be loaded: there is no file {path}")
    name = f"faultlab_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    own(path, owner)
    try:
        # Cached bytecode would outlive an edit of the same size within one second.
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(blame(error) or f"{owner} cannot be loaded: {describe(error)}") from None
    return module


def describe(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def blame(error: BaseException) -> str | None:
    """If the error came through a plug-in's code, whose it is, with the traceback from there on."""
    frames = traceback.extract_tb(error.__traceback__)
    for number, frame in enumerate(frames):
        for path, owner in _owners.items():
            if Path(frame.filename).is_relative_to(path):
                lines = "".join(traceback.format_list(frames[number:]))
                return f"{owner} failed:\nTraceback (most recent call last):\n{lines}{describe(error)}"
    return None
