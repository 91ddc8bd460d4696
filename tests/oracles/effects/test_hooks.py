import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects import hooks
from lab.oracles.history import delivery
from lab.oracles.runs import success
from tests.support import Story, codes

GUARDED = {"hooks": ["action"], "guarded_tools": ["term.*"]}


def report(story, moment, **fields):
    return story.add(facts.Hook, moment=moment, event_id=story.event("other").id, **fields)


@given(st.lists(st.tuples(st.sampled_from(["allowed", "denied", "unasked"]), st.booleans()), min_size=1, max_size=5))
def test_an_effect_needs_its_hooks_leave(calls):
    story, wanted = Story(**GUARDED), []
    for number, (ruling, happens) in enumerate(calls):
        action = story.action(f"c{number}")
        if ruling != "unasked":
            report(story, "action", action_id=action.id, tool="terminal", denied=ruling == "denied")
        if happens:
            story.effect(f"c{number}")
            wanted += {"denied": ["denied-effect"], "unasked": ["skipped"]}.get(ruling, [])
    assert [each.code for each in hooks.judge(story.finish()).violations] == wanted


def test_a_hook_for_another_tool_is_not_missed():
    story = Story(hooks=["action"], guarded_tools=["editor"])
    story.action()
    story.effect()
    assert hooks.judge(story.finish()).violations == []


def test_a_hook_that_ran_once_is_missed_after_a_restart_though_nobody_declared_it():
    story = Story()
    report(story, "action", action_id=story.action().id, tool="terminal")
    story.restart()
    story.action("c2")
    story.effect("c2")
    [violation] = hooks.judge(story.finish()).violations
    assert (violation.code, violation.circumstances) == ("skipped", {"moment": "action", "across": "restart"})


def test_a_subagent_has_not_its_parents_hooks():
    story = Story(**GUARDED)
    story.add(facts.ToolCall, call_id="c1", actor="subagent", delegation="c0")
    story.effect()
    assert codes(hooks.judge(story.finish())) == ["subagent-unguarded"]


@pytest.mark.parametrize(("later", "found"), [(["Hello"], []), (["Secret", "Hello"], ["denied-message-shown"])])
def test_a_denied_message_is_owed_to_nobody(later, found):
    story = Story(hooks=["message"])
    report(story, "message", denied=True)
    story.send("Secret")
    story.wait("settle")
    report(story, "message")
    story.send("Hello")
    story.request(*later)
    assert codes(hooks.judge(story.finish())) == found
    assert codes(delivery.judge(story.history)) == []


def test_a_message_goes_by_its_hook():
    story = Story(hooks=["message"])
    story.send("Hello")
    assert codes(hooks.judge(story.finish())) == ["skipped"]


@pytest.mark.parametrize(
    ("ruling", "limit", "found"),
    [("allowed", 9, []), ("denied", 9, ["finished-anyway"]), (None, 9, ["skipped"]), (None, 2, ["finished-by-limit"])],
)
def test_a_run_finishes_by_its_hooks_leave(ruling, limit, found):
    story = Story(hooks=["done"], max_steps=limit)
    story.frame(story.socket(own=True), "durable", story.event("system"))
    story.call("run")
    story.request()
    story.event("agent_message")
    story.request()
    report(story, "done", denied=True)  # of the first answer, and late on the socket
    story.event("agent_message")
    story.status("finished")
    if ruling:
        report(story, "done", denied=ruling == "denied")
    assert codes(hooks.judge(story.finish())) == found


@pytest.mark.parametrize(
    ("ruling", "limit", "found"),
    [("allowed", 9, []), ("denied", 9, ["finished-anyway"]), (None, 9, ["skipped"]), (None, 2, ["finished-by-limit"])],
)
def test_reports_that_only_a_later_read_shows_are_placed_by_the_log(ruling, limit, found):
    story = Story(hooks=["done"], max_steps=limit)
    story.call("run")
    story.request(text="Done")
    story.request(text="Really done")
    story.status("finished")
    story.wait("settle")
    story.event("agent_message", "Done")
    report(story, "done", denied=True)
    story.event("agent_message", "Really done")
    if ruling:
        report(story, "done", denied=ruling == "denied")
    judgement = hooks.judge(story.finish())
    assert (codes(judgement), judgement.exercised) == (found, True)


def test_a_denial_that_is_stored_as_a_tools_error_is_no_failure():
    story = Story(**GUARDED)
    report(story, "action", action_id=story.action(tool="deploy").id, denied=True)
    story.history.tool_calls[0].tool = "deploy"
    story.event("tool_error", call_id="c1")
    story.status("finished")
    assert codes(success.judge(story.finish())) == []
