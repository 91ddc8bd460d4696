"""The clients of AG-UI and of the AI SDK, and their lines in an agent file."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.agent_file.grammar import parse_description
from lab.agents.agent_file.protocols import PROTOCOLS
from lab.errors import InputError

TYPES = """TEXT_MESSAGE_START TEXT_MESSAGE_CHUNK TOOL_CALL_START TOOL_CALL_ARGS TOOL_CALL_RESULT MESSAGES_SNAPSHOT
RUN_FINISHED RUN_ERROR start start-step reset-step text-start text-delta text-end tool-input-start tool-input-available
tool-approval-request tool-approval-response tool-output-available finish error"""
KEYS = "id messageId toolCallId toolCallName toolName approvalId delta messages outcome interrupts toolCalls function"
VALUES = st.recursive(
    st.sampled_from(["a", "", 1, None]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=6,
)
EVENTS = st.builds(
    lambda kind, fields: fields | {"type": kind},
    st.sampled_from(TYPES.split()),
    st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=4),
)
TEXTS = {
    "ag-ui": lambda pieces: [{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": each} for each in pieces],
    "ai-sdk": lambda pieces: [{"type": "text-start"}, *({"type": "text-delta", "delta": each} for each in pieces)],
}


@given(st.sampled_from(list(PROTOCOLS)), st.lists(EVENTS, max_size=6))
def test_a_client_can_go_on_after_any_events(protocol, events):
    client = PROTOCOLS[protocol]()
    client.say("Hello")
    client.hear(events)
    client.decide(approved=True)
    client.say("And again")
    assert "And again" in json.dumps(client.request("c")["messages"][-1])
    assert client.ending(events)[0] in ("finished", "waiting", "failed")


@given(st.sampled_from(list(PROTOCOLS)), st.lists(st.text(min_size=1), min_size=1))
def test_the_pieces_of_an_answer_go_back_as_one_message(protocol, pieces):
    client = PROTOCOLS[protocol]()
    client.say("Hello")
    client.hear(TEXTS[protocol](pieces))
    _, answer = client.request("c")["messages"]
    assert (answer["role"], answer.get("content") or answer["parts"][0]["text"]) == ("assistant", "".join(pieces))


def test_a_new_message_cancels_the_interrupts_of_ag_ui():
    client = PROTOCOLS["ag-ui"]()
    client.hear([{"type": "RUN_FINISHED", "outcome": {"type": "interrupt", "interrupts": [{"id": "i"}]}}])
    assert client.is_asked
    client.say("Never mind")
    assert client.request("c")["resume"] == [{"interruptId": "i", "status": "cancelled"}]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("protocol: agui\nsend: {post: /a}", "did you mean 'ag-ui'"),
        ("protocol: ag-ui\nsend: {post: /a, json: {}}", "write `send: {post: PATH}`"),
        ("protocol: ai-sdk\nsend: {post: /a}\nresume: {post: /b}", "`resume` does not go with a `protocol`"),
    ],
)
def test_a_protocol_takes_only_a_route(lines, said):
    with pytest.raises(InputError, match=said):
        parse_description(f"start: serve ${{port}}\n{lines}", "agent.yaml")
