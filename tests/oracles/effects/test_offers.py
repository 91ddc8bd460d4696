import json

from hypothesis import given
from hypothesis import strategies as st

from lab.history import facts
from lab.oracles.effects.offers import judge
from tests.support import Story, codes


@given(st.sets(st.sampled_from(["terminal", "finish", "wire", "file_editor"])))
def test_the_model_is_offered_what_was_given_and_nothing_that_is_ruled_out(offered):
    story = Story(tools=["terminal"], tool_filter="term|file", own_tools=["finish"], absent_tools=["file_editor"])
    story.request("Hello", tools=sorted(offered))
    wanted = (
        ["ruled-out-offered"] if offered & {"wire", "file_editor"} else ["not-offered"] * ("terminal" not in offered)
    )
    assert codes(judge(story.finish())) == wanted


def test_a_plug_in_may_add_a_tool_and_the_filter_still_holds():
    for tool, wanted in (("file_editor", []), ("wire", ["ruled-out-offered"])):
        story = Story(tool_filter="file", absent_tools=["file_editor"])
        story.call("write", purpose="extend")
        story.request("Hello", tools=[tool])
        assert codes(judge(story.finish())) == wanted


def test_a_tool_that_is_ruled_out_does_not_run():
    story = Story(tool_filter="terminal")
    story.add(facts.ToolCall, call_id="c1", tool="wire")
    story.effect()
    assert codes(judge(story.finish())) == ["ruled-out-ran"]


ARGUMENTS = st.dictionaries(st.sampled_from(["note", "amount"]), st.sampled_from(["", "a", 0, 1]))


@given(ARGUMENTS, ARGUMENTS)
def test_a_tool_is_given_what_the_model_wrote_less_the_agents_own_arguments(written, received):
    story = Story()
    story.add(facts.ToolCall, call_id="c1", tool="cause_effect", arguments=json.dumps(written | {"risk": "low"}))
    story.effect(via="mcp", body=json.dumps(received))
    assert codes(judge(story.finish())) == ["wrong-input"] * (written != received)


def test_an_action_holds_the_command_that_the_model_wrote():
    for stored, wanted in (("ls -l", []), ("ls", ["wrong-input"])):
        story = Story()
        story.add(facts.ToolCall, call_id="c1", arguments='{"command": "ls -l"}')
        story.event("action", stored, call_id="c1", tool="terminal")
        assert codes(judge(story.finish())) == wanted
