import dataclasses
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.schedule import drafts
from lab.schedule.catalog import shipped
from tests.support import parse


def meaning(value):
    """A schedule without the places and the spelling of its steps."""
    if dataclasses.is_dataclass(value):
        return {k: meaning(v) for k, v in vars(value).items() if k not in ("line", "source")}
    if isinstance(value, dict):
        return {key: meaning(each) for key, each in value.items()}
    return list(map(meaning, value)) if isinstance(value, tuple) else value


def rewritten(text):
    return meaning(parse(drafts.as_text(drafts.from_text(text))))


@pytest.mark.parametrize("name", shipped())
def test_a_scenario_means_the_same_when_written_again(name):
    text = shipped()[name].read_text()
    assert rewritten(text) == meaning(parse(text))


TEXT = st.text(min_size=1).filter(lambda text: "${" not in text) | st.sampled_from(
    ["no", "null", "1e3", "007", "a: b", "~"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-99, 99) | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=5,
)


@given(TEXT, JSON)
def test_any_text_and_any_body_survive(text, body):
    written = json.dumps({"steps": [{"send": text}, {"request": "POST /x", "body": {"it": body}}]})
    assert rewritten(written) == meaning(parse(written))


def test_bare_words_keep_their_meaning():
    text = "steps: [{send: no}, {send: 1.50}, {request: POST /x, body: {a: 1.50, b: true, c: 'true', run: }}]"
    assert rewritten(text) == meaning(parse(text))


def test_tidying_takes_out_what_has_nothing_left_to_refer_to():
    draft = drafts.from_text(shipped()["concurrency/crash"].read_text())
    drafts.drop_holds(draft, {"storing"})
    assert not draft["when"]
    assert draft["steps"][0]["concurrently"]["nemesis"] == [{"kill": None}]
