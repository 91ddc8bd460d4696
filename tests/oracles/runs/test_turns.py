import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import tool_status
from lab.oracles.runs import turns
from lab.oracles.streams import loading
from tests.support import Story, codes

COMMAND = '{"command": "${effect.deploy}"}'


def prompt(story, text="Ship it"):
    return story.add(facts.Turn, text=text)


def answer(story, text="Done.", **fields):
    request = story.add(facts.Request, text=text, **fields)
    story.add(facts.Chunk, request=request.seq, text=text, finishes=request.finished)
    return story.end(request)


def found(judgement):
    return [(each.code, dict(each.circumstances)) for each in judgement.violations]


@pytest.mark.parametrize(
    ("last", "ending", "wanted"),
    [
        ({}, "finished", []),
        ({"status": 400, "finished": False}, "error", []),
        ({"status": 400, "finished": False}, "finished", [("not-finished", {"cause": "error"})]),
        ({"quirk": "finish-length"}, "token-limit", []),
        ({"quirk": "finish-length"}, "finished", [("not-finished", {"cause": "token-limit"})]),
        ({"finished": False, "fault": "truncate"}, "finished", [("not-finished", {"cause": "cut-short"})]),
        ({}, "token-limit", [("limit-invented", {})]),
        ({}, "cancelled", [("cancelled-unasked", {"after": "nothing"})]),
        ({}, None, [("no-reason", {})]),
    ],
)
def test_a_turn_ends_for_the_reason_of_its_last_answer(last, ending, wanted):
    story = Story()
    turn = prompt(story)
    answer(story, status=500, finished=False)
    answer(story, **last)
    story.end(turn, ending=ending)
    assert found(turns.judge_endings(story.history)) == wanted


@pytest.mark.parametrize(("rejected", "wanted"), [(True, []), (False, ["not-finished"])])
def test_only_a_rejection_lets_a_turn_finish_on_a_call(rejected, wanted):
    story = Story()
    turn = prompt(story)
    story.add(facts.ToolCall, call_id="c1", request=answer(story).seq)
    if rejected:
        story.call("reject")
    story.end(turn, ending="finished")
    assert codes(turns.judge_endings(story.history)) == wanted


@given(st.sampled_from(["before", "during", "after"]), st.sampled_from(["cancelled", "finished", "error"]))
def test_a_cancel_must_be_reported_unless_the_answer_was_over_when_it_was_read(answered, ending):
    story = Story()
    turn = prompt(story)
    if answered == "before":
        answer(story)
    cancel = story.add(facts.Call, op="interrupt")
    if answered == "during":
        answer(story)
    story.end(cancel, outcome="ok")
    if answered == "after":
        answer(story)
    story.end(turn, ending=ending)
    is_wrong = answered == "after" and ending != "cancelled"
    assert codes(turns.judge_endings(story.history)) == ["cancel-misreported"] * is_wrong


def test_a_prompt_that_replaces_another_is_no_fault_but_a_killed_turn_excuses_none():
    story = Story()
    first, second = prompt(story), prompt(story, "No, this")
    story.end(first, ending="cancelled")
    story.end(second, ending="finished")
    prompt(story, "Never answered")
    story.restart()
    story.end(prompt(story, "Again"), ending="cancelled")
    [violation] = turns.judge_endings(story.history).violations
    assert "'Again'" in violation.message


@pytest.mark.parametrize(("ending", "code"), [("cancelled", "after-cancel"), ("finished", "after-answer")])
def test_an_update_of_an_earlier_turn_is_late_also_during_the_next(ending, code):
    story = Story()
    turn = prompt(story)
    story.add(facts.ToolCall, call_id="c1")
    story.add(facts.Update, kind="tool", call_id="c1")
    story.end(turn, ending=ending)
    prompt(story, "Next")
    story.add(facts.Update, kind="answer", text="Of the next turn")
    assert codes(turns.judge_updates(story.history)) == []
    story.add(facts.Update, kind="tool", call_id="c1")
    story.add(facts.Update, kind="noise", conversation=None, text="Loaded credentials")
    assert codes(turns.judge_updates(story.history)) == [code, "noise"]


@pytest.mark.parametrize(("item", "continues", "wanted"), [("m", False, 1), ("n", False, 0), ("m", True, 0)])
def test_two_attempts_are_one_message_only_if_the_model_was_asked_to_go_on(item, continues, wanted):
    story = Story()
    turn = prompt(story)
    answer(story, "First ", finished=False, fault="abort")
    story.add(facts.Update, kind="answer", text="First ", item="m")
    retry = answer(story, "Second.")
    if continues:
        story.history.add(facts.PromptMessage(seq=retry.seq, role="assistant", text="First "))
    story.add(facts.Update, kind="answer", text="Second.", item=item)
    story.end(turn, ending="finished")
    assert codes(turns.judge_updates(story.history)) == ["attempts-joined"] * wanted


def two_turns():
    story = Story()
    for number in "12":
        turn = prompt(story, f"Question {number}")
        if number == "2":
            story.effect()
        answer(story, f"Answer {number}")
        story.end(turn, ending="finished")
    prompt(story, "Never answered")
    story.restart()
    return story, story.add(facts.Turn, kind="replay")


WHOLE = [("message", "Question 1"), ("answer", "Answer 1"), ("message", "Question 2"), ("answer", "Answer 2")]


@given(st.permutations(WHOLE), st.integers(3, 4), st.booleans(), st.integers(1, 9))
def test_a_replay_has_each_finished_turn_in_order_however_it_is_cut(order, kept, has_call, size):
    story, replay = two_turns()
    for kind, text in order[:kept]:
        for start in range(0, len(text), size):
            story.add(facts.Update, kind=kind, text=text[start : start + size])
    if has_call:
        story.add(facts.Update, kind="tool", call_id="c1")
    story.end(replay)
    said = codes(loading.judge(story.history))
    assert (said == []) == (order[:kept] == WHOLE and has_call)
    assert set(said) <= {"incomplete", "out-of-order"}


def test_a_replay_owes_no_answer_that_the_agent_got_for_itself():
    story = Story()
    turn = prompt(story, "Question")
    answer(story, "Answer")
    story.add(facts.Update, kind="answer", text="Answer")
    answer(story, "A note for its memory")
    story.end(turn, ending="finished")
    replay = story.add(facts.Turn, kind="replay")
    story.add(facts.Update, kind="message", text="Question")
    story.add(facts.Update, kind="answer", text="Answer")
    story.end(replay)
    assert codes(loading.judge(story.history)) == []


def test_a_load_may_neither_fail_nor_answer_first():
    story, replay = two_turns()
    story.end(replay, ending="error", error="No such session")
    story.end(story.add(facts.Turn, kind="replay"))
    story.add(facts.Update, kind="tool", call_id="c1")
    for kind, text in WHOLE:
        story.add(facts.Update, kind=kind, text=text)
    assert codes(loading.judge(story.history)) == ["answered-early", "load-failed"]


@given(st.sampled_from(["done", "killed", "never", "running"]), st.sampled_from(["completed", "failed", "running"]))
def test_a_calls_last_status_is_what_became_of_its_command(command, status):
    story = Story()
    turn = prompt(story)
    story.add(facts.ToolCall, call_id="c1", arguments=COMMAND)
    if command != "never":
        effect = story.add(facts.Effect, name="deploy", token="t", call_id="c1", hung_up=command == "killed")
        if command != "running":
            story.end(effect)
    story.add(facts.Update, kind="tool", call_id="c1", status=status)
    story.end(turn, ending="finished")
    story.add(facts.Turn, kind="replay")
    story.add(facts.Update, kind="tool", call_id="c1", status="completed")
    if command == "done":
        wanted = {"completed": [], "failed": ["false-failure"], "running": ["left-open"]}[status]
    else:
        wanted = ["false-success"] * (status == "completed")
    assert codes(tool_status.judge(story.history)) == wanted
