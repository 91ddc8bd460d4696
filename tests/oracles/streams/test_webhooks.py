from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.streams.webhooks import judge
from tests.support import Story, codes


def stored(count, queue=1000):
    story = Story()
    story.history.servers[0].webhook_queue = queue
    story.history.conversations[0].seq = 3
    return story, [story.event("user_message") for _ in range(count)]


def post(story, event, **fields):
    story.add(facts.Post, kind="durable", event_id=event.id, **fields)


def end(story, how):
    story.span(facts.Fault, kind=how, subject="server", conversation=None)
    story.end(story.history.servers[0], ending="code 0" if how == "stop" else "signal 9")
    return judge(story.finish())


@given(st.lists(st.integers(0, 4), unique=True, min_size=1), st.sampled_from(["stop", "kill"]))
def test_all_are_due_in_order_at_a_clean_stop_and_a_crash_may_lose_only_the_last(posted, how):
    story, events = stored(5)
    for position in posted:
        post(story, events[position])
    due = 5 if how == "stop" else max(posted) + 1
    assert codes(end(story, how)) == ["missing"] * (len(posted) < due) + ["out-of-order"] * (posted != sorted(posted))


@given(st.booleans())
def test_a_refused_post_must_be_made_again(again):
    story, [first, second] = stored(2)
    post(story, first)
    post(story, second, status=503)
    if again:
        post(story, second)
    assert codes(end(story, "stop")) == ["missing"] * (not again)


@given(st.integers(0, 5))
def test_posts_do_not_pile_up(waiting):
    story, [event] = stored(1)
    post(story, event, waiting=waiting)
    assert codes(end(story, "stop")) == ["piled-up"] * (waiting > 1)


@given(st.integers(1, 9))
def test_a_full_queue_drops_the_oldest_which_is_said_and_is_no_violation(kept):
    story, events = stored(9, queue=2)
    story.span(facts.Fault, kind="webhook", subject="webhook", detail="refuse")
    for event in events[-kept:]:
        post(story, event)
    judgement = end(story, "stop")
    assert (codes(judgement), bool(judgement.unjudged)) == (["over-bound"] * (kept > 4), kept < 9)


def test_a_notice_that_is_stored_while_loading_is_told_apart():
    story, _ = stored(0)
    story.restart()
    story.history.servers[1].webhook_queue = 1000
    story.event("tool_error", cause="restart")
    post(story, story.event("user_message"))
    assert codes(judge(story.finish())) == ["missed-at-load"]
