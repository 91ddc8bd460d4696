import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.packs.structure.oracles.compatibility import changes, judge
from tests.support import Story, codes

TEXT, NUMBER, NULL = ({"type": each} for each in ("string", "integer", "null"))
WIDENED, NARROWED, REQUIRED, REMOVED = ["response-widened"], ["input-narrowed"], ["input-required"], ["field-removed"]


def thing(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


def either(*choices):
    return {"anyOf": list(choices)}


def document(asks=None, answers=None, name="Thing", path="/a/{id}", parameters=()):
    def content(schema):
        return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{name}"}}}} if schema else {}

    operation = {"requestBody": content(asks), "responses": {"200": content(answers)}, "parameters": list(parameters)}
    return {"paths": {path: {"post": operation}}, "components": {"schemas": {name: asks or answers}}}


def found(old, new):
    return sorted(change.code for _, change in changes(old, new))


CAT, DOG = (thing(kind={"const": kind, "type": "string"}, name=TEXT) for kind in ("cat", "dog"))


@pytest.mark.parametrize(
    ("old", "new", "as_input", "as_response"),
    [
        (thing(a=TEXT), thing(), REMOVED, REMOVED),
        (thing(a=TEXT), thing(a=TEXT, b=TEXT), [], WIDENED),
        (thing(a=TEXT), thing("b", a=TEXT, b=TEXT), REQUIRED, WIDENED),
        (thing(a=TEXT), thing("a", a=TEXT), REQUIRED, []),
        (thing("a", a=TEXT), thing(a=TEXT), [], WIDENED),
        (thing(a=TEXT), thing(a=NUMBER), NARROWED, ["type-changed"]),
        (thing(a=TEXT), thing(a=either(TEXT, NULL)), [], WIDENED),
        (thing(a={"type": ["string", "null"]}), thing(a=TEXT), NARROWED, []),
        (thing(a=TEXT | {"enum": ["x"]}), thing(a=TEXT | {"enum": ["x", "y"]}), [], WIDENED),
        (thing(a=TEXT | {"enum": ["x", "y"]}), thing(a=TEXT | {"enum": ["x"]}), NARROWED, []),
        (thing(a=NUMBER | {"maximum": 100}), thing(a=NUMBER | {"maximum": 10}), NARROWED, []),
        (thing(a={}), thing(a=TEXT), NARROWED, []),
        (thing(a=TEXT), thing(a={}), [], WIDENED),
        (
            thing(a={"type": "array", "items": thing(b=TEXT)}),
            thing(a={"type": "array", "items": thing()}),
            REMOVED,
            REMOVED,
        ),
        (either(CAT, NULL), either(DOG, CAT, NULL), [], WIDENED),
        (either(CAT, DOG), either(DOG), NARROWED, []),
        (either(CAT, DOG), either(DOG, thing(kind=CAT["properties"]["kind"])), REMOVED, REMOVED),
        (thing(a=TEXT), thing(a=TEXT | {"description": "Other words", "default": "x"}), [], []),
    ],
)
def test_a_change_means_one_thing_to_a_sender_and_another_to_a_reader(old, new, as_input, as_response):
    assert found(document(asks=old), document(asks=new, name="Renamed")) == as_input
    assert found(document(answers=old), document(answers=new, name="Renamed")) == as_response


def test_parameters_and_routes():
    limit = {"in": "query", "name": "limit", "schema": NUMBER}
    old = document(parameters=[limit, {"in": "path", "name": "id", "required": True}])
    assert (
        found(old, document(path="/a/{key}", parameters=[limit, {"in": "path", "name": "key", "required": True}])) == []
    )
    assert found(document(parameters=[limit]), document()) == REMOVED
    assert found(document(), document(parameters=[limit | {"required": True}])) == REQUIRED
    assert found(document(), document(path="/b")) == ["route-removed"]


SCHEMAS = st.recursive(
    st.sampled_from([TEXT, NUMBER, NULL, {}, CAT, DOG, TEXT | {"enum": ["x"]}, {"$ref": "#/components/schemas/Thing"}]),
    lambda inner: st.one_of(
        st.dictionaries(st.sampled_from("abc"), inner).map(lambda fields: thing(*list(fields)[:1], **fields)),
        inner.map(lambda items: {"type": "array", "items": items}),
        st.lists(inner, min_size=1, max_size=3).map(lambda choices: either(*choices)),
    ),
    max_leaves=8,
)


@given(SCHEMAS, st.sampled_from(["asks", "answers"]))
def test_no_schema_differs_from_itself_and_a_lost_field_always_shows(schema, side):
    def copied(**fields):
        return json.loads(json.dumps(document(**{side: thing(**fields)})))

    assert found(copied(a=schema, b=TEXT), copied(b=TEXT, a=schema)) == []
    assert "field-removed" in found(copied(a=schema, b=TEXT), copied(a=schema))


def test_a_baseline_that_says_nothing_never_passes():
    story = Story()
    story.add(facts.ApiDocument, role="live", document=json.dumps(document(path="/b")))
    baseline = story.add(facts.ApiDocument, role="baseline", document="{}")
    assert "describes no route" in judge(story.history).blocked[0]
    baseline.document = json.dumps(document())
    assert codes(judge(story.history)) == ["route-removed"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (document(asks=thing(a=TEXT)), document(asks=thing()), "field-removed"),
        (document(asks=thing(a=TEXT)), document(asks=thing("a", a=TEXT)), "input-required"),
        (document(asks=thing(a=either(TEXT, NULL))), document(asks=thing(a=TEXT)), "input-narrowed"),
        (document(answers=thing(a=TEXT)), document(answers=thing(a=NUMBER)), "type-changed"),
        (document(answers=thing(a=TEXT)), document(answers=thing(a=TEXT, b=TEXT)), "response-widened"),
    ],
)
def test_each_kind_of_change_is_a_violation_with_its_own_code(old, new, code):
    story = Story()
    for role, each in (("baseline", old), ("live", new)):
        story.add(facts.ApiDocument, role=role, document=json.dumps(each))
    assert codes(judge(story.history)) == [code]
