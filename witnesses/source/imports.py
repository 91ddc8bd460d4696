"""Every way in which a module names another, and where it constructs given classes."""

import ast
import contextlib
from collections.abc import Collection, Iterator

from witnesses.source.modules import Module, Scope, absolute, add_scope, parse_text
from witnesses.source.values import Evaluator, argument

_BY_NAME = ("importlib.import_module", "pkgutil.resolve_name", "runpy.run_module", "pydoc.locate", "sys.modules.get")
_BUILT_IN = ("builtins.__import__", "importlib.__import__", "builtins.__builtins__.__import__")
_RUNS_TEXT = ("builtins.exec", "builtins.eval", "builtins.compile")
_MOST_SCOPES = 100_000


def imports_of(module: Module, evaluator: Evaluator, namespace: str) -> Iterator[tuple[str, int, str]]:
    """Yield each import's dotted name, line and form. The name may go on past a module, to something in it."""
    for scope in module.scopes:  # grows, as texts that are run as code are added
        for node in scope.nodes if len(module.scopes) < _MOST_SCOPES else ():
            for name, form in _named(node, scope, evaluator, namespace):
                yield name, getattr(node, "lineno", 0), form


def _named(node: ast.AST, scope: Scope, evaluator: Evaluator, namespace: str) -> Iterator[tuple[str, str]]:
    match node:
        case ast.Import(names):
            yield from ((each.name, "aliased" if each.asname else "plain") for each in names)
        case ast.ImportFrom(origin, names, level):
            for each in names:
                name = f"{absolute(origin or '', level, scope.module.package)}.{each.name}".removesuffix(".*")
                yield name, "relative" if level else "aliased" if each.asname else "plain"
        case ast.Attribute(ast.Name() as owner, name) if not name.startswith("__"):
            if namespace in evaluator.names(owner, scope):
                yield f"{namespace}.{name}", "attribute"
        case ast.Subscript(owner, key) if "sys.modules" in evaluator.names(owner, scope):
            yield from ((name, "dynamic") for name in evaluator.texts(key, scope))
        case ast.Call():
            yield from ((name, "dynamic") for name in _dynamic(node, scope, evaluator))


def _dynamic(call: ast.Call, scope: Scope, evaluator: Evaluator) -> Iterator[str]:
    called = set(evaluator.names(call.func, scope))
    if not called.intersection((*_BY_NAME, *_BUILT_IN, *_RUNS_TEXT)):
        return
    for text in evaluator.texts(argument(call, 0, "name", "mod_name", "path", "source"), scope):
        if called.intersection(_RUNS_TEXT):
            _add_as_code(text, call, scope)
        elif called.intersection(_BUILT_IN):
            level = argument(call, 4, "level")
            dots = level.value if isinstance(level, ast.Constant) and isinstance(level.value, int) else 0
            name = absolute(text, dots, scope.module.package)
            yield from (name, *(f"{name}.{each}" for each in evaluator.texts(argument(call, 3, "fromlist"), scope)))
        else:
            name = text.lstrip(".").replace(":", ".")
            for package in evaluator.texts(argument(call, 1, "package"), scope) or [scope.module.package]:
                yield absolute(name, len(text) - len(name), package)


def _add_as_code(text: str, call: ast.Call, scope: Scope) -> None:
    with contextlib.suppress(SyntaxError, ValueError):
        tree = parse_text(text.strip())
        for node in ast.walk(tree):
            node.lineno = call.lineno  # type: ignore[attr-defined]
        add_scope(scope.module, f"{scope.name}.<text>", tree, scope)


def constructions(evaluator: Evaluator, classes: Collection[str]) -> Iterator[tuple[str, str, int]]:
    """Yield the class, module and line of each construction. A subclass counts, and so does `functools.partial`."""
    tops = {name.partition(".")[0] for name in evaluator.modules}
    for call, scope in evaluator.calls():
        called = evaluator.names(call.func, scope)
        if "functools.partial" in called:
            called = evaluator.names(argument(call, 0), scope)
        ours = [each for name in called for each in evaluator.lineage(name) if each.partition(".")[0] in tops]
        for name in classes:
            if any(each.endswith(f".{name}") for each in ours):
                yield name, scope.module.name, call.lineno
