from hypothesis import given
from hypothesis import strategies as st

from lab.agents.openhands.oracles.lifecycle import State, after, answer
from lab.agents.openhands.oracles.predictions import judge
from lab.history import facts
from tests.support import Story, codes


def created(**conversation):
    story = Story(**conversation)
    story.call("create")
    rest(story, "idle")
    return story


def rest(story, status):
    story.status(status)
    story.wait("settle")


def turn(story, status="finished"):
    story.send(f"message {story.seq}")
    story.request(text="Done.")
    rest(story, status)


def test_a_turn_ends_finished_and_no_other_way():
    for status, expected in (("finished", []), ("paused", ["wrong-status"])):
        story = created()
        turn(story, status)
        assert codes(judge(story.history)) == expected


def test_a_quirked_reply_is_left_to_its_own_contract_and_the_next_turn_is_not():
    story = created()
    story.send("first")
    story.request(text="Done.", quirk="comments", expects="same")
    rest(story, "error")
    assert codes(judge(story.history)) == []
    turn(story, "paused")
    assert codes(judge(story.history)) == ["wrong-status"]


def test_a_call_written_as_text_lets_the_run_go_on_only_if_no_tool_was_offered():
    for tools, expected in (([], []), (["terminal"], ["unexpected-run"])):
        story = created()
        story.send("go")
        story.request(text="<function=terminal>...</function>", tools=tools)
        story.request(text="Done.", tools=tools)
        rest(story, "finished")
        assert codes(judge(story.history)) == expected


def test_a_queued_message_starts_no_run():
    story = created()
    story.send("later", "queue")
    story.request(text="Done.")
    assert codes(judge(story.history)) == ["unexpected-run"]


def thinking(parked):
    story = created()
    story.send("go")
    request = story.add(facts.Request, text="Done.")
    point = story.add(facts.Point, name="provider/main/1", parked=parked, released=True)
    story.call("run")
    story.end(point)
    story.end(request)
    rest(story, "finished")
    return story.history


def test_a_second_run_must_conflict_only_if_the_first_was_surely_under_way():
    assert codes(judge(thinking(parked=True))) == ["wrong-answer"]
    assert codes(judge(thinking(parked=False))) == []


def test_a_deleted_conversation_takes_no_call():
    story = created()
    story.call("delete")
    story.call("run")
    assert codes(judge(story.history)) == ["wrong-answer"]


@given(
    st.lists(st.sampled_from(["send", "queue", "run", "approve", "reject", "pause", "interrupt", "kill"]), max_size=12)
)
def test_a_server_that_does_as_the_model_says_passes_until_its_last_status_is_changed(ops):
    story, state = created(), State()
    for op in ops:
        if op == "kill":
            story.restart()
        else:
            assert answer(state, op) == "ok"
            story.call(op)
        [state] = after(state, op)
        if state.status == "running":
            story.request(text="Done.")
            state = after(state, "text")[0]
        rest(story, state.status)
    assert codes(judge(story.history)) == []
    story.history.statuses[-1].status = "waiting_for_confirmation"
    assert codes(judge(story.history)) == ["wrong-status"]
