"""The one check of gaps, repeats and disorder, against its definition."""

from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from lab.oracles.streams.sequence import Departures, compare

OWED = st.lists(st.integers(0, 7), unique=True)
DELIVERED = st.lists(st.integers(0, 9), max_size=12)


@given(OWED, st.data())
def test_only_what_was_owed_in_its_order_has_no_departure(owed, data):
    sound = Departures([], [], {}, {})
    delivered = data.draw(st.lists(st.sampled_from(owed)) if owed else st.just([]))
    assert compare(owed, owed) == sound
    assert (compare(owed, delivered) == sound) == (delivered == owed)


@given(OWED, DELIVERED)
def test_gaps_never_came_and_repeats_had_come_before(owed, delivered):
    found = compare(iter(owed), iter(delivered))
    assert found.gaps == [item for item in owed if item not in delivered]
    assert found.repeats == [index for index, item in enumerate(delivered) if item in delivered[:index]]


@given(OWED, DELIVERED)
def test_of_each_swapped_pair_one_is_late_and_the_other_early(owed, delivered):
    came = [item for item in owed if item in delivered]
    swapped = [(a, b) for a, b in combinations(came, 2) if delivered.index(a) > delivered.index(b)]
    found = compare(owed, delivered)
    assert found.late == {a: max((y for x, y in swapped if x == a), key=owed.index) for a, _ in swapped}
    assert found.early == {b: max((x for x, y in swapped if y == b), key=delivered.index) for _, b in swapped}
