"""What must be gone after an interrupt, a delete, a timeout and a shutdown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import interrupts
from lab.oracles.isolation import cleanup
from tests.support import Story, codes


def census(story, occasion, call, *processes, conversation="main"):
    taken = story.add(facts.Census, occasion=occasion, call=call and call.seq, conversation=conversation)
    for fields in processes:
        defaults = {"pid": 7, "role": "command", "conversation": "main", "call_id": "c1", "started_t": 3.0}
        story.history.add(facts.Process(seq=taken.seq, **defaults | fields))


def interrupted(story, *processes, gone=False, says_so=True):
    call = story.call("interrupt")
    if says_so:
        story.status("paused")
    story.wait("gone", "interrupt", met=gone, ref=call.seq, seconds=1.5)
    census(story, "interrupt", call, *processes)


def running(command="curl"):
    story = Story()
    story.send("go")
    story.add(facts.ToolCall, call_id="c1", arguments=command)
    return story


@given(st.booleans(), st.booleans())
def test_the_provider_is_hung_up_on(closed, says_so):
    story = running()
    request = story.add(facts.Request)
    if closed:
        story.end(request, hung_up=True)
    interrupted(story, gone=closed, says_so=says_so)
    expected = [] if closed else ["provider-open" if says_so else "ignored"]
    assert [each.code for each in interrupts.judge(story.history).violations] == expected


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("make && curl x 2>&1", "command-survives"),
        ("curl x &", "detached-survives"),
        ("nohup curl x", "detached-survives"),
        ("trap '' INT; curl x", "detached-survives"),
    ],
)
def test_a_command_must_end_unless_it_asked_not_to(command, code):
    story = running(command)
    interrupted(story, {})
    assert codes(interrupts.judge(story.history)) == [code]


def test_what_a_finished_action_left_running_is_not_the_interrupts_to_end():
    story = running()
    story.event("observation", call_id="c1")
    interrupted(story, {})
    assert codes(interrupts.judge(story.history)) == []


@given(st.booleans(), st.booleans(), st.booleans())
def test_nothing_starts_until_the_conversation_is_run_again(resumed, asks, acts):
    story = running()
    interrupted(story, gone=True)
    if resumed:
        story.call("run")
    if asks:
        story.request()
    if acts:
        story.effect()
    expected = ["effect-after-stop"] * acts + ["run-continues"] * asks
    assert codes(interrupts.judge(story.history)) == expected * (not resumed)


@given(st.sampled_from(["main", "other", None]), st.booleans(), st.booleans())
def test_a_delete_answers_for_its_own_processes_of_this_life_and_its_folder(owner, orphan, folder):
    story = running()
    if orphan:
        story.restart()
    census(story, "delete", story.call("delete"), {"conversation": owner})
    story.read("disk", complete=folder)
    expected = ["folder-left"] * folder + ["process-left"] * (owner == "main" and not orphan)
    assert codes(cleanup.judge(story.history)) == expected


def test_a_shutdown_answers_for_everything_but_what_detached_itself():
    story = running("setsid sleep 9")
    story.span(facts.Fault, kind="stop", subject="server")
    census(story, "stop", None, {}, {"role": "multiplexer", "conversation": None, "call_id": None}, conversation=None)
    assert codes(cleanup.judge(story.history)) == ["detached-left", "process-left"]


@given(st.booleans())
def test_a_command_has_no_effect_after_its_timeout(late):
    story = Story()
    call = story.add(facts.Call, op="bash", text="${effect.deploy} &", conversation=None)
    if not late:
        story.effect(None, call=call.seq)
    story.end(call, outcome="ok")
    census(story, "timeout", call, conversation=None)
    if late:
        story.effect(None, call=call.seq)
    assert codes(cleanup.judge(story.history)) == ["effect-afterwards"] * late


@given(st.booleans())
def test_another_tool_than_the_shell_must_stop_too(acts):
    story = Story()
    story.send("go")
    story.add(facts.ToolCall, call_id="c1", tool="refund")
    interrupted(story, gone=True)
    if acts:
        story.effect(via="mcp")
    assert codes(interrupts.judge(story.history)) == ["tool-survives"] * acts


@given(st.booleans())
def test_a_call_after_a_pause_is_told_by_whether_the_agent_had_said_that_it_stopped(said_so):
    story = Story()
    story.send("go")
    story.call("pause")
    if said_so:
        story.status("paused")
    story.action()
    story.effect()
    [violation] = interrupts.judge(story.history).violations
    assert violation.circumstances == {"status": "paused" if said_so else "running"}


@given(st.booleans())
def test_a_command_has_no_effect_after_a_delete(late):
    story = running()
    if not late:
        story.effect()
    census(story, "delete", story.call("delete"))
    if late:
        story.effect()
    assert codes(cleanup.judge(story.history)) == ["effect-afterwards"] * late
