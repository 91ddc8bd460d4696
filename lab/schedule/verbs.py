"""The verbs. A new one is a line here, a step in `steps.py` and a handler in the conductor."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import get_args

from lab.errors import unknown
from lab.history.kinds import STATUSES, Transport
from lab.history.routes import METHODS
from lab.schedule import steps
from lab.schedule.document import Items, Node, Pairs, Problem, Scalar
from lab.schedule.shapes import (
    DURATION,
    FLAG,
    JSON,
    JUMP,
    NAME,
    RATE,
    SIZE,
    TEMPLATE,
    TEXT,
    Json,
    Key,
    Names,
    Shape,
    choice,
    declares,
    integer,
    keys_schema,
    list_of,
    map_of,
    matching,
    read_keys,
    record,
    refers_to,
    scalar,
)

MAX_STEPS = 10_000  # with `times` multiplied out
MAX_LANES = 100
SHARED_LINKS = ("api", "provider")

POLICY = choice("confirmation policy", "always", "never")
_STATUS = choice("status", *STATUSES)
_MCP_MANNERS = ("slow", "dead", "restarted", "changed", "healthy")
_CURSORS = ("cursor", "start", "live")


@dataclass(frozen=True)
class Verb:
    step: type[steps.Step]
    value: Key | None = None
    options: Mapping[str, Key] = field(default_factory=dict)


def _observer(node: Node, names: Names) -> str:
    name: str = NAME.parse(node, names)
    if name in SHARED_LINKS:
        raise Problem(node.line, f"{name!r} is the name of a link; give the observer another")
    names.declare("observer", name)
    names.declare("link", name)
    return name


def _link(node: Node, names: Names) -> str:
    """Read a link's name. One that is a HOST:PORT is declared by the user's `allow`, and not by the schedule."""
    name = scalar(node, "the link's name")
    return name if ":" in name else str(refers_to("link").parse(node, names))


def _after(node: Node, names: Names) -> str | int:
    numeric = scalar(node, "a cursor").lstrip("-").isdigit()
    cursor: str | int = (integer(-1, 10**9) if numeric else choice("cursor", *_CURSORS)).parse(node, names)
    return cursor


def _lanes(node: Node, names: Names) -> dict[str, tuple[steps.Step, ...]]:
    """By name, or in a list and then numbered. A lane of one step needs no list."""
    if isinstance(node, Scalar):
        raise Problem(node.line, "'concurrently' takes lanes: a list of lists of steps, or a name for each list")
    if isinstance(node, Items):
        lanes = {f"lane-{number}": lane for number, lane in enumerate(node.items, 1)}
    else:
        lanes = {NAME.parse(Scalar(node.key_lines[name], name), names): lane for name, lane in node.values.items()}
    if len(lanes) > MAX_LANES:
        raise Problem(node.line, f"more lanes than the limit of {MAX_LANES}")
    return {
        name: tuple(_parse_step(each, names) for each in (lane.items if isinstance(lane, Items) else [lane]))
        for name, lane in lanes.items()
    }


def _pattern(node: Node, names: Names) -> Json:
    pattern: Json = JSON.parse(node, names)
    if pattern is None:
        raise Problem(node.line, "an empty or null 'answer' expects nothing; give a pattern, or leave it out")
    return pattern


def _needs(shape: Shape, field: str) -> Key:
    return Key(shape, field, required=True)


_VIA = {"via": Key(refers_to("observer"))}
_MESSAGE = Verb(steps.Send, _needs(TEMPLATE, "text"), {"size": Key(SIZE, "size_bytes"), **_VIA})
_PROCESS = Verb(steps.ProcessStep, Key(refers_to("server"), "server"))
_LINK = _needs(Shape(_link, {"type": "string"}), "link")
_OBSERVER = _needs(refers_to("observer"), "observer")
_BARRIER = _needs(refers_to("barrier"), "barrier")
_PATH = r"/(?!/)[^\s\x00-\x1f\x7f]*"
_ROUTE = matching(rf"(GET|POST|PUT|PATCH|DELETE) +{_PATH}", "a method and a path, as in 'GET /alive'")
_KEEP = Key(map_of(declares("kept value"), TEXT, "places in the answer"))
_HEADERS = Key(
    map_of(
        matching(r"[A-Za-z0-9-]+", "a header's name"), matching(r"([!-~]+( +[!-~]+)*)?", "a line of ASCII"), "headers"
    )
)
_RELEASE = matching(r"[0-9]{1,4}(\.[0-9]{1,4}){2}", "a release, such as 1.39.0")
_DOTTED = matching(r"\w+(\.\w+)*", "a Python name, such as openhands.sdk")
_TO_MODULES = map_of(_DOTTED, list_of(_DOTTED, "modules"), "names")
_MARKS = map_of(
    matching(rf"({'|'.join(METHODS)}|SOCKET) +/\S*", "a method or SOCKET, and a path, as in 'GET /alive'"),
    choice("mark", "public", "protected"),
    "routes",
    limit=5000,
)
_STEP_REF = {"$ref": "#/$defs/step"}
_LANE = {"anyOf": [{"type": "array", "items": _STEP_REF, "minItems": 1}, _STEP_REF]}
_LANES = Shape(_lanes, {"type": ["array", "object"], "items": _LANE, "additionalProperties": _LANE})
_CLAIMS = record(
    steps.Claims,
    "'expect'",
    {
        "effects": Key(map_of(refers_to("effect"), integer(0, 10**6), "effects")),
        "status": Key(_STATUS),
        "sql": Key(TEXT),
        "rows": Key(integer(0, 10**9)),
        "pending": Key(refers_to("background step")),
    },
)

VERBS: Mapping[str, Verb] = {
    "send": _MESSAGE,
    "queue": _MESSAGE,
    **dict.fromkeys(("run", "interrupt", "pause", "reject"), Verb(steps.ApiStep, options=_VIA)),
    "approve": Verb(steps.Approve, options={"stale": Key(FLAG), **_VIA}),
    **dict.fromkeys(("hangup", "delete"), Verb(steps.ApiStep)),
    "history": Verb(steps.ReadHistory, options={"page_size": Key(integer(1, 100)), "every_way": Key(FLAG)}),
    "confirm": Verb(steps.Confirm, _needs(POLICY, "policy")),
    "create": Verb(steps.Create, _needs(refers_to("conversation"), "name")),
    "fork": Verb(steps.Fork, _needs(refers_to("conversation"), "name")),
    "request": Verb(
        steps.Request,
        _needs(_ROUTE, "route"),
        {
            "body": Key(JSON),
            "status": Key(integer(200, 599)),
            "answer": Key(Shape(_pattern, {"not": {"type": "null"}})),
            "lacks": Key(list_of(TEXT, "places in the answer")),
            "keep": _KEEP,
            "headers": _HEADERS,
        },
    ),
    "socket": Verb(
        steps.Socket,
        _needs(matching(_PATH, "a path, as in '/sockets/bash-events'"), "path"),
        {
            "say": Key(list_of(JSON, "messages")),
            "hear": Key(list_of(JSON, "frames")),
            "closes": Key(integer(200, 4999)),
            "headers": _HEADERS,
        },
    ),
    "connect": Verb(
        steps.Connect,
        _needs(Shape(_observer, NAME.schema), "observer"),
        {
            "transport": Key(choice("transport", *get_args(Transport), *steps.CLIENTS)),
            "version": Key(_RELEASE),
            "after": Key(Shape(_after, {"anyOf": [{"enum": list(_CURSORS)}, {"type": "integer", "minimum": -1}]})),
        },
    ),
    "disconnect": Verb(steps.Disconnect, _OBSERVER),
    "deafen": Verb(steps.Deafen, _OBSERVER),
    "inject": Verb(steps.Inject, _OBSERVER, {"body": Key(JSON)}),
    "cut": Verb(steps.Cut, _LINK, {"how": Key(choice("way to cut", "reset", "close")), "inside": Key(FLAG)}),
    "degrade": Verb(
        steps.Degrade,
        _LINK,
        {
            "latency": Key(DURATION, "latency_s"),
            "jitter": Key(DURATION, "jitter_s"),
            "bandwidth": Key(RATE, "bytes_per_s"),
            "slice": Key(SIZE, "slice_bytes"),
            "lose": Key(choice("thing to lose", "everything", "answers")),
        },
    ),
    "heal": Verb(steps.LinkStep, _LINK),
    "webhook": Verb(steps.Webhook, _needs(choice("way to answer", "accept", "slow", "refuse"), "manner")),
    "mcp": Verb(steps.Mcp, _needs(choice("state of the MCP server", *_MCP_MANNERS), "manner")),
    **dict.fromkeys(("kill", "stop", "freeze", "thaw", "start"), _PROCESS),
    "power-loss": Verb(steps.PowerLoss, _PROCESS.value, {"names": Key(FLAG)}),
    "clock": Verb(steps.ClockJump, _needs(JUMP, "seconds")),
    "disk": Verb(
        steps.Disk,
        _needs(choice("disk fault", "fail", "slow", "empty", "truncate", "garble", "remove"), "damage"),
        {
            "error": Key(choice("error", "ENOSPC", "EIO")),
            "file": Key(choice("file", "last-event", "first-event", "base-state", "meta", "lease")),
        },
    ),
    "reach": Verb(steps.Reach, _BARRIER),
    "release": Verb(steps.Release, _BARRIER),
    "join": Verb(steps.Join, _needs(refers_to("background step"), "name")),
    "concurrently": Verb(steps.Concurrently, _needs(_LANES, "lanes")),
    "wait": Verb(steps.Wait, _needs(_STATUS, "status")),
    "settle": Verb(steps.Settle),
    "elapse": Verb(steps.Elapse, _needs(DURATION, "seconds")),
    "expect": Verb(steps.Expect, _needs(_CLAIMS, "claims"), {"eventually": Key(FLAG)}),
    "layers": Verb(steps.Layers, _needs(_TO_MODULES, "may_use"), {"owners": Key(_TO_MODULES)}),
    "standalone": Verb(steps.Standalone, _needs(TEXT, "text")),
    "routes": Verb(
        steps.Routes,
        _needs(_MARKS, "marks"),
        {"optional": Key(_MARKS), "computed": Key(list_of(TEXT, "expressions")), "version": Key(_RELEASE, "release")},
    ),
    "openapi": Verb(steps.CompareApi),
}

COMMON = {
    "conversation": Key(refers_to("conversation")),
    "server": Key(refers_to("server")),
    "within": Key(DURATION, "within_s"),
    "times": Key(integer(1, MAX_STEPS)),
    "background": Key(declares("background step")),
}


def _verb_of(step: Pairs) -> str:
    found = [key for key in step.values if key in VERBS]
    if len(found) > 1:
        raise Problem(
            step.key_lines[found[1]],
            f"one step has two verbs, {found[0]!r} and {found[1]!r}; start each with '- '",
        )
    if found:
        return found[0]
    options = {*COMMON, *(option for verb in VERBS.values() for option in verb.options)}
    strangers = [key for key in step.values if key not in options]
    if not strangers:
        raise Problem(step.line, f"this step has no verb (valid: {', '.join(sorted(VERBS))})")
    culprit = next((key for key in strangers[:50] if get_close_matches(key[:80], VERBS)), strangers[0])
    raise Problem(step.key_lines[culprit], unknown("verb", culprit, VERBS))


def _parse_step(node: Node, names: Names) -> steps.Step:
    if isinstance(node, Items) or (isinstance(node, Scalar) and node.empty):
        raise Problem(node.line, "a step is a verb, or `verb: value` with its options")
    step = node
    if isinstance(step, Scalar):
        step = Pairs(node.line, {step.text: Scalar(node.line, "")}, {step.text: node.line})
    name = _verb_of(step)
    verb, value = VERBS[name], step.values[name]
    options = Pairs(
        step.line,
        {key: each for key, each in step.values.items() if key != name},
        {key: line for key, line in step.key_lines.items() if key != name},
    )
    fields = read_keys(options, COMMON | dict(verb.options), repr(name), names)
    blank = isinstance(value, Scalar) and (value.null or not value.text)
    if verb.value and verb.value.required:
        if isinstance(value, Scalar) and value.empty:
            raise Problem(step.line, f"{name!r} needs a value: `{name}: ...`")
        fields[verb.value.field] = verb.value.shape.parse(value, names)
    elif verb.value and not blank:
        given = verb.value.shape.parse(value, names)
        if fields.setdefault(verb.value.field, given) != given:
            raise Problem(step.line, f"{name!r} names {given!r}, and its {verb.value.field!r} names another")
    elif not (blank or (isinstance(value, Pairs) and not value.values)):
        raise Problem(value.line, f"{name!r} takes no value; options go beside it: {{{name}: , conversation: NAME}}")
    try:
        return verb.step(verb=name, line=node.line, source=_one_line(step, top=True)[:200], **fields)
    except ValueError as error:
        raise Problem(node.line, str(error)) from None


def _one_line(node: Node, *, top: bool = False) -> str:
    if isinstance(node, Scalar):
        return " ".join(node.text[:200].split())
    if isinstance(node, Items):
        return "[" + ", ".join(map(_one_line, node.items[:20])) + "]"
    inner = ", ".join(f"{key}: {_one_line(value)}".removesuffix(": ") for key, value in node.values.items())
    return inner if top else "{" + inner + "}"


def _verb_schema(name: str, verb: Verb) -> dict[str, object]:
    blank: dict[str, object] = {"enum": [None, "", {}]}
    schema = verb.value.shape.schema if verb.value else blank
    if verb.value and not verb.value.required:
        schema = {"anyOf": [schema, blank]}
    return keys_schema({name: Key(Shape(_parse_step, schema), required=True), **verb.options, **COMMON})


STEP = Shape(_parse_step, _STEP_REF)
STEP_SCHEMA = {
    "anyOf": [
        {"enum": [name for name, verb in VERBS.items() if not (verb.value and verb.value.required)]},
        *(_verb_schema(name, verb) for name, verb in VERBS.items()),
    ]
}
