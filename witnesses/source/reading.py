"""One reading of a program, in the fields of `SourceRead`. `main` takes and gives JSON."""

import gc
import json
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from witnesses.source.imports import constructions, imports_of
from witnesses.source.modules import Module, find_modules, parse
from witnesses.source.routes import Routing
from witnesses.source.values import Evaluator


def read_layers(roots: Sequence[Path], namespace: str, *, beside: bool, classes: Collection[str]) -> dict[str, object]:
    """Read the import graph. With `beside`, follow imports into the packages next to the namespace."""
    modules: list[Module] = []
    named: set[tuple[str, str, int, str]] = set()
    tried, tops = set(sys.stdlib_module_names), {namespace}
    while tops:
        tried |= tops
        fresh = _parsed([module for top in sorted(tops) for module in find_modules(roots, top)])
        modules += fresh
        evaluator = Evaluator(modules)
        named |= {(module.name, *each) for module in fresh for each in imports_of(module, evaluator, namespace)}
        tops = {top for _, name, *_ in named if beside and (top := name.partition(".")[0]).isidentifier()} - tried
    known = {module.name for module in modules}
    ours = {name.partition(".")[0] for name in known}
    imports = {
        (importer, _module_in(name, known, namespace), line, form)
        for importer, name, line, form in named
        if name.partition(".")[0] in ours and name != namespace
    }
    return {
        "modules": [(each.name, _package(each.name, namespace), each.file, each.flaw) for each in modules],
        "imports": sorted((a, b, _package(b, namespace), line, form) for a, b, line, form in imports if a != b),
        "classes": [name for name in classes if any(each.name.endswith(f".{name}") for each in evaluator.scopes)],
        "constructions": sorted(set(constructions(evaluator, classes))),
    }


def read_routes(roots: Sequence[Path], package: str) -> dict[str, object]:
    namespace = package.partition(".")[0]
    modules = _parsed([each for each in find_modules(roots, namespace) if f"{each.name}.".startswith(f"{package}.")])
    routing = Routing(modules)
    return {
        "modules": [(each.name, package, each.file, each.flaw) for each in modules],
        "routes": sorted(set(routing.routes())),
        "computed": sorted(routing.computed),
    }


def _parsed(modules: list[Module]) -> list[Module]:
    for module in modules:
        parse(module)
    return modules


def _package(module: str, namespace: str) -> str:
    parts = module.split(".")
    return ".".join(parts[: 1 + (parts[0] == namespace)])


def _module_in(name: str, known: Collection[str], namespace: str) -> str:
    while name not in known and name != _package(name, namespace):
        name = name.rpartition(".")[0]
    return name


def main() -> None:
    gc.disable()  # nothing here becomes garbage, and looking for it would triple the time
    sys.setrecursionlimit(10_000)
    asked = json.load(sys.stdin)
    roots = list(map(Path, asked.pop("roots")))
    json.dump(read_routes(roots, **asked) if "package" in asked else read_layers(roots, **asked), sys.stdout)
