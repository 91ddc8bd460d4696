"""From a request's bytes to the code of what a real provider would refuse in it."""

import json

import pytest

from lab.history import facts
from lab.oracles.effects import actions
from peers.provider.dialects import read_prompt
from peers.provider.flaws import find_flaws
from tests.support import Story

USER = {"role": "user", "content": "Go"}
CALL = {
    "role": "assistant",
    "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "t", "arguments": "{}"}}],
}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "done"}


@pytest.mark.parametrize(
    ("dialect", "messages", "code"),
    [
        ("openai-chat", [USER, CALL, RESULT], None),
        ("openai-chat", [USER, RESULT], "result-without-call"),
        ("openai-chat", [USER, CALL, USER], "call-without-result"),
        ("openai-chat", [USER, CALL, USER, RESULT], "result-out-of-place"),
        ("openai-chat", [USER, CALL, RESULT, RESULT], "result-repeated"),
        ("openai-chat", [USER, CALL, CALL, RESULT], "call-repeated"),
        ("openai-chat", [USER, {**CALL, "content": "x", "tool_calls": []}], "invalid-field"),
        ("anthropic", [{"role": "user", "content": ""}], "empty-content"),
        ("openai-chat", "none", "unreadable-request"),
    ],
)
def test_each_flaw_of_a_request_is_a_violation(dialect, messages, code):
    story = Story()
    for flaw in find_flaws(read_prompt(dialect, json.dumps({"model": "m", "max_tokens": 9, "messages": messages}), "")):
        story.add(facts.PromptFlaw, code=flaw.code, call_id=flaw.call_id, sentence=flaw.sentence)
    found = [each.code for each in actions.judge(story.finish()).violations]
    assert found[:1] == ([code] if code else [])
