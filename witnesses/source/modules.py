"""Finds and parses modules, and notes what each name is bound to in each scope."""

import ast
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef

_MOST_FILE_BYTES = 8 * 2**20
_COMPILED = (".so", ".pyd", ".pyc")


@dataclass(frozen=True)
class Imported:
    module: str
    name: str | None = None


@dataclass(eq=False)
class Module:
    name: str
    path: Path
    file: str  # relative to its root
    flaw: str = ""  # why it cannot be read
    scopes: list["Scope"] = field(default_factory=list)  # its own comes first

    @property
    def package(self) -> str:
        return self.name if self.path.stem == "__init__" else self.name.rpartition(".")[0]


@dataclass(eq=False)
class Scope:
    """A scope's bindings. Their order is ignored: a name may be anything that the scope ever binds it to."""

    module: Module
    name: str
    node: ast.AST
    parent: "Scope | None" = None
    bindings: dict[str, list["Imported | Scope | ast.AST"]] = field(default_factory=lambda: defaultdict(list))
    nodes: list[ast.AST] = field(default_factory=list)  # all but those of inner scopes


def find_modules(roots: Sequence[Path], top: str) -> Iterator[Module]:
    """Yield the modules of one top-level name. As in an import, a folder needs no `__init__.py`."""
    for root in roots:
        if (root / f"{top}.py").is_file():
            yield Module(top, root / f"{top}.py", f"{top}.py")
        for parent, folders, names in os.walk(root / top):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for path in (Path(parent, name) for name in (*sorted(names), *folders)):
                parts = [*path.parent.relative_to(root).parts, path.name.partition(".")[0]]
                module = Module(".".join(parts).removesuffix(".__init__"), path, str(path.relative_to(root)))
                if path.is_dir():
                    module.flaw = "it is a link to a folder" if path.is_symlink() else ""
                elif path.suffix in _COMPILED:
                    module.flaw = "it is compiled"
                if module.flaw or (path.suffix == ".py" and not path.is_dir()):
                    yield module


def parse(module: Module) -> None:
    try:
        if not module.flaw:
            if not module.path.is_file() or module.path.stat().st_size > _MOST_FILE_BYTES:
                raise ValueError(f"it is no file of at most {_MOST_FILE_BYTES >> 20} MiB")
            add_scope(module, module.name, parse_text(module.path.read_bytes()), None)
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
        module.flaw, module.scopes = str(error) or type(error).__name__, []


def parse_text(text: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def add_scope(module: Module, name: str, node: ast.AST, parent: Scope | None) -> Scope:
    scope = Scope(module, name, node, parent)
    module.scopes.append(scope)
    pending = list(ast.iter_child_nodes(node))[::-1]
    while pending:
        each = pending.pop()
        if isinstance(each, Function | ast.ClassDef):
            scope.bindings[each.name].append(add_scope(module, f"{name}.{each.name}", each, scope))
        else:
            scope.nodes.append(each)
            _bind(scope, each)
            pending += list(ast.iter_child_nodes(each))[::-1]
    return scope


def _bind(scope: Scope, node: ast.AST) -> None:
    match node:
        case ast.Import(names):
            for alias in names:
                top = alias.name.partition(".")[0]
                scope.bindings[alias.asname or top].append(Imported(alias.name if alias.asname else top))
        case ast.ImportFrom(origin, names, level):
            for alias in names:
                module = absolute(origin or "", level, scope.module.package)
                scope.bindings[alias.asname or alias.name].append(Imported(module, alias.name))
        case ast.arg(name):
            scope.bindings[name].append(node)
        case ast.Assign(targets, value):
            for target in targets:
                _assign(scope, target, value)
        case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
            _assign(scope, target, value)
        case ast.For(target, value) | ast.comprehension(target, value):
            _assign(scope, target, value)
        case ast.AugAssign(target):
            _assign(scope, target, node)


def _assign(scope: Scope, target: ast.expr, value: ast.AST) -> None:
    if isinstance(target, ast.Name):
        scope.bindings[target.id].append(value)
    elif isinstance(target, ast.Tuple | ast.List):
        paired = isinstance(value, ast.Tuple | ast.List) and len(value.elts) == len(target.elts)
        for number, each in enumerate(target.elts):
            _assign(scope, each, value.elts[number] if paired else target)  # type: ignore[attr-defined]


def absolute(name: str, level: int, package: str) -> str:
    """Return an import's absolute name. `level` counts the dots of a relative import."""
    parts = package.split(".")
    return ".".join(filter(None, [*parts[: max(0, len(parts) - level + 1)], name])) if level else name
