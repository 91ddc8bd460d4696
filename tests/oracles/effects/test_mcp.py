import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import accounting, mcp
from tests.support import Story, codes

TOOLS = st.sets(st.sampled_from(["pay", "quote", "refund"]))


@given(TOOLS, TOOLS)
def test_the_model_is_offered_the_last_list(listed, offered):
    story = Story()
    story.add(facts.ToolList, tools=["pay", "quote", "refund", "old"])
    story.add(facts.ToolList, tools=sorted(listed))
    story.request(tools=["old"])  # it may have been on its way
    story.request(tools=["finish", *(f"desk_{tool}" for tool in offered)])
    wrong = {each.circumstances["tool"] for each in mcp.judge(story.finish()).violations}
    assert wrong == {how for how, some in (("removed", offered - listed), ("added", listed - offered)) if some}


@pytest.mark.parametrize(
    ("again", "down", "found"), [(False, False, []), (True, False, ["stays-dead"]), (True, True, [])]
)
def test_a_server_that_is_back_is_reached_again(again, down, found):
    story = Story()
    if down:
        story.add(facts.Fault, kind="mcp", subject="mcp", detail="dead")
    for call_id, unreachable in ("c1", True), ("c2", again):
        story.action(call_id)
        story.event("observation", call_id=call_id, tool="pay", unreachable=unreachable)
    assert [each.code for each in mcp.judge(story.finish()).violations] == found


@pytest.mark.parametrize(
    ("via", "result", "found"),
    [
        ("mcp", {"note": "failed"}, []),
        ("mcp", {}, ["failure-hidden"]),
        ("terminal", {"ok": False}, []),
        ("terminal", {"ok": True}, ["failure-hidden"]),
    ],
)
def test_a_failure_after_an_effect_is_reported(via, result, found):
    story = Story()
    story.action()
    story.effect(via=via, fails=True)
    story.event("observation", call_id="c1", **result)
    assert codes(accounting.judge(story.finish())) == found


def test_a_result_that_does_not_say_how_it_went_is_left_unjudged():
    story = Story()
    story.action()
    story.effect(fails=True)
    story.event("observation", call_id="c1")
    judgement = accounting.judge(story.finish())
    assert (codes(judgement), len(judgement.unjudged)) == ([], 1)
