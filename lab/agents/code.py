"""The code of a Python target: its files, its functions and its routes."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from lab.agents.optional.packaging import PythonCode
from lab.agents.protocol import Agent
from lab.agents.target import Target
from lab.errors import Blocked
from lab.hosts.installing.cache import cached
from lab.hosts.installing.tools import ToolFailed, run_tool
from lab.hosts.layout import IMPORT_ROOT, PREFIX, SCRIPTS
from lab.hosts.processes.tracing import Tracing

_LISTER = SCRIPTS / "functions_main.py"
_READER = f"import sys; sys.path.append(sys.argv[1]); from {PREFIX}witnesses.source.reading import main; main()"


class Function(Struct, frozen=True):
    file: str
    name: str  # its qualified name
    line: int
    last_line: int
    digest: str  # blind to layout and comments

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class _Listing(Struct, frozen=True):
    can_be_traced: bool
    functions: list[Function]


@dataclass(frozen=True)
class Code:
    target: Target
    modules: Sequence[str]

    @cached_property
    def tracing(self) -> Tracing:
        stems = [module.replace(".", "/") for module in self.modules]
        return Tracing(root=self.target.code, paths=tuple(stem + end for stem in stems for end in ("/", ".py")))

    @cached_property
    def files(self) -> list[str]:
        root = Path(self.target.code)
        paths = [root / each for each in self.tracing.paths]
        found = [file for path in paths for file in (path.rglob("*.py") if path.is_dir() else [path])]
        return sorted(str(file.relative_to(root)) for file in found if file.is_file())

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self.target.python.encode() + _LISTER.read_bytes())
        for file in self.files:
            digest.update(file.encode(errors="replace") + Path(self.target.code, file).read_bytes())
        return digest.hexdigest()[:16]

    @cached_property
    def functions(self) -> list[Function]:
        def build(folder: Path) -> None:
            (folder / "functions.json").write_text(self.run(_LISTER, *self.files))

        file = cached(f"functions/{self.digest}", build) / "functions.json"
        listing = msgspec.json.decode(file.read_bytes(), type=_Listing)
        if not listing.can_be_traced:
            raise Blocked(f"to look inside {self.target.label}, it must run on Python 3.12 or newer")
        return listing.functions

    def run(self, script: Path, *arguments: str) -> str:
        """Run a script of ours that reads the code and imports none of it. Return its output."""
        return self._read_with([self.target.python, "-ESB", script, self.target.code, *arguments])

    def _read_with(self, argv: Sequence[str | Path], stdin: str = "") -> str:
        try:
            return run_tool(argv, stdin=stdin)
        except ToolFailed as error:
            raise Blocked(f"the source of {self.target.label} could not be read: {error}") from None

    def function_at(self, file: str, line: int) -> Function | None:
        """Return the innermost function around a line."""
        around = [each for each in self.functions if each.file == file and each.line <= line <= each.last_line]
        return around[-1] if around else None

    def routes(self, package: str) -> list[tuple[str, Function]]:
        """Return the routes of a FastAPI program that a decorator declares, each with its handler."""
        asked = json.dumps({"roots": [self.target.code], "package": package})
        read = json.loads(self._read_with(reader_command(self.target), asked))
        found = []
        for method, path, place in read["routes"]:
            file, _, line = place.rpartition(":")
            handler = self.function_at(file, int(line))
            if handler and handler.line == int(line):
                found.append((f"{method} {path}", handler))
        return found


def reader_command(target: Target) -> list[str]:
    """Return the command that starts the source witness, with none of the target's environment."""
    return [target.interpreter or target.python, "-ISBc", _READER, str(IMPORT_ROOT)]


def code_of(adapter: Agent, target: Target) -> Code:
    if not isinstance(adapter, PythonCode):
        raise Blocked(f"the lab cannot look inside the agent of the adapter {adapter.name!r}, which lacks PythonCode")
    if not (target.python and target.code):
        raise Blocked(f"the lab cannot look inside {target.label}: that needs its Python and its code, not an image")
    return Code(target, adapter.own_modules)
