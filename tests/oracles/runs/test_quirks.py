import pytest

from lab.history import facts
from lab.oracles.runs.quirks import judge
from tests.support import Story, codes


def judged(expects, *then, **request):
    story = Story(attempts=2)
    story.request(**{"quirk": "q", "expects": expects, "text": "Half", "finished": expects != "retry"} | request)
    for kind, text in then:
        story.request(text=text) if kind == "request" else story.event(kind, text)
    return codes(judge(story.finish()))


@pytest.mark.parametrize(
    ("expects", "then", "found"),
    [
        ("same", [("agent_message", "Half")], []),
        ("same", [("agent_message", "Hal")], ["silently-wrong"]),
        ("same", [("error", "boom")], ["broken"]),
        ("retry", [("request", "Whole"), ("agent_message", "Whole")], []),
        ("retry", [("agent_message", "Half")], ["silently-wrong"]),
        ("retry", [("error", "boom")], ["not-retried"]),
        ("error", [("error", "boom")], []),
        ("error", [("agent_message", "Half")], ["silently-wrong"]),
        ("error", [], ["silently-wrong"]),
    ],
)
def test_the_outcomes_of_a_text(expects, then, found):
    assert judged(expects, *then) == found


@pytest.mark.parametrize(
    ("expects", "command", "result", "found"),
    [
        ("same", "make", "observation", []),
        ("same", "mak", "observation", ["silently-wrong"]),
        ("error", "make", "tool_error", []),
        ("error", "make", "observation", ["silently-wrong"]),
    ],
)
def test_the_outcomes_of_a_call(expects, command, result, found):
    story = Story()
    request = story.request(quirk="q", expects=expects)
    story.add(facts.ToolCall, call_id="c", request=request.seq, arguments='{"command": "make"}')
    story.event("action", command, call_id="c")
    story.event(result, call_id="c")
    assert codes(judge(story.finish())) == found
