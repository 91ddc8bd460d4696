"""Finds the keys of some JSON that an OpenAPI document does not have. Most servers ignore them without a word."""

from collections.abc import Iterator
from typing import Any, Protocol, runtime_checkable

from lab.errors import unknown
from lab.history.json_fields import field_of, value_at
from lab.schedule.model import Conversation

_MOST_NESTED_UNIONS = 20

Schema = dict[str, Any]


@runtime_checkable
class DescribedSettings(Protocol):
    """An agent whose OpenAPI document has the keys of a conversation's settings."""

    openapi_path: str

    def unknown_settings(self, spec: Conversation, document: object) -> list[str]:
        """Return a sentence for each key that the document lacks."""


def body_schema(document: object, method: str, path: str) -> Schema | None:
    operation = field_of(field_of(field_of(document, "paths", dict), path, dict), method.lower(), dict)
    return field_of(field_of(value_at(operation, "requestBody.content"), "application/json", dict), "schema", dict)


def unknown_keys(value: object, schema: object, document: object, place: str) -> list[str]:
    """Return a sentence for each key outside a schema that lists keys and allows no others. Types are not checked."""
    if not isinstance(value, dict | list):
        return []
    fitting = [each for each in _choices(schema, document) if _fits(value, each)]
    return min((list(_unknown_in(value, each, document, place)) for each in fitting), key=len, default=[])


def _unknown_in(value: dict[str, Any] | list[Any], schema: Schema, document: object, place: str) -> Iterator[str]:
    if isinstance(value, list):
        for number, item in enumerate(value):
            yield from unknown_keys(item, schema.get("items"), document, f"{place}.{number}")
        return
    listed, others = field_of(schema, "properties", dict) or {}, schema.get("additionalProperties")
    is_closed = listed and others in (None, False) and not schema.keys() & {"patternProperties", "allOf"}
    for key, each in value.items():
        if is_closed and key not in listed:
            yield f"in `{place}`: {unknown('key', key, listed)}"
        else:
            yield from unknown_keys(each, listed.get(key, others), document, f"{place}.{key}")


def _choices(schema: object, document: object, depth: int = 0) -> Iterator[Schema]:
    """Yield the plain schemas that a reference or a union stands for."""
    if not isinstance(schema, dict) or depth > _MOST_NESTED_UNIONS:
        yield {}
    elif reference := field_of(schema, "$ref", str):
        found = document
        for name in reference.split("/")[1:]:
            found = field_of(found, name, dict)
        yield from _choices(found, document, depth + 1)
    elif members := field_of(schema, "anyOf", list) or field_of(schema, "oneOf", list):
        for member in members:
            yield from _choices(member, document, depth + 1)
    else:
        yield schema


def _fits(value: dict[str, Any] | list[Any], schema: Schema) -> bool:
    """Return whether a value can be of a schema. A constant, such as `kind`, tells a union's members apart."""
    if isinstance(value, list):
        return schema.get("type") in (None, "array")
    listed = field_of(schema, "properties", dict) or {}
    constants = {key: field_of(each, "const", object) for key, each in listed.items()}
    agree = all(constant in (None, value.get(key, constant)) for key, constant in constants.items())
    return agree and schema.get("type") in (None, "object")
