"""The shapes that values can have. A shape both parses a node and describes itself in JSON Schema,
so the parser and `faultlab schema` cannot drift apart."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from lab.errors import unknown
from lab.schedule.document import Items, Node, Pairs, Problem, Scalar

Json = None | bool | int | float | str | list["Json"] | dict[str, "Json"]

MAX_SECONDS = 3600
MAX_SIZE_BYTES = 64 * 2**20
NAME_PATTERN = r"\w[\w.-]{0,59}"
_SCALAR = {"type": ["string", "number", "boolean"]}


@dataclass
class Names:
    """The names that a schedule declares and uses, checked against each other once it is all read."""

    declared: dict[str, set[str]] = field(default_factory=dict)
    used: list[tuple[str, str, int]] = field(default_factory=list)

    def declare(self, kind: str, name: str) -> None:
        self.declared.setdefault(kind, set()).add(name)

    def use(self, kind: str, name: str, line: int) -> None:
        self.used.append((kind, name, line))

    def check(self) -> None:
        for kind, name, line in self.used:
            if name not in self.declared.get(kind, ()):
                raise Problem(line, unknown(kind, name, self.declared.get(kind, ())))


@dataclass(frozen=True)
class Shape:
    parse: Callable[[Node, Names], Any]
    schema: Mapping[str, Any]


def scalar(node: Node, wanted: str) -> str:
    if not isinstance(node, Scalar):
        found = "a list" if isinstance(node, Items) else "a mapping"
        raise Problem(node.line, f"expected {wanted}, found {found} (quote text that holds ': ' or brackets)")
    if node.empty:
        raise Problem(node.line, f"expected {wanted}, found nothing")
    return node.text


def pairs(node: Node, wanted: str) -> Pairs:
    if isinstance(node, Scalar) and node.null:
        return Pairs(node.line, {}, {})
    if not isinstance(node, Pairs):
        raise Problem(node.line, f"expected {wanted} as `key: value` pairs")
    return node


def _note_placeholders(text: str, line: int, names: Names) -> str:
    for kind, name in re.findall(rf"\$\{{(effect|secret|kept)\.({NAME_PATTERN})\}}", text):
        if kind == "effect":
            names.declare(kind, name)
        else:
            names.use("kept value" if kind == "kept" else kind, name, line)
    return text


TEXT = Shape(lambda node, _: scalar(node, "text"), _SCALAR)
TEMPLATE = Shape(lambda node, names: _note_placeholders(scalar(node, "text"), node.line, names), _SCALAR)


def matching(pattern: str, wanted: str) -> Shape:
    def parse(node: Node, names: Names) -> str:
        text = scalar(node, wanted)
        if not re.fullmatch(pattern, text):
            raise Problem(node.line, f"expected {wanted}, found {text[:80]!r}")
        return _note_placeholders(text, node.line, names)

    return Shape(parse, _SCALAR | {"description": wanted})


NAME = matching(NAME_PATTERN, "a name (up to 60 letters, digits, '_', '-' and '.')")


def declares(kind: str) -> Shape:
    def parse(node: Node, names: Names) -> str:
        name: str = NAME.parse(node, names)
        names.declare(kind, name)
        return name

    return Shape(parse, NAME.schema)


def refers_to(kind: str) -> Shape:
    def parse(node: Node, names: Names) -> str:
        name = scalar(node, f"the {kind}'s name")
        names.use(kind, name, node.line)
        return name

    return Shape(parse, NAME.schema)


def choice(what: str, *options: str) -> Shape:
    def parse(node: Node, _: Names) -> str:
        text = scalar(node, f"one of {', '.join(options)}")
        if text not in options:
            raise Problem(node.line, unknown(what, text, options))
        return text

    return Shape(parse, {"enum": list(options)})


def _flag(node: Node, _: Names) -> bool:
    text = scalar(node, "true or false").lower()
    if text not in ("true", "yes", "on", "false", "no", "off"):
        raise Problem(node.line, f"expected true or false, found {text[:80]!r}")
    return text in ("true", "yes", "on")


FLAG = Shape(_flag, {"type": "boolean"})


def integer(low: int, high: int) -> Shape:
    def parse(node: Node, _: Names) -> int:
        text = scalar(node, "a whole number")
        if not re.fullmatch(r"-?[0-9]{1,15}(\.0+)?", text) or not low <= float(text) <= high:
            raise Problem(node.line, f"expected a whole number from {low} to {high:,}, found {text[:80]!r}")
        return int(float(text))

    return Shape(parse, {"type": "integer", "minimum": low, "maximum": high})


def _quantity(
    what: str, units: Mapping[str, float], example: str, limit: float, limit_text: str, *, signed: bool = False
) -> Shape:
    number = ("[-+]?" if signed else "") + r"[0-9]*\.?[0-9]+"
    folded = {unit.lower(): factor for unit, factor in units.items()}

    def parse(node: Node, _: Names) -> float:
        text = scalar(node, f"a {what}")
        match = re.fullmatch(rf"({number}) ?([a-z/]*)", text.lower())
        if not match or match[2] not in folded:
            named = ", ".join(filter(None, units))
            raise Problem(node.line, f"bad {what} {text[:80]!r}; write a number and a unit ({named}), as in {example}")
        amount = float(match[1]) * folded[match[2]]
        if not 0 < abs(amount) <= limit:
            least = "other than zero" if signed else "above zero"
            raise Problem(node.line, f"a {what} must be {least} and at most {limit_text}, found {text[:80]!r}")
        return amount if what == "duration" else math.ceil(amount)

    types = ["string", "number"] if "" in units else ["string"]
    return Shape(parse, {"type": types, "pattern": rf"^{number} ?[A-Za-z/]*$", "examples": [example]})


_BYTES = {"": 1, "B": 1, "kB": 1e3, "MB": 1e6, "KiB": 2**10, "MiB": 2**20}
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
DURATION = _quantity("duration", _SECONDS, "30s", MAX_SECONDS, "1h")
JUMP = _quantity("duration", _SECONDS | {"d": 86400}, "-90s", 3650 * 86400, "3650d either way", signed=True)
SIZE = _quantity("size", _BYTES, "1MB", MAX_SIZE_BYTES, "64MiB")
LONG_DURATION = _quantity("duration", {"s": 1, "m": 60, "h": 3600, "d": 86400}, "2h", 3650 * 86400, "3650d")
MEMORY = _quantity("size", _BYTES | {"GB": 1e9, "GiB": 2**30}, "2GB", 2**40, "1024GiB")
RATE = _quantity(
    "rate", _BYTES | {f"{unit}/s": n for unit, n in _BYTES.items() if unit}, "64kB/s", MAX_SIZE_BYTES, "64MiB/s"
)


def _json(node: Node, names: Names) -> Json:
    if isinstance(node, Items):
        return [_json(item, names) for item in node.items]
    if isinstance(node, Pairs):
        return {key: _json(value, names) for key, value in node.values.items()}
    if node.null:
        return None
    if node.plain and node.text in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return node.text.lower() == "true"
    if node.plain and re.fullmatch(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?", node.text):
        number: int | float = json.loads(node.text)
        return number
    return _note_placeholders(node.text, node.line, names)


JSON = Shape(_json, {})
JSON_OBJECT = Shape(lambda node, names: _json(pairs(node, "settings"), names), {"type": "object"})


def list_of(item: Shape, what: str, *, limit: int = 10_000) -> Shape:
    def parse(node: Node, names: Names) -> tuple[Any, ...]:
        if isinstance(node, Scalar) and node.null:
            return ()
        if not isinstance(node, Items):
            raise Problem(node.line, f"expected a list of {what}, each starting with '- '")
        if len(node.items) > limit:
            raise Problem(node.items[limit].line, f"more {what} than the limit of {limit:,}")
        return tuple(item.parse(each, names) for each in node.items)

    return Shape(parse, {"type": ["array", "null"], "items": item.schema, "maxItems": limit})


def map_of(key: Shape, value: Shape, what: str, *, limit: int = 1000) -> Shape:
    def parse(node: Node, names: Names) -> dict[str, Any]:
        found = pairs(node, what)
        if len(found.values) > limit:
            raise Problem(node.line, f"more {what} than the limit of {limit:,}")
        return {
            key.parse(Scalar(found.key_lines[name], name), names): value.parse(each, names)
            for name, each in found.values.items()
        }

    return Shape(parse, {"type": ["object", "null"], "additionalProperties": value.schema})


@dataclass(frozen=True)
class Key:
    """One key of a mapping: its shape, and the field that it fills if that has another name."""

    shape: Shape
    field: str = ""
    required: bool = False


def read_keys(found: Pairs, keys: Mapping[str, Key], what: str, names: Names) -> dict[str, Any]:
    for name, line in found.key_lines.items():
        if name not in keys:
            raise Problem(line, f"in {what}: {unknown('key', name, keys)}")
    for name, key in keys.items():
        if key.required and name not in found.values:
            raise Problem(found.line, f"{what} needs {name!r}")
    return {keys[name].field or name: keys[name].shape.parse(node, names) for name, node in found.values.items()}


def keys_schema(keys: Mapping[str, Key]) -> dict[str, Any]:
    required = [name for name, key in keys.items() if key.required]
    return {
        "type": "object" if required else ["object", "null"],
        "properties": {name: key.shape.schema for name, key in keys.items()},
        "required": required,
        "additionalProperties": False,
    }


def record(build: Callable[..., Any], what: str, keys: Mapping[str, Key]) -> Shape:
    """A mapping with fixed keys. `build` refuses a bad combination of them by raising ValueError."""

    def parse(node: Node, names: Names) -> Any:
        try:
            return build(**read_keys(pairs(node, what), keys, what, names))
        except ValueError as error:
            raise Problem(node.line, str(error)) from None

    return Shape(parse, keys_schema(keys))


def either(if_scalar: Shape, otherwise: Shape) -> Shape:
    return Shape(
        lambda node, names: (if_scalar if isinstance(node, Scalar) else otherwise).parse(node, names),
        {"anyOf": [if_scalar.schema, otherwise.schema]},
    )


def mapped(shape: Shape, convert: Callable[[Any], Any]) -> Shape:
    return Shape(lambda node, names: convert(shape.parse(node, names)), shape.schema)
