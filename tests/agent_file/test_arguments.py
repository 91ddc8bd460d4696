"""Arguments that are made from a tool's schema."""

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.agent_file.arguments import make_arguments, schema_of

N = 482113907
PATTERNS = [r"^ORD-\d+$", r"^[A-Z]{3}-[0-9]{4,12}$", r"^cus_\w+$", r"^\+?[1-9]\d{7,14}$"]


def with_fields(fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


LEAVES = st.one_of(
    st.sampled_from([*PATTERNS, r"^[A-Z]{3}$"]).map(lambda pattern: {"type": "string", "pattern": pattern}),
    st.sampled_from(["email", "date", "uuid", "ipv4"]).map(lambda kind: {"type": "string", "format": kind}),
    st.builds(
        lambda a, b: {"type": "string", "minLength": a, "maxLength": a + b}, st.integers(0, 20), st.integers(1, 9)
    ),
    st.builds(
        lambda a, b: {"type": "integer", "minimum": a, "maximum": a + b}, st.integers(-99, 99), st.integers(0, 99)
    ),
    st.builds(
        lambda a, b: {"type": "integer", "exclusiveMinimum": a, "multipleOf": b},
        st.integers(0, 999),
        st.integers(1, 50),
    ),
    st.sampled_from(
        [
            {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
            {"type": "boolean"},
            {"enum": ["EUR", "USD"]},
            {"const": 3},
            {"type": ["null", "string"]},
            {"$ref": "#/$defs/Order"},
        ]
    ),
)
SCHEMAS = st.recursive(
    LEAVES,
    lambda inner: st.one_of(
        st.dictionaries(st.sampled_from(["id", "amount", "to"]), inner).map(with_fields),
        inner.map(lambda item: {"type": "array", "items": item, "minItems": 2}),
        inner.map(lambda choice: {"anyOf": [{"type": "null"}, choice]}),
    ),
    max_leaves=4,
)


@given(SCHEMAS)
def test_they_satisfy_the_schema(field):
    schema = with_fields({"it": field}) | {"$defs": {"Order": with_fields({"order_id": {"type": "integer"}})}}
    jsonschema.validate(make_arguments(schema, N), schema, format_checker=jsonschema.FormatChecker())


@pytest.mark.parametrize("field", [*({"pattern": each} for each in PATTERNS), {"format": "email"}, {"type": "integer"}])
def test_they_hold_the_number_wherever_it_fits(field):
    assert str(N) in str(make_arguments(with_fields({"it": field}), N))


def test_an_amount_stays_small_if_something_else_can_hold_the_number():
    schema = with_fields({"order_id": {"type": "integer"}, "amount": {"type": "number"}})
    assert make_arguments(schema, N) == {"order_id": N, "amount": 42}


@pytest.mark.parametrize(
    "offer",
    [
        lambda name, schema: {"type": "function", "function": {"name": name, "parameters": schema}},
        lambda name, schema: {"type": "function", "name": name, "parameters": schema},
        lambda name, schema: {"name": name, "input_schema": schema},
        lambda name, schema: {"functionDeclarations": [{"name": name, "parametersJsonSchema": schema}]},
    ],
)
def test_the_schema_is_found_in_each_dialect(offer):
    assert schema_of("b", [offer("a", {"title": "a"}), offer("b", {"title": "b"})]) == {"title": "b"}
