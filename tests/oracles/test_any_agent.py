"""Codes whose other tests use what only some agents have, here with nothing but sends, reads and prompts."""

from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import actions
from lab.oracles.history import delivery, linear
from lab.oracles.isolation import interference
from lab.oracles.runs import answers
from tests.support import Story, codes


@given(st.integers(1, 3))
def test_a_message_is_in_a_prompt_once(times):
    story = Story()
    story.send("go")
    story.request(*["go"] * times)
    assert codes(delivery.judge(story.finish())) == ["doubled"] * (times > 1)


@given(st.booleans())
def test_a_result_has_its_action(has_action):
    story = Story()
    if has_action:
        story.action()
    story.event("observation", call_id="c1")
    assert codes(actions.judge(story.finish())) == ["result-without-action"] * (not has_action)


@given(st.booleans(), st.sampled_from(["history", "send"]))
def test_a_stalled_call_is_blamed_on_a_neighbours_tool_if_there_is_one(neighbour, op):
    story = Story()
    story.add(facts.Conversation, name="other")
    story.send("go")
    if neighbour:
        story.add(facts.Effect, conversation="other", name="deploy", token="t")
    call = story.add(facts.Call, op=op)
    story.wait("answer", met=False, ref=call.seq, seconds=30)
    story.end(call, error="timeout")
    found = [each.code for oracle in (interference, answers) for each in oracle.judge(story.history).violations]
    assert found == ["call-stalled" if neighbour else "unanswered"]


def test_a_run_does_not_wait_for_a_neighbours_tool():
    story = Story()
    story.add(facts.Conversation, name="other")
    story.add(facts.Effect, conversation="other", name="deploy", token="t")
    story.send("go")
    story.status("running")
    story.idle(30)
    story.wait("settle", met=False, reason="running", seconds=30)
    assert codes(interference.judge(story.history)) == ["run-stalled"]


def read(story, events):
    call = story.add(facts.Call, op="history")
    story.read("rest", events, pages=[call.seq], page_ends=[len(events)])
    story.end(call, outcome="ok", status=200)


def test_a_read_has_what_was_acknowledged_before_it():
    story = Story()
    story.send("go")
    read(story, [])
    read(story, story.logs["main"])
    assert codes(linear.judge(story.history)) == ["stale-read"]


def test_a_refused_message_is_in_no_read():
    story = Story()
    story.send("go")
    story.call("send", "never", outcome="fail", status=409)
    story.event("user_message", "never")
    read(story, story.logs["main"])
    assert codes(linear.judge(story.history)) == ["invented"]
