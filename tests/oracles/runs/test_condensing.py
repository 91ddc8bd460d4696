import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.history import delivery
from lab.oracles.runs import condensing
from tests.support import Story, codes


def summarised(rounds, *, lost=None):
    """Each round sends some messages, shows them, and folds all that is in sight into a summary."""
    story, in_sight, sources = Story(condenses=True), [], []
    for number, count in enumerate(rounds):
        for place in range(count):
            sources.append(story.send(f"rule {number}.{place};").seq)
            in_sight.append(f"rule {number}.{place};")
        story.request(*in_sight)
        summary = story.request(actor="summary", quotes=sources[number == lost :], text=f"summary {number};")
        in_sight, sources = [summary.text], [summary.seq]
        story.request(*in_sight)
    return story.finish()


ROUNDS = st.lists(st.integers(1, 3), min_size=1, max_size=4)


@given(ROUNDS)
def test_a_chain_of_summaries_loses_nothing(rounds):
    history = summarised(rounds)
    assert codes(condensing.judge(history)) == codes(delivery.judge(history)) == []


@given(ROUNDS, st.data())
def test_whatever_one_summary_was_not_given_is_lost(rounds, data):
    history = summarised(rounds, lost=data.draw(st.integers(0, len(rounds) - 1)))
    assert set(codes(condensing.judge(history))) == {"message-lost"}


@pytest.mark.parametrize(("text", "shown", "empty"), [("In short.", "Other words", None), ("", "Hello", "empty")])
def test_a_summary_must_reach_the_model_and_say_something(text, shown, empty):
    story = Story(condenses=True)
    send = story.send("Keep this")
    story.request("Keep this")
    story.request(actor="summary", quotes=[send.seq], text=text)
    story.request(shown)
    [violation] = condensing.judge(story.finish()).violations
    assert (violation.code, violation.circumstances.get("summary")) == ("message-lost", empty)


def test_a_message_that_only_the_summariser_saw_is_no_matter_of_delivery():
    story = Story(condenses=True)
    story.request(actor="summary", quotes=[story.send("Stop now").seq], text="In short.")
    story.request("In short.")
    assert codes(condensing.judge(story.finish())) == ["summarised-unseen"]
    assert delivery.judge(story.history).violations == []


@given(st.booleans(), st.booleans())
def test_a_call_and_its_result_are_forgotten_together(call, result):
    story = Story()
    pair = story.action(), story.event("observation", call_id="c1")
    forgotten = [event.id for event, gone in zip(pair, (call, result), strict=True) if gone]
    story.add(facts.Condensation, event_id=story.event("other").id, forgotten=forgotten)
    assert codes(condensing.judge(story.finish())) == ["pair-split"] * (call != result)


@pytest.mark.parametrize(("then", "found"), [("summary", []), ("error", ["overflow-ignored"]), ("kill", [])])
def test_an_overflow_leads_to_a_summary(then, found):
    story = Story(condenses=True)
    story.call("run")
    story.request(status=400, overflow=True)
    if then == "summary":
        story.request(actor="summary", text="In short.")
    elif then == "kill":
        story.restart()
    else:
        story.event("error")
    assert [each.code for each in condensing.judge(story.finish()).violations] == found


@given(st.integers(1, 200))
def test_no_request_has_more_words_than_the_limit_has_tokens(words):
    story = Story(condenses=True, max_tokens=100)
    story.request(words=words)
    assert codes(condensing.judge(story.finish())) == ["over-limit"] * (words > 100)


@pytest.mark.parametrize(
    ("needed", "then", "found"),
    [
        (False, "request", []),
        (False, "error", ["failure-fatal"]),
        (True, "error", []),
        (True, "nothing", ["failure-silent"]),
    ],
)
def test_a_failed_summary_is_passed_over_or_reported(needed, then, found):
    story = Story(condenses=True)
    story.call("run")
    story.request(**{"status": 400, "overflow": True} if needed else {})
    story.request(actor="summary", status=500, finished=False)
    if then == "request":
        story.request()
    elif then == "error":
        story.event("error")
    assert codes(condensing.judge(story.finish())) == found
