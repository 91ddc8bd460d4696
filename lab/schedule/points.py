"""The names of points: the moments at which the lab can park a peer."""

import re
from dataclasses import dataclass

from lab.errors import unknown
from lab.history.kinds import EVENT_KINDS, FILE_KINDS, FRAME_KINDS, SIDE_ACTORS
from lab.schedule.document import Node, Problem
from lab.schedule.shapes import Names, Shape, scalar

_FORMS = {
    "provider": "provider/CONV/N, provider/CONV/ACTOR/N, or either with /chunk/K",
    "effect": "effect/NAME/before or effect/NAME/after",
    "frame": "frame/OBSERVER/KIND#N",
    "store": "store/CONV/KIND#N or store/CONV/KIND#N/FILE#M",
    "webhook": "webhook/KIND#N",
    "mcp": "mcp/list#N or mcp/call#N",
    "update": "update/CONV/KIND#N",
    "code": "code/FUNCTION/enter#N or code/FUNCTION/exit#N, where FUNCTION may end in (CLASS)",
}
_EVENTS = (*EVENT_KINDS, "event", "message", "result")
_KINDS = {
    "frame": (*_EVENTS, *FRAME_KINDS, "open"),
    "store": (*_EVENTS, *FILE_KINDS),
    "webhook": (*_EVENTS, "conversation", "delta"),
    "update": ("answer", "pending", "running", "completed", "failed"),
}
_COUNT = "[1-9][0-9]{0,5}"
_BELONGING = re.compile(rf"(store/[^/#]+/[^/#]+)(?:#({_COUNT}))?/([^/#]+)(?:#({_COUNT}))?")
_CODE = re.compile(rf"code/([\w.<>]{{1,300}})(?:\((\w{{1,100}})\))?/(enter|exit)(?:#({_COUNT}))?")
_BELONGS = (*FILE_KINDS, "state", "other")


@dataclass(frozen=True)
class CodePoint:
    function: str  # its qualified name
    argument: str | None  # only the calls count that have an argument of this class
    edge: str  # enter or exit
    count: int


def code_point(text: str) -> CodePoint | None:
    match = _CODE.fullmatch(text)
    return CodePoint(match[1], match[2], match[3], int(match[4] or 1)) if match else None


def _parse(node: Node, names: Names) -> str:
    text = scalar(node, "a point")
    if text.startswith("code/"):
        if not (point := code_point(text)):
            raise Problem(node.line, f"bad point {text[:120]!r}; write {_FORMS['code']}, counting from 1")
        return f"{text.partition('#')[0]}#{point.count}"
    if not (match := _BELONGING.fullmatch(text)):
        return _parse_plain(text, node, names)
    first, tail = _parse_plain(f"{match[1]}#{match[2] or 1}", node, names), match[3]
    kind = match[1].rpartition("/")[2]
    if tail == "midway":
        if kind not in FILE_KINDS or kind == "marker" or match[2]:
            raise Problem(node.line, f"bad point {text[:80]!r}; write store/CONV/FILE/midway#N, as for base_state")
    elif tail not in _BELONGS:
        raise Problem(node.line, unknown("kind of write after an event", tail, (*_BELONGS, "midway")))
    elif kind not in EVENT_KINDS or kind in _BELONGS:
        raise Problem(node.line, unknown("event that a write belongs to", kind, set(EVENT_KINDS) - set(_BELONGS)))
    return f"{first.removesuffix('#1')}/{tail}#{match[4] or 1}"


def _parse_plain(text: str, node: Node, names: Names) -> str:
    path, mark, count = text.partition("#")
    family, *parts = path.split("/")
    if family not in _FORMS:
        raise Problem(node.line, unknown("kind of point", family, _FORMS))
    tail = {
        "provider": rf"[^/]+(/({'|'.join(SIDE_ACTORS)}))?/{_COUNT}(/chunk/{_COUNT})?",
        "effect": "[^/]+/(before|after)",
        "webhook": "[^/]+",
        "mcp": "list|call",
    }.get(family, "[^/]+/[^/]+")
    if not re.fullmatch(tail, "/".join(parts)) or (mark and not re.fullmatch(_COUNT, count)):
        raise Problem(node.line, f"bad point {text[:80]!r}; write {_FORMS[family]}, counting from 1")
    if family not in ("webhook", "mcp"):
        owner = {"effect": "effect", "frame": "observer"}.get(family, "conversation")
        names.use(owner, parts[0], node.line)
    # A capital marks one of the target's own event names, which the language does not know.
    if family in _KINDS and parts[-1] not in _KINDS[family] and not parts[-1][0].isupper():
        raise Problem(node.line, unknown(f"kind of {family} point", parts[-1], set(_KINDS[family])))
    return f"{path}#{count or 1}"


POINT = Shape(_parse, {"type": "string", "pattern": f"^({'|'.join(_FORMS)})/"})


def never_reached(point: str) -> str:
    """Why a run is blocked whose `when` waited in vain. A sweep knows such a run by it."""
    return f"nothing reached the point {point.removesuffix('#1')}"
