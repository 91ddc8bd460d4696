"""How a JSON Schema has changed, for whoever sends such values or receives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]

_LEAST = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_MOST = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
_MOST_DEPTH = 30


@dataclass(frozen=True)
class Change:
    code: str
    place: str
    what: str


@dataclass(frozen=True)
class _Variant:
    schema: Schema
    name: str  # of the component that it is, if any

    @property
    def type(self) -> str:
        return str(self.schema.get("type") or ("object" if "properties" in self.schema else "anything"))

    @property
    def tag(self) -> list[tuple[str, str]]:
        """Return what tells it from the other objects of a union, whatever it is called."""
        fields = self.schema.get("properties", {}).items()
        return sorted((name, str(each["const"])) for name, each in fields if isinstance(each, dict) and "const" in each)


def resolved(document: Any, schema: Any) -> tuple[Schema, str]:
    """Return a schema with its reference followed, and the name that it had."""
    name = ""
    for _ in range(_MOST_DEPTH):
        if not (isinstance(schema, dict) and isinstance(schema.get("$ref"), str)):
            break
        path, schema = schema["$ref"].split("/")[1:], document
        for part in path:
            schema = schema.get(part) if isinstance(schema, dict) else None
        name = path[-1].removesuffix("-Input").removesuffix("-Output") if path else name
    return schema if isinstance(schema, dict) else {}, name


def _variants(document: Any, schema: Schema, name: str, depth: int = 0) -> list[_Variant]:
    choices = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    if isinstance(schema.get("type"), list):
        choices = [schema | {"type": each} for each in schema["type"]]
    if choices and depth < _MOST_DEPTH:
        return [variant for each in choices for variant in _variants(document, *resolved(document, each), depth + 1)]
    return [_Variant(schema, name)]


class Comparison:
    """A comparison of two documents' schemas. Requests (`inward`) must accept all they did; responses add nothing."""

    def __init__(self, old: Any, new: Any, *, inward: bool) -> None:
        self._old, self._new, self._inward = old, new, inward
        self._compared: dict[tuple[str, int, int], object] = {}

    def _is_new(self, stage: str, old: Schema, new: Schema) -> bool:
        """Return whether a pair is new, as schemas may hold themselves. Each is kept, so its ids stay its own."""
        pair = old, new
        return self._compared.setdefault((stage, id(old), id(new)), pair) is pair

    def changes(self, old: Any, new: Any, place: str) -> Iterator[Change]:
        (old, name), (new, new_name) = resolved(self._old, old), resolved(self._new, new)
        if not self._is_new("union", old, new):
            return
        before, after = _variants(self._old, old, name), _variants(self._new, new, new_name)
        wanted, offered = (before, after) if self._inward else (after, before)
        matches = [(each, _match(each, wanted, offered)) for each in wanted]
        if not self._inward and not any(match for _, match in matches):
            yield Change("type-changed", place, f"was {_told(before)}, and is now {_told(after)}")
            return
        for each, match in matches:
            if match is None:
                yield self._beyond(place, _told([each]))
            elif match.type != "anything":
                yield from self._within(*((each, match) if self._inward else (match, each)), place)

    def _beyond(self, place: str, what: str) -> Change:
        if self._inward:
            return Change("input-narrowed", place, f"no longer accepts {what}")
        return Change("response-widened", place, f"may now be {what}")

    def _within(self, old: _Variant, new: _Variant, place: str) -> Iterator[Change]:
        if not self._is_new("variant", old.schema, new.schema):
            return
        place = old.name or place
        wanted, offered = (old.schema, new.schema) if self._inward else (new.schema, old.schema)
        yield from (self._beyond(place, each) for each in _outside(wanted, offered))
        yield from self._fields(old.schema, new.schema, place)
        for keyword, mark in (("items", "[]"), ("additionalProperties", "{}")):
            if any(isinstance(each.get(keyword), dict) for each in (wanted, offered)) and wanted.get(keyword, True):
                yield from self.changes(old.schema.get(keyword), new.schema.get(keyword), place + mark)

    def _fields(self, old: Schema, new: Schema, place: str) -> Iterator[Change]:
        before, after = old.get("properties", {}), new.get("properties", {})
        for name in before | after:
            here = f"{place}{' ' if '/' in place.rpartition(' ')[2] else '.'}{name}"
            was_needed, is_needed = name in old.get("required", ()), name in new.get("required", ())
            if name not in after:
                yield Change("field-removed", here, f"is no longer {'accepted' if self._inward else 'given'}")
                continue
            if self._inward and is_needed and not was_needed:
                yield Change("input-required", here, "is now required")
            elif not self._inward and (name not in before or (was_needed and not is_needed)):
                yield Change("response-widened", here, "may now be left out" if name in before else "is new")
            if name in before:
                yield from self.changes(before[name], after[name], here)


def _match(one: _Variant, its_own: list[_Variant], others: list[_Variant]) -> _Variant | None:
    """Return the variant on the other side that should take this one's values."""
    alike = [each for each in others if each.type == one.type]
    rivals = [each for each in its_own if each.type == one.type]
    unclaimed = [
        each for each in alike if not any(each.name == e.name and each.tag == e.tag for e in rivals if e is not one)
    ]
    for found in (
        [each for each in alike if each.schema == one.schema],
        [each for each in alike if one.name and (each.name, each.tag) == (one.name, one.tag)],
        [each for each in alike if one.tag and each.tag == one.tag],
        [each for each in alike if one.type != "object" and not any(_outside(one.schema, each.schema))],
        [each for each in unclaimed if not (one.tag and each.tag) or len(alike) == len(rivals) == 1],
        [each for each in others if each.type == "anything" or (one.type, each.type) == ("integer", "number")],
        others if one.type == "anything" else [],
    ):
        if found:
            return found[0]
    return None


def _outside(wanted: Schema, offered: Schema) -> Iterator[str]:
    """Yield, in words, the values that the first allows and the second does not."""
    if "type" not in wanted and "properties" not in wanted and "type" in offered:
        yield "any type"
    ours, theirs = ([each["const"]] if "const" in each else each.get("enum") for each in (wanted, offered))
    if theirs is not None and ours is None:
        yield f"other values than {', '.join(map(repr, theirs[:5]))}"
    elif theirs is not None and (extra := [each for each in ours or () if each not in theirs]):
        yield ", ".join(map(repr, extra[:5]))
    for keyword in (*_LEAST, *_MOST):
        sign = 1 if keyword in _LEAST else -1
        if keyword in offered and (keyword not in wanted or sign * wanted[keyword] < sign * offered[keyword]):
            yield f"values past {keyword} {offered[keyword]}"
    if offered.get("additionalProperties") is False and wanted.get("additionalProperties") is not False:
        yield "fields that it does not name"


def _told(variants: list[_Variant]) -> str:
    return " or ".join(dict.fromkeys(each.name or each.type for each in variants[:5]))
