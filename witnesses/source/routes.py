"""The routes that a FastAPI program declares, under any of its settings, with their whole paths.

Routers are followed through variables, arguments, return values and properties. Where that fails nothing is
dropped: the route is given without a prefix, or the expression is given as `computed`, with its function.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from witnesses.source.modules import Function, Module, Scope
from witnesses.source.values import UNKNOWN, Evaluator, Values, argument, union

_APPLICATIONS, _ROUTERS = ("FastAPI", "Starlette"), ("APIRouter", "Router")
_VERBS = ("get", "post", "put", "patch", "delete", "options", "head", "trace")
_WITH_METHODS = ("api_route", "route", "add_api_route", "add_route", "Route", "APIRoute")
_SOCKETS = (
    "websocket",
    "websocket_route",
    "add_api_websocket_route",
    "add_websocket_route",
    "WebSocketRoute",
    "APIWebSocketRoute",
)
_MOUNTS = ("mount", "Mount")
_OWN_PAGES = {
    "openapi_url": "/openapi.json",
    "docs_url": "/docs",
    "swagger_ui_oauth2_redirect_url": "/docs/oauth2-redirect",
    "redoc_url": "/redoc",
}


@dataclass(frozen=True)
class _Router:
    call: ast.Call
    scope: Scope


class Routing(Evaluator):
    def __init__(self, modules: Iterable[Module]) -> None:
        super().__init__(modules)
        self.computed: set[str] = set()
        self._functions: dict[str, list[Scope]] = defaultdict(list)
        self._calls_to: dict[str, list[tuple[ast.Call, Scope]]] = defaultdict(list)
        self._parents: dict[_Router, list[tuple[_Router | None, str]]] = defaultdict(list)
        self._applied: set[ast.AST] = set()  # as decorators are
        for scope in self.scopes:
            self._applied.update(getattr(scope.node, "decorator_list", ()))
            if isinstance(scope.node, Function):
                self._functions[scope.node.name].append(scope)
        for call, scope in self.calls():
            self._applied.add(call.func)
            self._calls_to[_last_name(call.func)].append((call, scope))

    def routes(self) -> Iterator[tuple[str, str, str]]:
        """Yield each route's method, path and place."""
        declared = [(each, call, scope) for call, scope in self.calls() for each in self._declared(call, scope)]
        for (router, method, path), call, scope in declared:
            for prefix in self._prefixes(router, ()):
                yield method, prefix + path, f"{scope.module.file}:{call.lineno}"

    def _declared(self, call: ast.Call, scope: Scope) -> Iterator[tuple[_Router | None, str, str]]:
        kind = self._framework_class(call, scope)
        name = kind or (call.func.attr if isinstance(call.func, ast.Attribute) else "")
        if kind == "FastAPI":
            for keyword, usual in _OWN_PAGES.items():
                given = argument(call, None, keyword)
                yield from ((_Router(call, scope), "GET", e) for e in (self.texts(given, scope) if given else [usual]))
        if name not in (*_VERBS, *_WITH_METHODS, *_SOCKETS, *_MOUNTS, "include_router"):
            return
        owners = self._routers(getattr(call.func, "value", None), scope)
        if not (owners or kind or call in self._applied or "_" in name):
            return  # a mapping's `get`, a client's `post` or a session's `mount`
        joins = name == "include_router"
        inner = self._routers(argument(call, 0, "router") if joins else argument(call, 1, "app"), scope)
        paths = self._literals(argument(call, None, "prefix") if joins else argument(call, 0, "path"), scope, "")
        if joins and not inner:
            self.computed.add(f"{scope.name}({ast.unparse(argument(call, 0, 'router') or call)})")
        for owner in owners or (None,):
            for path in paths:
                if joins or (inner and name in _MOUNTS):
                    for each in inner:
                        self._parents[each].append((owner, path))
                elif name in _MOUNTS:
                    yield owner, "GET", f"{path}/{{path}}"
                else:
                    yield from ((owner, method, path) for method in self._methods(name, call, scope))

    def _methods(self, name: str, call: ast.Call, scope: Scope) -> list[str]:
        if name in _WITH_METHODS:
            given = argument(call, {"add_route": 2, "route": 1}.get(name), "methods")
            return [each.upper() for each in self._literals(given, scope, "GET")]
        return ["SOCKET" if name in _SOCKETS else name.upper()]

    def _literals(self, node: ast.AST | None, scope: Scope, default: str) -> list[str]:
        if node and not all(isinstance(each, str) for each in self.values(node, scope)):
            self.computed.add(f"{scope.name}({ast.unparse(node)})")
        return self.texts(node, scope) if node else [default]

    def _prefixes(self, router: _Router | None, inside: tuple[_Router, ...]) -> set[str]:
        if router is None:
            return {""}
        parents = [(parent, prefix) for parent, prefix in self._parents[router] if parent not in (router, *inside)]
        above = {each + prefix for parent, prefix in parents for each in self._prefixes(parent, (*inside, router))}
        own = self._literals(argument(router.call, None, "prefix"), router.scope, "")
        return {first + second for first in above or {""} for second in own}

    def _routers(self, node: ast.AST | None, scope: Scope) -> list[_Router]:
        return [each for each in self.values(node, scope) if isinstance(each, _Router)]

    def _framework_class(self, call: ast.Call, scope: Scope) -> str:
        names = (each.split(".") for name in self.names(call.func, scope) for each in self.lineage(name))
        return next((each[-1] for each in names if each[0] in ("fastapi", "starlette") and each[-1][0].isupper()), "")

    def _evaluate(self, node: ast.AST, scope: Scope) -> Values:
        found = super()._evaluate(node, scope)
        if isinstance(node, ast.Call) and self._framework_class(node, scope) in (*_APPLICATIONS, *_ROUTERS):
            return frozenset({_Router(node, scope)})
        if isinstance(node, ast.Call):
            return found | self._returned(self._callees(node.func, scope))
        if isinstance(node, ast.Attribute):
            own = self.values(node.value, scope) if node.attr == "router" else UNKNOWN  # an application's router
            return found | _only_routers(own) | self._returned(filter(_is_property, self._callees(node, scope)))
        return found | self._passed(node, scope) if isinstance(node, ast.arg) else found

    def _returned(self, functions: Iterable[Scope]) -> Values:
        returns = ((node, each) for each in functions for node in each.nodes if isinstance(node, ast.Return))
        return _only_routers(union(self.values(node.value, each) for node, each in returns))

    def _passed(self, parameter: ast.arg, function: Scope) -> Values:
        node = function.node
        if not isinstance(node, Function):
            return UNKNOWN
        order = [each for each in (*node.args.posonlyargs, *node.args.args) if each.arg not in ("self", "cls")]
        given = []
        for call, scope in self._calls_to[node.name]:
            if function in self._callees(call.func, scope):
                skipped = bool(call.args) and _last_name(call.args[0]) == "self"
                position = order.index(parameter) + skipped if parameter in order else None
                given.append(self.values(argument(call, position, parameter.arg), scope))
        return _only_routers(union(given))

    def _callees(self, node: ast.expr, scope: Scope) -> list[Scope]:
        """Return what a call may reach. A method of an object of unknown class may be any of that name."""
        name = _last_name(node)
        alike = {each.name: each for each in self._functions.get(name, ())}
        if not isinstance(node, ast.Attribute):
            named = self.names(node, scope)
            return [each for one in named for each in self._functions[one.rpartition(".")[2]] if each.name == one]
        if isinstance(node.value, ast.Call) and _last_name(node.value.func) == "super" and scope.parent:
            owners = self.lineage(scope.parent.name)[1:]
        elif not (owners := [each for one in self.names(node.value, scope) for each in self.lineage(one)]):
            return [each for each in alike.values() if each.parent and isinstance(each.parent.node, ast.ClassDef)]
        return [alike[f"{owner}.{name}"] for owner in owners if f"{owner}.{name}" in alike][:1]


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _is_property(function: Scope) -> bool:
    return any("property" in _last_name(each) for each in getattr(function.node, "decorator_list", ()))


def _only_routers(values: Values) -> Values:
    return frozenset(each for each in values if isinstance(each, _Router))
