import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.runs.success import judge
from tests.support import Story, codes

BREAKS = {
    "nothing": lambda story: None,
    "an observer's link": lambda story: (story.socket(), story.add(facts.Fault, kind="cut", subject="ui")),
    "the provider": lambda story: story.request(status=503),
    "the disk": lambda story: story.add(facts.Fault, kind="disk", subject="event"),
    "an interrupt": lambda story: story.call("interrupt"),
    "a crash": lambda story: story.restart(),
}


def after_a_good_run():
    story = Story()
    story.send("go")
    story.status("finished")
    story.wait("settle")
    story.send("again")
    return story


@given(st.sampled_from(list(BREAKS)), st.booleans())
def test_an_error_needs_a_cause(broken, with_event):
    story = after_a_good_run()
    BREAKS[broken](story)
    story.status("error")
    if with_event:
        story.event("error", "KeyError")
    judgement = judge(story.finish())
    assert (codes(judgement), judgement.unjudged) == (
        ["run-failed"] * (broken in ("nothing", "an observer's link")),
        [],
    )


def test_a_limit_that_the_schedule_set_is_no_failure():
    story = after_a_good_run()
    story.status("error")
    story.event("error", note="limit")
    assert codes(judge(story.finish())) == []


def test_an_error_long_after_a_fault_is_said():
    story = after_a_good_run()
    story.restart()
    story.wait("settle")
    story.send("once more")
    story.event("error", "KeyError")
    judgement = judge(story.finish())
    assert (codes(judgement), len(judgement.unjudged)) == ([], 1)


@pytest.mark.parametrize(
    ("tool", "command", "result", "expected"),
    [
        ("terminal", "${effect.deploy}", {"exit_code": 0}, []),
        ("terminal", "${effect.deploy}", {"exit_code": 127}, ["tool-failed"]),
        ("terminal", "${effect.deploy}", {"note": "failed"}, ["tool-failed"]),
        ("terminal", "${effect.deploy}", {"exit_code": -1}, []),
        ("terminal", "grep x y", {"exit_code": 1}, []),
        ("ticket", "", {"note": "failed"}, ["tool-error"]),
    ],
)
def test_only_a_command_that_the_lab_wrote_must_work(tool, command, result, expected):
    story = after_a_good_run()
    story.add(facts.ToolCall, call_id="c1", tool=tool, arguments=f'{{"command": "{command}"}}')
    story.event("action", call_id="c1")
    story.event("observation", call_id="c1", **result)
    assert codes(judge(story.finish())) == expected


@given(st.sampled_from(["invalid", None]))
def test_a_tool_may_raise_only_if_its_call_was_not_valid(note):
    story = after_a_good_run()
    story.add(facts.ToolCall, call_id="c1", arguments='{"command": "ls"}')
    story.event("action", call_id="c1", note=note)
    story.event("tool_error", call_id="c1")
    assert codes(judge(story.finish())) == ["tool-failed"] * (note is None)


@pytest.mark.parametrize(("during", "rejected"), [(True, "while-running"), (False, None)])
def test_a_failed_tool_says_whether_a_rejection_came_while_it_ran(during, rejected):
    story = after_a_good_run()
    story.add(facts.ToolCall, call_id="c1", arguments='{"command": "${effect.pay}"}')
    story.event("action", call_id="c1")
    effect = story.add(facts.Effect, name="pay", token="t", call_id="c1")
    if not during:
        story.end(effect)
    story.call("reject")
    story.event("tool_error", call_id="c1")
    [violation] = judge(story.finish()).violations
    assert (violation.code, violation.circumstances.get("rejected")) == ("tool-failed", rejected)
