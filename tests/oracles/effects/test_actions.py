from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import accounting, actions, once
from tests.support import Story, codes


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4))
def test_effects_are_counted_by_token_and_never_by_name(counts):
    story = Story()
    for number, count in enumerate(counts):
        story.action(f"c{number}")
        for _ in range(count):
            story.effect(f"c{number}")
    assert codes(once.judge(story.finish())) == ["duplicated"] * sum(count > 1 for count in counts)


@given(st.booleans(), st.booleans(), st.booleans())
def test_a_signature_names_approval_and_the_fault_and_ignores_other_steps(approved, restart_before, restart_after):
    story = Story()
    if restart_before:
        story.restart("stop")
    story.action()
    if approved:
        story.status("waiting_for_confirmation")
        story.call("approve")
    story.effect()
    story.restart()
    story.send("again")
    story.effect()
    if restart_after:
        story.restart("stop")
    [violation] = once.judge(story.finish()).violations
    assert violation.circumstances == {"after": "kill", "approved": "yes" if approved else "no", "stage": "in-flight"}


def test_a_fork_that_repeats_an_effect_is_told_apart():
    story = Story()
    story.action()
    story.effect()
    story.effect(conversation="fork")
    assert codes(once.judge(story.finish())) == ["repeated-in-fork"]


def test_a_command_that_was_killed_before_its_effect_exercises_nothing():
    story = Story()
    story.span(facts.Effect, name="e", token="t", call_id="c1")
    assert not once.judge(story.finish()).exercised


@given(st.sampled_from([None, "observation", "tool_error"]), st.booleans())
def test_an_effect_is_accounted_for_in_the_log_and_to_the_model(result, shown):
    story = Story()
    story.action()
    story.effect()
    if result:
        story.event(result, call_id="c1", note="not_done" if result == "tool_error" else None)
    story.request(*[("result", "c1")] * shown)
    expected = {None: ["outcome-missing"], "observation": [], "tool_error": ["denied"]}[result]
    assert codes(accounting.judge(story.finish())) == sorted(expected + ["hidden-from-model"] * (not shown))


def test_an_effect_with_no_action_is_unaccounted_for():
    story = Story()
    story.effect()
    assert codes(accounting.judge(story.finish())) == ["action-missing"]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=4), st.booleans())
def test_each_action_of_a_batch_has_one_result_once_the_model_is_asked_again(results, moved_on):
    story = Story()
    for number in range(len(results)):
        story.action(f"c{number}")
    for number, count in enumerate(results):
        for _ in range(count):
            story.event("observation", call_id=f"c{number}")
    if moved_on:
        story.request()
    found = sorted(each.code for each in actions.judge(story.finish()).violations)
    assert found == ["result-doubled"] * results.count(2) + ["result-missing"] * (results.count(0) * moved_on)


def test_a_result_descends_from_its_action_where_events_have_parents():
    for parent, expected in (("question", ["result-misparented"]), (None, [])):
        story = Story()
        story.event("user_message", id="question")
        story.action()
        story.event("tool_error", call_id="c1", parent=parent)
        assert codes(actions.judge(story.finish())) == expected


def test_a_flaw_that_every_later_request_repeats_is_reported_once():
    story = Story()
    for _ in range(3):
        story.add(facts.PromptFlaw, code="result-without-call", call_id="c1")
    assert codes(actions.judge(story.finish())) == ["result-without-call"]


@given(st.booleans())
def test_a_result_that_is_sent_in_parts_is_told_from_one_that_is_sent_twice(in_parts):
    story = Story()
    story.action()
    story.event("observation", "Done.", call_id="c1")
    request = story.request()
    for text in ("Task 1" if in_parts else "Done.", "Done."):
        story.history.add(facts.PromptMessage(seq=request.seq, role="tool", result_of="c1", text=text))
    story.history.add(facts.PromptFlaw(seq=request.seq, conversation="main", code="result-repeated", call_id="c1"))
    [violation] = actions.judge(story.finish()).violations
    assert (violation.circumstances == {"by": "parts"}) == in_parts
