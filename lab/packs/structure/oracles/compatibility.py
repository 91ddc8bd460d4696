"""A client that was written against the baseline's OpenAPI document still works with the live one."""

import json
from collections.abc import Iterator
from typing import Any

from lab.history.history import History
from lab.history.routes import operations, route_key
from lab.oracles.judgement import Judgement
from lab.packs.structure.oracles.schemas import Change, Comparison, resolved

_CURES = {
    "input-required": "Give it a default.",
    "input-narrowed": "Go on accepting what was accepted.",
    "response-widened": "A strict client may not expect that.",
}


def judge(history: History) -> Judgement:
    found = {each.role: each for each in history.api_documents}
    if "baseline" not in found:
        return Judgement()
    documents: dict[str, Any] = {
        role: _parsed(found[role].document) if role in found else {} for role in ("baseline", "live")
    }
    if empty := [role for role, document in documents.items() if not any(operations(document))]:
        return Judgement(blocked=[f"the {empty[0]} OpenAPI document describes no route"])
    judgement = Judgement(exercised=True)
    deprecated = {route for route, operation in operations(documents["baseline"]) if operation.get("deprecated")}
    for route, change in changes(documents["baseline"], documents["live"]):
        where = route if change.place == route else f"{change.place}, in {route},"
        message = f"{where} {change.what}. {_CURES.get(change.code, 'Keep it until no released client uses it.')}"
        was = "deprecated" if change.code == "route-removed" and route in deprecated else None
        judgement.flag(change.code, message, found["baseline"], found["live"], at=route_key(change.place), was=was)
    return judgement


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return {}


def changes(old: Any, new: Any) -> Iterator[tuple[str, Change]]:
    """Yield each change with its route. One to a shared schema is told once for requests, and once for responses."""
    now = {route_key(route): operation for route, operation in operations(new)}
    asking, answering = Comparison(old, new, inward=True), Comparison(old, new, inward=False)
    for route, before in operations(old):
        if (after := now.get(route_key(route))) is None:
            yield route, Change("route-removed", route, "is gone")
            continue
        found = [
            *asking.changes(_inputs(old, before), _inputs(new, after), route),
            *_responses(answering, _successes(old, before), _successes(new, after), route),
        ]
        yield from ((route, each) for each in found)


def _inputs(document: Any, operation: dict[str, Any]) -> dict[str, Any]:
    """Return all that a caller sends, as one object. The path's parameters go by their place, not their names."""
    parameters = [resolved(document, each)[0] for each in operation["parameters"]]
    in_path = [each for each in parameters if each.get("in") == "path"]
    named = {f"path.{n}": each for n, each in enumerate(in_path, 1)}
    named |= {f"{each['in']}.{each['name']}": each for each in parameters if each not in in_path}
    if body := resolved(document, operation.get("requestBody"))[0]:
        for media, content in body.get("content", {}).items():
            named[_body(media)] = content | {"required": body.get("required") and len(body["content"]) == 1}
    return {
        "type": "object",
        "properties": {name: each.get("schema", {}) for name, each in named.items()},
        "required": [name for name, each in named.items() if each.get("required")],
    }


def _successes(document: Any, operation: dict[str, Any]) -> dict[str, Any]:
    return {
        f"{status}{f'.{_body(media)}' * bool(media)}": content.get("schema", {})
        for status, response in operation.get("responses", {}).items()
        for media, content in (resolved(document, response)[0].get("content") or {"": {}}).items()
        if status.startswith("2")
    }


def _body(media: str) -> str:
    return "body" if media == "application/json" else f"body({media})"


def _responses(comparison: Comparison, old: dict[str, Any], new: dict[str, Any], route: str) -> Iterator[Change]:
    for name in old | new:
        if name not in old:
            yield Change("response-widened", f"{route} {name}", "is a new answer")
        elif name not in new:
            yield Change("field-removed", f"{route} {name}", "is no longer answered")
        else:
            yield from comparison.changes(old[name], new[name], f"{route} {name}")
