"""The keys of an agent file: their parsing, their errors and their JSON Schema."""

import re
import shlex
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import jmespath

from lab.agents.agent_file.model import OPERATIONS, Description, Operation, ServiceSpec, Tool
from lab.agents.agent_file.placeholders import names_in
from lab.agents.agent_file.protocols import PROTOCOLS
from lab.errors import InputError, unknown
from lab.history.text import read_text
from lab.schedule.document import Items, Node, Pairs, Problem, Scalar, parse_document
from lab.schedule.model import FORMAT
from lab.schedule.parse import check_format
from lab.schedule.shapes import (
    DURATION,
    JSON,
    JSON_OBJECT,
    TEXT,
    Key,
    Names,
    Shape,
    choice,
    either,
    integer,
    list_of,
    map_of,
    mapped,
    matching,
    pairs,
    record,
    scalar,
)

_MOST_BYTES = 2**20
_METHODS = ("post", "get", "put", "patch", "delete")
_FORMS = {**dict.fromkeys(_METHODS, ("json", "headers")), "run": ("stdin",), "call": ("args", "kwargs")}
_NEEDS = (
    ("ready", "start"),
    ("approve", "waiting"),
    ("waiting", "approve"),
    ("reject", "approve"),
    ("tool_with_approval", "tool"),
    ("tool_with_approval", "approve"),
)
_OF_A_RUN = ("port", "storage", "service", "provider")


def _about(shape: Shape, words: str) -> Shape:
    return Shape(shape.parse, {**shape.schema, "description": words})


def _one_or_more(item: Shape, what: str) -> Shape:
    return either(mapped(item, lambda one: (one,)), list_of(item, what, limit=100))


def _word(node: Node, _: Names) -> str:
    if "\0" in (text := scalar(node, "text")):
        raise Problem(node.line, "a command or a variable cannot hold a NUL character")
    return text


def _command_line(node: Node, names: Names) -> tuple[str, ...]:
    try:
        words = shlex.split(_word(node, names))
    except ValueError as error:
        raise Problem(node.line, f"the command cannot be split into words: {error}") from None
    if shell := next((each for each in words if each in ("|", "&&", "||", ";", "<", ">", "&")), None):
        raise Problem(node.line, f"no shell runs the command, so {shell} means nothing; write [sh, -c, '...']")
    if words and "\xa0" in words[0]:
        raise Problem(node.line, "replace the no-break spaces of the command with ordinary ones")
    if words and re.match(r"\w+=", words[0]):
        raise Problem(node.line, f"no shell runs the command; put {words[0].partition('=')[0]} under `env`")
    return tuple(words)


def _pattern(node: Node, _: Names) -> re.Pattern[str]:
    try:
        pattern = re.compile(scalar(node, "a regular expression"), re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise Problem(node.line, f"not a valid regular expression: {error}") from None
    if pattern.search(""):
        raise Problem(node.line, "this regular expression matches an empty answer, and so says nothing")
    return pattern


def _place(node: Node, _: Names) -> str:
    try:
        jmespath.compile(path := scalar(node, "a JMESPath, such as approval.id"))
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        raise Problem(node.line, f"not a valid JMESPath: {' '.join(str(error).split())}") from None
    return path


def _operation(**given: Any) -> Operation:
    forms = [name for name in _FORMS if name in given]
    if len(forms) != 1:
        raise ValueError(f"an operation needs exactly one of {', '.join(_FORMS)}")
    [form] = forms
    if strangers := given.keys() - {form, "keep", *_FORMS[form]}:
        raise ValueError(f"{min(strangers)!r} does not go with {form!r}, which takes {' and '.join(_FORMS[form])}")
    if not given[form]:
        raise ValueError("'run' needs a program")
    if form in _METHODS:
        given |= {"method": form.upper(), "path": given.pop(form)}
    return Operation(**given)


def _description(format: int = FORMAT, **given: Any) -> Description:
    operations = {op: given.pop(key) for key, op in OPERATIONS.items() if key in given}
    if "protocol" in given:  # a decision goes to the same route
        operations |= {"approve": operations["send"], "reject": operations["send"]}
    return Description(operations=operations, **given)


_WORD = Shape(_word, TEXT.schema)
_COMMAND = either(Shape(_command_line, {"type": "string"}), list_of(_WORD, "words", limit=1000))
_PATH = matching(r"/(?!/)[^\s\x00-\x1f\x7f]*", "a path, such as /chat")
_HEADER = matching(r"[A-Za-z0-9_-]+", "a header's name")
_VARIABLE = matching(r"[A-Za-z_][A-Za-z0-9_]*", "a name of letters, digits and _")
_PATTERN = Shape(_pattern, {"type": "string"})
_OPERATION = record(
    _operation,
    "an operation",
    {
        **{method: Key(_about(_PATH, f"The path of a {method.upper()} request.")) for method in _METHODS},
        "json": Key(_about(JSON, "The request's body.")),
        "headers": Key(map_of(_HEADER, matching(r"[!-~]+( +[!-~]+)*", "a line of ASCII"), "headers")),
        "run": Key(_about(_COMMAND, "A program and its arguments. There is no shell.")),
        "stdin": Key(_about(TEXT, "What the program gets on its standard input.")),
        "call": Key(matching(r"\w+(\.\w+)*:\w+(\.\w+)*", "a function, written as module:function")),
        "args": Key(list_of(JSON, "arguments")),
        "kwargs": Key(JSON_OBJECT),
        "keep": Key(_about(map_of(_VARIABLE, Shape(_place, TEXT.schema), "values"), "NAME: a JMESPath in the answer.")),
    },
)
_TOOL = either(
    mapped(TEXT, lambda name: Tool(name=name)),
    record(Tool, "'tool'", {"name": Key(TEXT, required=True), "arguments": Key(JSON_OBJECT)}),
)
_HOST = mapped(matching(r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*", "a host alone, such as api.example.com"), str.lower)
_SERVICE = record(
    ServiceSpec,
    "'service'",
    {
        "host": Key(_about(_one_or_more(_HOST, "hosts"), "A fixed host that the lab stands in for."), "hosts"),
        "reply": Key(_about(JSON, "Its JSON answer.")),
        "idempotency": Key(_about(_HEADER, "The header that holds an idempotency key.")),
    },
)
_ADDRESS = matching(r"([\w.-]+|\[[0-9a-fA-F:.]+\]):[0-9]{1,5}", "HOST:PORT, such as 127.0.0.1:5432")
_OPERATIONS_ABOUT = {
    "create": "How to make a conversation, if the first message does not.",
    "send": "How to send a message.",
    "approve": "How to approve the call that waits.",
    "reject": "How to reject it.",
    "interrupt": "How to stop a turn. Without it, a cancel is a hang-up.",
    "resume": "How to carry on a turn that a crash cut short.",
    "history": "How to read a conversation.",
}
_FILE = record(
    _description,
    "an agent file",
    {
        "format": Key(integer(1, FORMAT)),
        "start": Key(_about(_COMMAND, "The command of a server that listens on ${port}.")),
        "ready": Key(_about(_PATH, "A path that answers once it is ready.")),
        "recovers": Key(_about(DURATION, "How long after a restart it may take up a turn by itself."), "recovery_s"),
        "protocol": Key(_about(choice("protocol", *PROTOCOLS), "The protocol of the route that `send` names.")),
        "env": Key(_about(map_of(_VARIABLE, _WORD, "variables"), "Its variables.")),
        **{key: Key(_about(_OPERATION, words), required=key == "send") for key, words in _OPERATIONS_ABOUT.items()},
        "waiting": Key(_about(_PATTERN, "A regular expression. An answer that matches asks for approval.")),
        "failed": Key(_about(_PATTERN, "A regular expression. An answer that matches reports an error.")),
        "tool": Key(_about(_TOOL, "The tool with an effect.")),
        "tool_with_approval": Key(_about(_TOOL, "Another, which asks first, if `tool` does not.")),
        "service": Key(_about(_SERVICE, "The stand-in for what that tool calls.")),
        "allow": Key(_about(_one_or_more(_ADDRESS, "addresses"), "What it may reach, such as its database.")),
        "writable": Key(_about(_one_or_more(_WORD, "folders"), "Folders that it may change.")),
    },
)


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "faultlab agent file", **_FILE.schema}


def read_description(path: Path) -> Description:
    return replace(parse_description(read_text(path, _MOST_BYTES), str(path)), folder=path.parent)


def parse_description(text: str, origin: str) -> Description:
    try:
        top = pairs(parse_document(text), "an agent file")
        check_format(top.values.get("format"))
        if "steps" in top.values:
            raise Problem(top.key_lines["steps"], "this is a schedule, and --adapter takes an agent file")
        description: Description = _FILE.parse(top, Names())
        _check_keys(description, top)
        _check_placeholders(description, top)
    except Problem as problem:
        raise InputError(f"{origin}:{problem.line}: {problem.cause}") from None
    return description


def _check_keys(description: Description, top: Pairs) -> None:
    """Refuse keys that do not go together, and those that would do nothing."""
    lines = top.key_lines
    if description.protocol:
        _check_protocol(description, top)
    for key, op in OPERATIONS.items():
        if key in lines and bool(description.operations[op].call) != bool(description.operations["send"].call):
            raise Problem(lines[key], "if one operation is a `call`, all must be: they share one process")
        if key in lines and bool(description.operations[op].method) != bool(description.start):
            why = "there is a `start`, so each operation is a request to that server"
            raise Problem(lines[key], why if description.start else "a request needs `start`, the server's command")
    for key, needed in _NEEDS:
        if key in lines and needed not in lines and not (needed == "approve" and description.protocol):
            raise Problem(lines[key], f"`{key}` needs `{needed}`")
    if "service" in lines and "tool" not in lines:
        raise Problem(lines["service"], "`service` needs `tool`, the tool that calls it")
    if not description.protocol and "text" not in names_in([description.operations["send"].templates, description.env]):
        raise Problem(lines["send"], "`send` must pass the message on, as ${text}")
    if description.start and "port" not in names_in([description.start, description.env]):
        raise Problem(lines["start"], "`start` or `env` must tell the server its port, as ${port}")


def _check_protocol(description: Description, top: Pairs) -> None:
    send = description.operations["send"]
    if send.method != "POST" or send.json is not None or send.keep or "text" in names_in(send.templates):
        raise Problem(top.key_lines["send"], "with a `protocol`, write `send: {post: PATH}`, with `headers` if need be")
    for key in ("waiting", "failed", *OPERATIONS):
        if key != "send" and key in top.key_lines:
            raise Problem(top.key_lines[key], f"`{key}` does not go with a `protocol`, which has its own way")


def _check_placeholders(description: Description, top: Pairs) -> None:
    kept = {name for operation in description.operations.values() for name in operation.keep}
    if taken := kept & {*_OF_A_RUN, "text", "n"}:
        raise Problem(top.line, f"`keep` cannot set ${{{min(taken)}}}, which is the lab's; choose another name")
    of_a_turn = {*_OF_A_RUN, "conversation", *kept}
    per_turn = not (description.start or description.functions)  # otherwise one process has `env` for all of them
    valid: dict[str, Collection[str]] = {
        **dict.fromkeys(OPERATIONS, of_a_turn),
        "send": {*of_a_turn, "text"},
        "start": _OF_A_RUN,
        "env": {*of_a_turn, "text"} if per_turn else _OF_A_RUN,
        **dict.fromkeys(("tool", "tool_with_approval", "service"), ("n",)),
    }
    for key, node in top.values.items():
        for text in _texts(node) if key not in ("waiting", "failed") else ():
            for name in (each for each in names_in(text.text) if each not in valid.get(key, ())):
                raise Problem(text.line, f"in `{key}`: {unknown('placeholder', name, valid.get(key, ()))}")


def _texts(node: Node) -> Iterator[Scalar]:
    if isinstance(node, Scalar):
        yield node
    elif isinstance(node, Items):
        yield from (text for item in node.items for text in _texts(item))
    else:
        yield from (Scalar(line, key) for key, line in node.key_lines.items())
        yield from (text for value in node.values.values() for text in _texts(value))
