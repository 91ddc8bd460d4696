"""The keys of a schedule, from the top down."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, get_args

from lab.history.kinds import SIDE_ACTORS, EffectVia
from lab.schedule import model
from lab.schedule.document import Node, Problem
from lab.schedule.points import POINT
from lab.schedule.shapes import (
    FLAG,
    JSON_OBJECT,
    NAME,
    TEMPLATE,
    TEXT,
    Key,
    Names,
    Shape,
    choice,
    declares,
    either,
    integer,
    list_of,
    map_of,
    mapped,
    matching,
    record,
    refers_to,
    scalar,
)
from lab.schedule.verbs import MAX_STEPS, POLICY, STEP, STEP_SCHEMA
from peers.provider.dialects import DIALECTS
from peers.provider.quirks import QUIRKS
from peers.provider.script import STREAM_FAULTS, Hold, Part, StreamFault

_BARRIER = Key(declares("barrier"))
_STEPS = Key(list_of(STEP, "steps", limit=MAX_STEPS))


def _part(hold: str | None = None, fault: str | None = None) -> Part:
    if hold and not fault:
        return Hold(hold)
    if fault and not hold:
        return StreamFault(fault)
    raise ValueError("a text part is a string, {hold: NAME} or {fault: KIND}")


def _workspace_path(node: Node, _: Names) -> str:
    path = PurePosixPath(scalar(node, "a file's path"))
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in str(path):
        raise Problem(node.line, f"a file's path must stay inside the workspace, found {str(path)[:80]!r}")
    return str(path)


def _env_value(node: Node, names: Names) -> str:
    value: str = TEXT.parse(node, names)
    if "\0" in value:
        raise Problem(node.line, "an environment variable cannot hold a NUL character")
    return value


_PART = either(
    TEMPLATE,
    record(_part, "a text part", {"hold": _BARRIER, "fault": Key(choice("stream fault", *STREAM_FAULTS))}),
)
_ANSWER = Shape(choice("answer", "lost", "429", "500").parse, {"enum": ["lost", 429, 500, "429", "500"]})
_CALL = record(
    model.ToolUse,
    "a call",
    {
        "effect": Key(declares("effect")),
        "hold": _BARRIER,
        "hold_before": _BARRIER,
        "secret": Key(refers_to("secret")),
        "via": Key(choice("way to cause an effect", *get_args(EffectVia))),
        "fails": Key(FLAG),
        "again": Key(FLAG),
        "answer": Key(_ANSWER),
        "shell": Key(TEMPLATE),
        "tool": Key(TEXT),
        "arguments": Key(JSON_OBJECT),
    },
)
_REPLY = record(
    model.Reply,
    "a reply",
    {
        "text": Key(either(mapped(TEMPLATE, lambda text: (text,)), list_of(_PART, "text parts"))),
        "calls": Key(list_of(_CALL, "calls", limit=100)),
        "hold": _BARRIER,
        "status": Key(integer(400, 599)),
        "times": Key(integer(1, 10_000)),
        "reasoning": Key(TEMPLATE),
        "quirk": Key(choice("quirk", *QUIRKS)),
        "then": Key(choice("stream fault", *STREAM_FAULTS)),
        "for": Key(choice("kind of request", *SIDE_ACTORS), "actor"),
    },
)
_CONVERSATION = record(
    model.Conversation,
    "a conversation",
    {
        "replies": Key(list_of(_REPLY, "replies")),
        "confirm": Key(POLICY),
        "secrets": Key(map_of(declares("secret"), TEXT, "secrets")),
        "files": Key(map_of(Shape(_workspace_path, TEXT.schema), TEMPLATE, "files")),
        "tools": Key(list_of(NAME, "tools")),
        "terminal": Key(choice("terminal", "tmux", "subprocess")),
        "mcp": Key(JSON_OBJECT),
        "stuck_detection": Key(FLAG),
        "max_steps": Key(integer(1, 10_000)),
        "dialect": Key(choice("dialect", *DIALECTS)),
        "strict": Key(FLAG),
        "llm": Key(JSON_OBJECT),
        "with": Key(JSON_OBJECT, "settings"),
        "create": Key(mapped(choice("time to create", "later"), bool), "later"),
    },
)
_VARIABLE = matching(r"[A-Za-z_][A-Za-z0-9_]*", "a variable's name")
_SERVER = record(
    model.Server,
    "a server",
    {
        "env": Key(map_of(_VARIABLE, Shape(_env_value, TEXT.schema), "variables")),
        "webhook": Key(FLAG),
        "target": Key(TEXT),
        "pid1": Key(FLAG),
    },
)
_WHEN = record(
    model.When,
    "a 'when'",
    {
        "at": Key(POINT, required=True),
        "from": Key(declares("barrier"), "since"),
        "do": _STEPS,
        "hold": _BARRIER,
        "optional": Key(FLAG),
    },
)


def _schedule(format: int = model.FORMAT, **fields: Any) -> model.Schedule:
    return replace(model.Schedule(), **{name: value for name, value in fields.items() if value})


SCHEDULE = record(
    _schedule,
    "a schedule",
    {
        "format": Key(integer(1, model.FORMAT)),
        "about": Key(TEXT),
        "exercises": Key(
            either(mapped(refers_to("contract"), lambda one: (one,)), list_of(refers_to("contract"), "contracts"))
        ),
        "seed": Key(integer(0, 2**32)),
        "servers": Key(map_of(declares("server"), _SERVER, "servers", limit=8)),
        "conversations": Key(map_of(declares("conversation"), _CONVERSATION, "conversations", limit=200)),
        "steps": _STEPS,
        "when": Key(list_of(_WHEN, "'when' entries", limit=1000)),
    },
)


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "faultlab schedule",
        **SCHEDULE.schema,
        "type": "object",
        "required": ["steps"],
        "$defs": {"step": STEP_SCHEMA},
    }
