from hypothesis import given
from hypothesis import strategies as st

from lab.history.json_fields import part_like, parts_in_order, value_at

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


@given(st.lists(st.integers(), unique=True), st.data())
def test_frames_are_heard_in_their_order_and_each_once(numbers, data):
    frames = [{"n": number, "more": "fields"} for number in numbers]
    some = [{"n": number} for number in numbers if data.draw(st.booleans())]
    assert parts_in_order(frames, some) == some
    assert parts_in_order(frames, [*some, *some[-1:]]) == some
    assert parts_in_order(frames, some[::-1]) == some[-1:]


@given(JSON, st.lists(st.sampled_from(["a", "0", "-1", "9", "", "²"]), min_size=1, max_size=3))
def test_a_place_is_found_or_gives_nothing(value, keys):
    document = {"items": [None, {"id": value}]}
    assert value_at(document, "items.1.id") == value_at(document, "items.-1.id") == value
    assert value_at(document, ".".join(["items", "0", *keys])) is None
    assert value_at(document, ".".join(["items", "2", *keys])) is None
