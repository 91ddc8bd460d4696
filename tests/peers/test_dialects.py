import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peers.provider import rendering
from peers.provider.dialect import Heard
from peers.provider.dialects import DIALECTS, read_prompt
from peers.provider.flaws import find_flaws
from peers.provider.script import Answer, Prompt, ToolCall

PATH = "/v1beta/models/m:generateContent"
MESSAGES = {
    "openai-chat": (
        "messages",
        {"role": "user", "content": "hi"},
        {"role": "assistant", "tool_calls": [{"id": "c"}]},
        {"role": "tool", "tool_call_id": "c", "content": "ok"},
        {"role": "assistant"},
    ),
    "openai-responses": (
        "input",
        {"role": "user", "content": "hi"},
        {"type": "function_call", "call_id": "c"},
        {"type": "function_call_output", "call_id": "c", "output": "ok"},
        {"role": "user"},
    ),
    "anthropic": (
        "messages",
        {"role": "user", "content": "hi"},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c"}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "ok"}]},
        {"role": "user", "content": [{"type": "text", "text": ""}]},
    ),
    "gemini": (
        "contents",
        {"parts": [{"text": "hi"}]},
        {"role": "model", "parts": [{"functionCall": {"id": "c", "name": "t"}}]},
        {"parts": [{"function_response": {"name": "t", "response": {}}}]},
        {"parts": []},
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_finds_what_its_provider_refuses(dialect):
    key, user, call, result, empty = MESSAGES[dialect]

    def flaws(*messages):
        body = json.dumps({"model": "m", "max_tokens": 9, key: messages})
        return {flaw.code for flaw in find_flaws(read_prompt(dialect, body, PATH))}

    assert flaws(user, call, result, user) == set()
    assert flaws(user, call, user) == {"call-without-result"}
    assert flaws(user, result) == {"result-without-call"}
    assert ("call-repeated" in flaws(user, call, result, call, result)) == (dialect != "openai-chat")
    assert flaws(empty, user) == {"empty-content"}
    assert flaws(user, call, user, result) == (set() if dialect == "openai-responses" else {"result-out-of-place"})
    assert flaws(7) == {"unreadable-request"}


WORDS = st.sampled_from(
    ["messages", "input", "contents", "parts", "role", "content", "type", "functionCall", "tool_result", "id", "output"]
)
JSON = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner),
    max_leaves=12,
)


@given(st.sampled_from(list(DIALECTS)), JSON)
def test_no_request_makes_the_reader_raise(dialect, value):
    body = json.dumps({"model": "m", "max_tokens": 9, MESSAGES[dialect][0]: [value]})
    prompt = read_prompt(dialect, body, PATH)
    assert prompt.unreadable or prompt.model == "m"


@given(
    st.sampled_from(list(DIALECTS.values())),
    st.lists(st.text(min_size=1), max_size=3),
    st.text(),
    st.lists(st.dictionaries(st.text(), st.integers(0, 99), min_size=1), max_size=3),
    st.sampled_from(["stop", "length", "filter"]),
)
def test_what_a_dialect_writes_it_hears_again(dialect, texts, reasoning, arguments, finish):
    calls = tuple(ToolCall(f"c{n}", "tool", json.dumps(each)) for n, each in enumerate(arguments))
    answer = Answer(parts=tuple(texts), reasoning=reasoning, calls=calls, finish=finish)
    stream = "".join(chunk.data for chunk in rendering.stream(dialect(answer, "id", Prompt())))
    events = [line[6:] for line in stream.split("\n") if line.startswith("data: {")]
    for said in (events, [dialect(answer, "id", Prompt()).whole()]):
        heard = Heard()
        for each in said:
            dialect.hear(json.loads(each), heard)
        assert ("".join(heard.texts), heard.reasoning, heard.finish) == (answer.text, reasoning, finish)
        assert [(call_id, json.loads(given)) for call_id, _, given in heard.calls.values()] == [
            (call.id, given) for call, given in zip(calls, arguments, strict=True)
        ]
