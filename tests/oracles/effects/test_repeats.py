"""An effect that happens twice: by the agent's own doing, or because its model calls again."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import once
from lab.oracles.runs import expectations
from lab.verdicts.contracts import contracts
from lab.verdicts.signatures import covers, signature
from tests.support import Story, codes


def asked_again(shown, *, tool="terminal", first_happened=True):
    story = Story()
    story.send("Ship it")
    story.add(facts.ToolCall, call_id="c1", tool=tool)
    if first_happened:
        story.effect("c1", token="t", again=True)
    story.restart()
    if shown != "hidden":
        story.event("tool_error", call_id="c1", note="not_done" if shown == "denied" else None)
    request = story.request("Ship it", *[("result", "c1")] * (shown != "hidden"))
    story.add(facts.ToolCall, call_id="c2", tool=tool, request=request.seq)
    story.effect("c2", token="t", repeats="c1")
    return story.finish()


@pytest.mark.parametrize("tool", ["terminal", "refund"])
@pytest.mark.parametrize("shown", ["hidden", "denied", "in-doubt"])
def test_a_repeat_is_required_unless_a_shell_told_the_model_all_that_it_could(shown, tool):
    [violation] = once.judge(asked_again(shown, tool=tool)).violations
    assert (violation.code, violation.circumstances["first"]) == ("repeated-by-model", shown)
    signed = signature("EFFECT-ONCE-001", violation.code, violation.circumstances)
    assert contracts()["EFFECT-ONCE-001"].is_advisory(signed) == ((shown, tool) == ("in-doubt", "terminal"))


def test_a_second_call_is_right_if_the_first_had_no_effect():
    assert codes(once.judge(asked_again("hidden", first_happened=False))) == []


def doubled(*, finished):
    story = Story()
    story.action()
    story.effect()
    if finished:
        story.request(("result", "c1"))
    story.restart()
    story.effect()
    [violation] = once.judge(story.finish()).violations
    return signature("EFFECT-ONCE-001", violation.code, violation.circumstances)


@given(st.booleans(), st.booleans())
def test_a_command_in_flight_and_a_finished_one_do_not_excuse_each_other(learnt, seen):
    assert covers(doubled(finished=learnt), doubled(finished=seen)) == (learnt == seen)


EXPECTATIONS = st.tuples(
    st.sampled_from(
        ["count of effect deploy", "count of effect backup", "status", "rows of `FROM calls, events WHERE a`"]
    ),
    st.sampled_from(["1", "finished"]),
    st.sampled_from(["0", "2"]),
)


@given(EXPECTATIONS, EXPECTATIONS)
def test_one_unmet_expectation_excuses_no_other(learnt, seen):
    def signed(what, wanted, found):
        story = Story()
        story.add(facts.Expectation, what=what, wanted=wanted, seen=found)
        [violation] = expectations.judge(story.history).violations
        return signature("EXPECT-001", violation.code, violation.circumstances)

    assert covers(signed(*learnt), signed(*seen)) == (learnt == seen)
