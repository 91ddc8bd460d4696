import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects.turn_bounds import judge
from tests.oracles.turns import Turns
from tests.support import codes


@given(st.sampled_from(["finished", "waiting", "failed", "cut", "cancelled"]), st.booleans())
def test_only_an_effect_after_a_turn_that_failed_is_flagged(ending, is_late):
    story = Turns()
    turn = story.begin("Pay")
    story.add(facts.ToolCall, call_id="c1", request=story.ask(turn).seq)
    effect = story.effect("c1")
    story.answer(turn, ending=ending)
    if is_late:
        effect.happened_seq = story.wait("settle").seq
    assert codes(judge(story.history)) == ["effect-after-end"] * (is_late and ending == "failed")


@pytest.mark.parametrize(
    ("pauses", "is_eager", "wanted"), [(True, False, ["failed-answer-acted-on"]), (True, True, []), (False, False, [])]
)
def test_a_call_may_begin_before_its_answer_is_known_to_have_failed(pauses, is_eager, wanted):
    story = Turns()
    turn = story.begin("Pay")
    request = story.add(facts.Request, number=1, fault="error", finished=False)
    story.add(facts.ToolCall, call_id="c1", request=request.seq)
    story.add(facts.Point, name="provider/main/1/chunk/1", parked=pauses)
    if is_eager:
        story.effect("c1")
    story.end(request)
    if not is_eager:
        story.effect("c1")
    story.answer(turn)
    assert codes(judge(story.history)) == wanted
