import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history import delivery
from tests.support import Story, codes


def answer(story, *shown, **fields):
    request = story.request(*shown, **fields)
    story.add(facts.Chunk, request=request.seq, text="")
    return request


@given(st.lists(st.booleans(), min_size=1, max_size=5))
def test_each_turn_must_show_its_message(shown_by_turn):
    story, shown = Story(), ["first"]
    story.send("first")
    answer(story, *shown)
    story.wait("settle")
    for number, is_shown in enumerate(shown_by_turn):
        story.send(f"message {number}")
        shown += [f"message {number}"] * is_shown
        answer(story, *shown)
        story.wait("settle")
    assert codes(delivery.judge(story.finish())) == ["skipped"] * shown_by_turn.count(False)


@given(st.integers(0, 3), st.booleans())
def test_a_request_on_its_way_and_its_retries_may_lack_a_message_and_the_next_may_not(retries, shown):
    story = Story()
    story.send("first")
    story.status("running")
    story.send("second")
    for _ in range(retries):
        story.request("first", status=503, finished=False)
    answer(story, "first")
    answer(story, "first", *["second"] * shown)
    assert codes(delivery.judge(story.finish())) == ["skipped"] * (not shown)


def unheard(then=lambda story: None, **send):
    story = Story()
    story.send("first")
    story.status("running")
    thinking = story.request("first")
    story.call(**{"op": "send", "text": "second"} | send)
    story.add(facts.Chunk, request=thinking.seq, text="")
    then(story)
    return codes(delivery.judge(story.finish()))


def test_a_message_that_starts_no_run_is_never_delivered():
    assert unheard() == ["never-delivered"]


@pytest.mark.parametrize(
    "then",
    [
        lambda story: (story.call("interrupt"), story.status("paused")),
        lambda story: story.restart(),
        lambda story: story.status("error"),
        lambda story: story.status("waiting_for_confirmation"),
    ],
)
def test_a_stop_a_crash_an_error_or_a_question_defers_it(then):
    assert unheard(then) == []


def test_only_an_accepted_run_is_owed():
    assert unheard(op="queue") == unheard(busy=True) == unheard(outcome="unknown", status=None) == []


def test_a_message_is_not_found_in_another_that_contains_it():
    story = Story()
    story.send("go on")
    answer(story, "go on")
    story.wait("settle")
    story.send("go")
    answer(story, "go on")
    assert codes(delivery.judge(story.finish())) == ["skipped"]


@given(st.integers(1, 3), st.integers(1, 3))
def test_a_text_is_shown_at_most_as_often_as_it_was_sent(sent, shown):
    story = Story()
    for _ in range(sent):
        story.send("again", op="queue")
    answer(story, *["again"] * shown)
    assert set(codes(delivery.judge(story.finish()))) == ({"doubled"} if shown > sent else set())


def test_a_request_that_was_on_its_way_as_the_run_passed_through_idle_rightly_lacks_the_message():
    story = Story()
    story.send("first")
    story.request("first")
    story.status("finished")
    story.send("second", op="queue")
    story.status("idle")
    story.send("third")
    story.add(facts.Chunk, request=story.request("first", "second").seq, text="", finishes=True)
    story.request("first", "second", "third")
    assert codes(delivery.judge(story.finish())) == []


def test_a_pause_explains_a_missing_run_only_if_it_paused_the_conversation():
    for status, wanted in (("paused", []), ("idle", ["never-delivered"])):
        story = Story()
        story.send("first")
        story.request("first")
        story.status("finished")
        story.wait("settle")
        story.send("second")
        story.call("pause")
        story.status(status)
        assert codes(delivery.judge(story.finish())) == wanted


def test_an_unknown_route_excuses_no_message_that_is_sent_after_it():
    story = Story()
    story.call("write")
    story.send("first")
    assert codes(delivery.judge(story.finish())) == ["never-delivered"]
