"""The names of points: the moments at which the lab can park a peer."""

import re

from lab.errors import unknown
from lab.history.facts import EVENT_KINDS, FILE_KINDS, FRAME_KINDS
from lab.schedule.document import Node, Problem
from lab.schedule.shapes import Names, Shape, scalar

_FORMS = {
    "provider": "provider/CONV/N or provider/CONV/N/chunk/K",
    "effect": "effect/NAME/before or effect/NAME/after",
    "frame": "frame/OBSERVER/KIND#N",
    "store": "store/CONV/KIND#N",
    "webhook": "webhook/KIND#N",
}
_EVENTS = (*EVENT_KINDS, "event", "message", "result")
_KINDS = {
    "frame": (*_EVENTS, *FRAME_KINDS, "open"),
    "store": (*_EVENTS, *FILE_KINDS),
    "webhook": (*_EVENTS, "conversation", "delta"),
}
_COUNT = "[1-9][0-9]{0,5}"


def _parse(node: Node, names: Names) -> str:
    text = scalar(node, "a point")
    path, mark, count = text.partition("#")
    family, *parts = path.split("/")
    if family not in _FORMS:
        raise Problem(node.line, unknown("kind of point", family, _FORMS))
    tail = {
        "provider": rf"[^/]+/{_COUNT}(/chunk/{_COUNT})?",
        "effect": "[^/]+/(before|after)",
        "webhook": "[^/]+",
    }.get(family, "[^/]+/[^/]+")
    if not re.fullmatch(tail, "/".join(parts)) or (mark and not re.fullmatch(_COUNT, count)):
        raise Problem(node.line, f"bad point {text[:80]!r}; write {_FORMS[family]}, counting from 1")
    if family != "webhook":
        owner = {"effect": "effect", "frame": "observer"}.get(family, "conversation")
        names.use(owner, parts[0], node.line)
    # A capital marks one of the target's own event names, which the language does not know.
    if family in _KINDS and parts[-1] not in _KINDS[family] and not parts[-1][0].isupper():
        raise Problem(node.line, unknown(f"kind of {family} point", parts[-1], set(_KINDS[family])))
    return f"{path}#{count or 1}"


POINT = Shape(_parse, {"type": "string", "pattern": f"^({'|'.join(_FORMS)})/"})
