import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.agent_file.answers import messages_in, pieces_of
from lab.history import facts
from lab.oracles.streams.event_rules import judge
from tests.oracles.turns import Turns
from tests.support import codes

IDS = ("id", "messageId", "toolCallId", "stepName")
SPANS = {
    "ag-ui": [
        "TEXT_MESSAGE_START TEXT_MESSAGE_CONTENT TEXT_MESSAGE_END",
        "TOOL_CALL_START TOOL_CALL_ARGS TOOL_CALL_END",
    ],
    "ai-sdk": ["text-start text-delta text-end", "reasoning-start reasoning-delta reasoning-end"],
}
AROUND = {"ag-ui": ("RUN_STARTED", "RUN_FINISHED"), "ai-sdk": ("start", "finish")}


def judged(protocol, words, ending="finished"):
    """Each word is an event's type, with its id or its reason after a colon."""
    story = Turns()
    story.history.capabilities = [facts.Capability(seq=0, features=["answers", "client-history", protocol])]
    turn = story.answer(story.begin("Hello"), ending=ending, status=200)
    events = []
    for kind, _, name in (word.partition(":") for word in words):
        events.append({"type": kind} | dict.fromkeys(["finishReason"] if kind == "finish" else IDS, name or "stop"))
    body = "".join(f"data: {json.dumps(each)}\n\n" for each in events)
    for message, channel, text in pieces_of(messages_in(body)):
        story.history.add(facts.Piece(seq=story.seq, call=turn.seq, message=message, channel=channel, text=text))
    return codes(judge(story.history))


@given(st.sampled_from(list(SPANS)), st.data())
def test_spans_may_take_turns_and_none_may_lack_its_start(protocol, data):
    chosen = data.draw(st.lists(st.sampled_from(SPANS[protocol]), min_size=1, max_size=4))
    spans = [[f"{kind}:{number}" for kind in each.split()] for number, each in enumerate(chosen)]
    starts = [each[0] for each in spans]
    order = data.draw(st.permutations([number for number, each in enumerate(spans) for _ in each]))
    first, last = AROUND[protocol]
    words = [first, *(spans[number].pop(0) for number in order), last]
    assert judged(protocol, words) == []
    assert judged(protocol, words[:-1]) == ["no-ending"]
    assert judged(protocol, words[:-1], "cut") == []
    words.remove(data.draw(st.sampled_from(starts)))
    assert judged(protocol, words) == ["out-of-order"]


@pytest.mark.parametrize(
    ("protocol", "words", "wanted"),
    [
        ("ag-ui", "RUN_ERROR", []),
        ("ag-ui", "RUN_STARTED TEXT_MESSAGE_START RUN_ERROR", []),
        ("ag-ui", "RUN_STARTED RUN_FINISHED RUN_ERROR RUN_STARTED RUN_FINISHED", []),
        ("ag-ui", "CUSTOM RUN_STARTED RUN_FINISHED", ["out-of-order"]),
        ("ag-ui", "RUN_STARTED RUN_STARTED RUN_FINISHED", ["out-of-order"]),
        ("ag-ui", "RUN_STARTED RUN_ERROR RUN_FINISHED", ["out-of-order"]),
        ("ag-ui", "RUN_STARTED STEP_STARTED STEP_STARTED STEP_FINISHED RUN_FINISHED", ["out-of-order"]),
        ("ag-ui", "RUN_STARTED TOOL_CALL_START RUN_FINISHED", ["left-open"]),
        ("ai-sdk", "start text-start error", []),
        ("ai-sdk", "start text-start reset-step text-delta finish", ["out-of-order"]),
        ("ai-sdk", "start finish:tool_calls", ["unknown-ending"]),
    ],
)
def test_the_rules_about_a_run(protocol, words, wanted):
    assert judged(protocol, words.split()) == wanted
