"""Settings are held against the server's OpenAPI document."""

import pytest

from lab.agents.optional.openapi import unknown_keys


def closed(**properties):
    return {"type": "object", "properties": properties}


def reference(name):
    return {"$ref": f"#/components/schemas/{name}"}


SCHEMAS = {
    "Always": closed(kind={"const": "Always"}),
    "Risky": closed(kind={"const": "Risky"}, threshold={}),
    "Policy": {"oneOf": [reference("Always"), reference("Risky")]},
    "Ring": {"anyOf": [reference("Ring")]},
}
BODY = closed(
    policy={"anyOf": [reference("Policy"), {"type": "null"}]},
    tools={"type": "array", "items": closed(name={}, params={"type": "object", "additionalProperties": True})},
    by_name={"type": "object", "additionalProperties": reference("Risky")},
    ring=reference("Ring"),
)


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ({"polcy": None}, "in `with`: unknown key 'polcy'; did you mean 'policy'?"),
        ({"policy": {"kind": "Risky", "treshold": 1}}, "in `with.policy`: unknown key 'treshold'; did you mean 'thr"),
        ({"policy": {"kind": "Always", "threshold": 1}}, "in `with.policy`: unknown key 'threshold'"),
        ({"tools": [{}, {"nme": "a"}]}, "in `with.tools.1`: unknown key 'nme'; did you mean 'name'?"),
        ({"by_name": {"any": {"treshold": 1}}}, "in `with.by_name.any`: unknown key 'treshold'"),
        ({"policy": {"threshold": 1}, "tools": [{"params": {"any": {"thing": 1}}}]}, None),
        ({"policy": {"kind": "OfAPlugIn", "own": 1}, "tools": 7, "ring": {"a": 1}}, None),
    ],
)
def test_a_key_is_unknown_only_where_the_document_lists_them_all(value, said):
    found = unknown_keys(value, BODY, {"components": {"schemas": SCHEMAS}}, "with")
    assert [each[: len(said)] for each in found] == ([said] if said else [])
