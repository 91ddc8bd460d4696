"""What an expression may stand for: a literal text, or something with a dotted name."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, product

from witnesses.source.modules import Imported, Module, Scope

_MOST_TEXTS = 256


@dataclass(frozen=True)
class Dotted:
    name: str


Values = frozenset[object]  # texts, `Dotted`s, and None for anything else
UNKNOWN: Values = frozenset({None})


def union(parts: Iterable[Values]) -> Values:
    return frozenset().union(*parts)


def argument(call: ast.Call, position: int | None, *keywords: str) -> ast.expr | None:
    given = call.args[position:][:1] if position is not None else []
    return next(iter([*given, *(each.value for each in call.keywords if each.arg in keywords)]), None)


class Evaluator:
    """A finder of what an expression may be. A list stands for each of its items, so a loop's variable does too."""

    def __init__(self, modules: Iterable[Module]) -> None:
        self.modules = {each.name: each for each in modules if each.scopes}
        self.scopes = [scope for each in self.modules.values() for scope in each.scopes]
        self._definitions = {scope.name: scope for scope in self.scopes if scope.parent}
        self._known: dict[ast.AST, Values] = {}
        self._following: set[tuple[str, str]] = set()

    def calls(self) -> Iterator[tuple[ast.Call, Scope]]:
        return ((node, scope) for scope in self.scopes for node in scope.nodes if isinstance(node, ast.Call))

    def texts(self, node: ast.AST | None, scope: Scope) -> list[str]:
        return sorted(each for each in self.values(node, scope) if isinstance(each, str))

    def names(self, node: ast.AST | None, scope: Scope) -> list[str]:
        return sorted(each.name for each in self.values(node, scope) if isinstance(each, Dotted))

    def lineage(self, name: str) -> list[str]:
        """Return a class, and then all that it derives from."""
        found = [name]
        for each in found:
            if (scope := self._definitions.get(each)) and isinstance(scope.node, ast.ClassDef):
                bases = (base for node in scope.node.bases for base in self.names(node, scope))
                found += [base for base in bases if base not in found]
        return found

    def values(self, node: ast.AST | None, scope: Scope) -> Values:
        if node is None:
            return frozenset()
        if node not in self._known:
            self._known[node] = UNKNOWN  # if it depends on itself
            self._known[node] = self._evaluate(node, scope)
        return self._known[node]

    def _evaluate(self, node: ast.AST, scope: Scope) -> Values:
        match node:
            case ast.Constant(str(text)):
                return frozenset({text})
            case ast.Name(name):
                return self._look_up(name, scope)
            case ast.Attribute(value, name):
                return union(self._member(each, name) for each in self.values(value, scope))
            case ast.Call(ast.Name("getattr"), [value, name, *_]):
                pairs = product(self.values(value, scope), self.texts(name, scope))
                return union(self._member(*each) for each in pairs) or UNKNOWN
            case ast.Tuple(parts, ast.Load()) | ast.List(parts, ast.Load()) | ast.Set(parts) | ast.BoolOp(_, parts):
                return union(self.values(each, scope) for each in parts)
            case ast.IfExp(_, first, second):
                return self.values(first, scope) | self.values(second, scope)
            case ast.FormattedValue(value) | ast.Starred(value) | ast.NamedExpr(_, value):
                return self.values(value, scope)
            case ast.BinOp(left, ast.Add(), right):
                return self._joined([left, right], scope)
            case ast.JoinedStr(parts):
                return self._joined(parts, scope)
        return UNKNOWN

    def _joined(self, parts: list[ast.expr], scope: Scope) -> Values:
        choices = list(islice(product(*(self.values(each, scope) for each in parts)), _MOST_TEXTS))
        texts = {"".join(map(str, each)) if all(isinstance(one, str) for one in each) else None for each in choices}
        return frozenset(texts) | (UNKNOWN if len(choices) == _MOST_TEXTS else frozenset())

    def _look_up(self, name: str, scope: Scope) -> Values:
        if name in ("__name__", "__package__"):
            return frozenset({scope.module.name if name == "__name__" else scope.module.package})
        holder: Scope | None = scope
        while holder:
            if name in holder.bindings and (holder is scope or not isinstance(holder.node, ast.ClassDef)):
                return self._bound(name, holder)
            holder = holder.parent
        return self._starred(name, scope.module) | {Dotted(f"builtins.{name}")}

    def _starred(self, name: str, module: Module) -> Values:
        stars = module.scopes[0].bindings.get("*", ())
        return union(self._member(Dotted(each.module), name) for each in stars if isinstance(each, Imported))

    def _bound(self, name: str, scope: Scope) -> Values:
        def value(binding: Imported | Scope | ast.AST) -> Values:
            if isinstance(binding, Imported):
                return self._member(Dotted(binding.module), binding.name)
            return frozenset({Dotted(binding.name)}) if isinstance(binding, Scope) else self.values(binding, scope)

        return union(map(value, scope.bindings[name]))

    def _member(self, owner: object, name: str | None) -> Values:
        """Return a module's member, following what one module takes from another and gives out again."""
        if not isinstance(owner, Dotted):
            return UNKNOWN
        module, plain = self.modules.get(owner.name), frozenset({Dotted(f"{owner.name}.{name}") if name else owner})
        if not (module and name) or (owner.name, name) in self._following:
            return plain
        self._following.add((owner.name, name))
        if name in module.scopes[0].bindings:
            found = self._bound(name, module.scopes[0])
        else:
            found = self._starred(name, module) | plain
        self._following.remove((owner.name, name))
        return found | (plain if f"{owner.name}.{name}" in self.modules else frozenset())
