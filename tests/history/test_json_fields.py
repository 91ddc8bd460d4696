from hypothesis import given
from hypothesis import strategies as st

from lab.history.json_fields import part_like

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@given(JSON, JSON)
def test_an_answer_may_have_more_keys_than_its_pattern_and_no_more_items(value, more):
    assert part_like({"a": [value], "other": more}, {"a": [value], "absent": None}) == {"a": [value], "absent": None}
    assert part_like([value, more], [value]) != [value]
    assert part_like({"a": [value]}, {"a": value, "b": 1}) != {"a": value, "b": 1}
