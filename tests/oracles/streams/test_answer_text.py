from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.oracles.streams.answer_text import judge
from tests.oracles.turns import Turns
from tests.support import codes

SAID = ["Amber ", "boats ", "cross ", "distant ", "estuaries."]
WHOLE = "".join(SAID)


def judged(*pieces, ending="finished", before=None, **request):
    story = Turns()
    send = story.begin("Tell me")
    if before:
        story.ask(send, says=[before], finished=False, fault="abort")
    story.ask(send, says=SAID, **request)
    story.answer(send, *pieces, ending=ending)
    return judge(story.history)


@given(st.sets(st.integers(1, len(WHOLE) - 1)), st.booleans(), st.sampled_from([(), [("done", WHOLE)], [WHOLE]]))
def test_the_words_may_be_cut_anywhere_grow_as_snapshots_and_come_whole_at_the_end(cuts, snapshots, last):
    ends = sorted({*cuts, len(WHOLE)})
    pieces = [WHOLE[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    assert codes(judged(("title", "Amber boats"), *(accumulate(pieces) if snapshots else pieces), *last)) == []


@given(st.integers(0, len(SAID) - 1), st.booleans(), st.booleans())
def test_any_piece_that_is_lost_or_doubled_is_seen(place, doubled, whole_at_the_end):
    pieces = [*SAID[:place], *[SAID[place]] * 2 * doubled, *SAID[place + 1 :], *[("done", WHOLE)] * whole_at_the_end]
    assert codes(judged(*pieces)) == ["repeat" if doubled else "gap"]


def test_pieces_out_of_order_are_a_gap():
    assert codes(judged(*reversed(SAID))) == ["gap"]


def test_an_answer_in_other_words_tests_nothing():
    assert not judged("Your message was taken.").exercised


@pytest.mark.parametrize(
    ("between", "wanted"), [((), ["attempts-joined"]), ([("reset", "again")], []), (["[retry]"], [])]
)
def test_a_retry_is_told_from_the_attempt_before_it(between, wanted):
    assert codes(judged("Once upon ", *between, *SAID, before="Once upon ")) == wanted


@pytest.mark.parametrize(
    ("more", "ending", "wanted"),
    [((), "finished", ["cut-off-called-finished"]), ([("reason", "length")], "finished", []), ((), "failed", [])],
)
def test_words_that_were_cut_off_are_not_passed_off_as_all(more, ending, wanted):
    assert codes(judged(*SAID, *more, ending=ending, quirk="finish-length")) == wanted
