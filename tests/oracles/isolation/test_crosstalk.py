from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.isolation.crosstalk import judge
from tests.support import Story, codes


def two():
    story = Story()
    story.add(facts.Conversation, name="other", id="2")
    story.send("When is the launch?")
    story.add(facts.Chunk, request=story.request("When is the launch?", text="On Friday").seq, text="On Friday")
    story.send("Hello", conversation="other")
    return story


@given(st.sampled_from(["When is the launch?", "On Friday", "Hello"]), st.sampled_from(["prompt", "history"]))
def test_a_conversation_is_shown_only_its_own_texts(text, surface):
    story = two()
    story.request(text, conversation="other") if surface == "prompt" else story.event("user_message", text, "other")
    assert codes(judge(story.finish())) == ["foreign-text"] * (text != "Hello")


@given(st.booleans())
def test_the_same_words_may_be_said_in_both(said_in_both):
    story = two()
    if said_in_both:
        story.add(facts.Chunk, request=story.request(conversation="other").seq, text="On Friday")
    story.frame(story.socket(conversation="other"), "delta", text="On Friday")
    assert codes(judge(story.finish())) == ["foreign-text"] * (not said_in_both)


@given(st.booleans())
def test_a_fork_has_only_the_events_that_its_source_had_then(later):
    story = two()
    story.add(facts.Conversation, name="fork", id="3", forked_from="main")
    story.call("fork")
    story.event("user_message", "When is the launch?", "fork", id=story.logs["main"][0].id)
    story.read("disk", conversation="fork")
    pause = story.event("pause")
    if later:
        story.event("pause", conversation="fork", id=pause.id)
    assert codes(judge(story.finish())) == ["foreign-event"] * later
