"""Makes the arguments of a call from its tool's JSON Schema, with the effect's number wherever it fits."""

import math
import random
import re
import uuid
from typing import Any

from rstr.xeger import Xeger

_MOST_DEPTH = 8
_NAMES_A_THING = re.compile(r"(id|no|number|ref|reference)$", re.IGNORECASE)
_FORMATS = {
    "email": "user{n}@example.com",
    "uri": "https://example.com/{n}",
    "url": "https://example.com/{n}",
    "hostname": "host{n}.example.com",
    "date": "2030-01-15",
    "date-time": "2030-01-15T12:00:00Z",
    "time": "12:00:00",
    "duration": "P1D",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
}
Schema = dict[str, Any]


def schema_of(tool: str, definitions: object) -> Schema:
    """Return a tool's schema from the JSON in which any provider is offered tools."""
    if isinstance(definitions, dict) and definitions.get("name") == tool:
        keys = ("parameters", "input_schema", "parametersJsonSchema", "parameters_json_schema")
        return next((definitions[key] for key in keys if isinstance(definitions.get(key), dict)), {})
    inner = (
        definitions.values() if isinstance(definitions, dict) else definitions if isinstance(definitions, list) else ()
    )
    return next(filter(None, (schema_of(tool, each) for each in inner)), {})


def make_arguments(schema: Schema, number: int) -> dict[str, Any]:
    """Return the required arguments. If none of them can hold the number, the optional ones are given too."""
    arguments: dict[str, Any] = _Maker(schema, number, eager=False).object(schema, 0)
    return arguments if str(number) in str(arguments) else _Maker(schema, number, eager=True).object(schema, 0)


class _Maker:
    def __init__(self, root: Schema, number: int, *, eager: bool) -> None:
        self._root, self._number, self._eager = root, number, eager

    def object(self, schema: Schema, depth: int) -> dict[str, Any]:
        properties = schema.get("properties") or {}
        names = properties if self._eager and not depth else schema.get("required") or ()
        return {name: self._value(name, properties.get(name), depth + 1) for name in names}

    def _value(self, name: str, given: Any, depth: int) -> Any:
        schema = self._resolved(given)
        if depth > _MOST_DEPTH:
            return None
        if "const" in schema or schema.get("enum"):
            return schema["const"] if "const" in schema else schema["enum"][0]
        kinds = schema.get("type", "object" if "properties" in schema else "string")
        match next((each.lower() for each in ([kinds] if isinstance(kinds, str) else kinds) if each != "null"), "null"):
            case "object":
                return self.object(schema, depth)
            case "array":
                items = schema.get("prefixItems") or [schema.get("items")] * max(1, int(schema.get("minItems", 1)))
                return [self._value(name, item, depth + 1) for item in items]
            case "string":
                return self._text(name, schema)
            case "integer" | "number":
                return self._quantity(name, schema)
            case "boolean":
                return schema.get("default", False)
        return None

    def _resolved(self, given: Any) -> Schema:
        """Follow references, merge `allOf`, and take the first choice that is not null."""
        schema: Schema = dict(given) if isinstance(given, dict) else {}
        for _ in range(_MOST_DEPTH):
            parts = schema.pop("allOf", [])
            if reference := schema.pop("$ref", None):
                found: Any = self._root
                for key in reference.split("/")[1:]:
                    found = found.get(key, {})
                parts = [found, *parts]
            choices = schema.pop("anyOf", None) or schema.pop("oneOf", None) or ()
            parts = [*parts, *[each for each in choices if each.get("type") != "null"][:1]]
            for part in parts:
                schema = part | schema
        return schema

    def _quantity(self, name: str, schema: Schema) -> Any:
        low: Any = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
        high: Any = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
        step = schema.get("multipleOf", 1)
        wanted = [self._number] if self._eager or _NAMES_A_THING.search(name) else []
        above = [(low // step + 1) * step] if math.isfinite(low) else []
        below = [(math.ceil(high / step) - 1) * step] if math.isfinite(high) else []
        fitting = (each for each in [*wanted, 42, step, *above, *below] if low < each < high and not each % step)
        ends = [schema[key] for key in ("minimum", "maximum") if key in schema]
        return next(fitting, ends[0] if ends else (low + high) / 2)

    def _text(self, name: str, schema: Schema) -> str:
        digits, pattern = str(self._number), schema.get("pattern", "")
        least, most = int(schema.get("minLength", 0)), int(schema.get("maxLength", 10**6))
        if schema.get("format") == "uuid":
            return str(uuid.UUID(digits.zfill(32), version=4))
        kind = schema.get("format") or ("email" if "email" in name.lower() else "")
        plain = _FORMATS.get(kind, "{n}").format(n=digits).ljust(least, "x")
        samples = [Xeger(random.Random(seed)).xeger(pattern) for seed in range(20)] if pattern else []
        samples.sort(key=len)
        numbered = [
            sample[: run.start()] + digits + rest
            for sample in samples
            for run in re.finditer(r"\d+|[A-Za-z]+|$", sample)
            for rest in (sample[run.end() :], sample[run.start() + len(digits) :])
        ]
        candidates = [plain, *numbered, *samples]
        return next((e for e in candidates if least <= len(e) <= most and re.search(pattern, e)), plain[-most:])
