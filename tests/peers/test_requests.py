"""The provider refuses what the real ones refuse, and nothing else."""

import gzip
import json
import sys

import brotli
import httpx
import pytest

from tests.support import serving

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

USER = {"role": "user", "content": "hi"}
OUTPUT = {"type": "function_call_output", "call_id": "c1", "output": "ok"}
CALL = {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": {"name": "f"}}]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "ok"}
FUNCTION_CALL = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "f", "arguments": "{}"}
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": []}
FAILED = {"type": "tool_result", "tool_use_id": "z", "is_error": True}
EARLIER = {"previous_response_id": "resp_1"}


def responses(*items, **more):
    return "/v1/responses", {"model": "m", **({"input": items} if items else {}), **more}


def chat(*messages, **more):
    return "/v1/chat/completions", {"model": "m", "messages": messages, **more}


def anthropic(*turns):
    messages = [USER, *({"role": role, "content": blocks} for role, *blocks in turns)]
    return "/v1/messages", {"model": "m", "max_tokens": 9, "messages": messages}


def gemini(contents, route="generateContent"):
    return f"/v1beta/models/m:{route}", {"contents": contents}


def use(name):
    return {"type": "tool_use", "id": name, "name": "f", "input": {}}


def result(name):
    return {"type": "tool_result", "tool_use_id": name, "content": "ok"}


VALID = {
    "a result in a stored conversation": responses(OUTPUT, conversation="conv_1"),
    "a result of a referenced item": responses(USER, {"type": "item_reference", "id": "fc_1"}, OUTPUT),
    "a reference with no type": responses(USER, {"id": "msg_1"}, USER),
    "a stored prompt": responses(prompt={"id": "pmpt_1"}),
    "only an earlier answer": responses(**EARLIER),
    "an answer from before a restart": responses(OUTPUT, previous_response_id="resp_" + "0a" * 12),
    "a screenshot": responses({"type": "computer_call_output", "call_id": "c", "output": {"type": "x"}}, **EARLIER),
    "a shell's output": responses({"type": "shell_call_output", "call_id": "c", "output": [{"stdout": ""}]}, **EARLIER),
    "two turns of the assistant": anthropic(
        ("assistant", use("a")), ("assistant", use("b")), ("user", result("a"), result("b"))
    ),
    "the old function call": chat(
        USER, {"role": "assistant", "function_call": {"name": "f"}}, {"role": "function", "name": "f", "content": None}
    ),
    "no words beside calls": chat(USER, CALL | {"content": ""}, RESULT, CALL | {"content": None}, RESULT),
    "an empty result": anthropic(("assistant", use("z")), ("user", FAILED | {"is_error": False, "content": ""})),
    "an error with words": anthropic(("assistant", use("z")), ("user", FAILED | {"content": "no"})),
    "a spoken turn": chat(USER, {"role": "assistant", "audio": {"id": "audio_1"}}, USER),
    "one id in two turns": chat(USER, CALL, RESULT, CALL, RESULT),
    "an object for a list": gemini({"role": "user", "parts": {"text": "hi"}}),
    "an image with no words": gemini([{"role": "user", "parts": [{"text": ""}, {"inlineData": {"data": "AA=="}}]}]),
}
REFUSED = {
    "a custom call alone": (responses(USER, {"type": "custom_tool_call", "call_id": "c"}, USER), "call-without-result"),
    "a call alone beside a reference to words": (responses({"id": "msg_1"}, FUNCTION_CALL), "call-without-result"),
    "one item twice": (responses(USER, THOUGHT, THOUGHT), "invalid-field"),
    "an item and a reference to it": (responses(USER, THOUGHT, {"id": "rs_1"}), "invalid-field"),
    "one call twice": (responses(USER, FUNCTION_CALL, FUNCTION_CALL, OUTPUT), "call-repeated"),
    "two kinds of state": (responses(USER, conversation="conv_1", **EARLIER), "invalid-field"),
    "an empty list beside calls": (chat(USER, CALL | {"content": []}, RESULT), "invalid-field"),
    "an empty signature": (
        anthropic(
            ("assistant", {"type": "thinking", "thinking": "x", "signature": ""}, use("z")), ("user", result("z"))
        ),
        "invalid-field",
    ),
    **{
        f"an error with {content}": (anthropic(("assistant", use("z")), ("user", FAILED | content)), "invalid-field")
        for content in ({}, {"content": ""}, {"content": []})
    },
    "an invented call": (responses(OUTPUT, **EARLIER), "result-without-call"),
    "no input at all": (responses(), "unreadable-request"),
    "an empty list of calls": (chat(USER, {"role": "assistant", "content": "x", "tool_calls": []}), "invalid-field"),
    "the second use of an id unanswered": (chat(USER, CALL, RESULT, CALL, USER), "call-without-result"),
    "a bad id": (anthropic(("assistant", use("functions.f:0")), ("user", result("functions.f:0"))), "invalid-field"),
    "unsigned thinking": (
        anthropic(("assistant", {"type": "thinking", "thinking": "x"}, use("z")), ("user", result("z"))),
        "invalid-field",
    ),
}


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    schedule = "conversations: {main: {replies: [{text: [a, b], calls: [tool: f], times: 200}]}}"
    with (
        serving(tmp_path_factory.mktemp("serve") / "s.yaml", schedule) as (url, _),
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        yield client


def ask(http, request):
    """The answer, and the codes of the violations that it added."""
    before = len(http.get("/violations").json())
    answer = http.post(request[0], json=request[1])
    return answer, [each["code"] for each in http.get("/violations").json()[before:]]


@pytest.mark.parametrize("name", VALID)
def test_what_a_real_provider_accepts(http, name):
    answer, codes = ask(http, VALID[name])
    assert (answer.status_code, codes) == (200, [])


@pytest.mark.parametrize("name", REFUSED)
def test_what_a_real_provider_refuses(http, name):
    request, code = REFUSED[name]
    answer, codes = ask(http, request)
    assert (answer.status_code, codes) == (400, [code])


def test_it_remembers_the_calls_of_its_own_answers(http):
    first = ask(http, responses(USER))[0].json()
    earlier, own = {"previous_response_id": first["id"]}, OUTPUT | {"call_id": first["output"][-1]["call_id"]}
    assert ask(http, responses(own, **earlier))[1] == []
    assert ask(http, responses(USER, **earlier))[1] == ["call-without-result"]
    assert ask(http, responses(own, OUTPUT, **earlier))[1] == ["result-without-call"]


def answer_of(http, stream, **more):
    said = ask(http, responses(USER, stream=stream, **more))[0]
    return json.loads(said.text.rpartition("data: ")[2])["response"] if stream else said.json()


@pytest.mark.parametrize("stream", [False, True])
def test_a_reference_stands_for_the_item_that_was_given_out(http, stream):
    output = answer_of(http, stream)["output"]
    words, call = ({"type": "item_reference", "id": item["id"]} for item in output)
    own = OUTPUT | {"call_id": output[1]["call_id"]}
    assert ask(http, responses(USER, words, call, own))[1] == []
    assert ask(http, responses(USER, words, call, own, OUTPUT))[1] == ["result-without-call"]
    for items in ((words, call), (words, output[1])):
        refused, codes = ask(http, responses(USER, *items, USER))
        assert (refused.status_code, codes) == (400, ["call-without-result"])


@pytest.mark.parametrize("stream", [False, True])
def test_an_answer_that_was_not_stored_can_only_be_sent_back_whole(http, stream):
    first = answer_of(http, stream, store=False)
    own = OUTPUT | {"call_id": first["output"][1]["call_id"]}
    assert ask(http, responses(USER, *first["output"], own))[1] == []
    for request in (responses(own, previous_response_id=first["id"]), responses({"id": first["output"][1]["id"]}, own)):
        refused, codes = ask(http, request)
        assert (refused.status_code, codes) == (400, ["invalid-field"]) and "store: false" in refused.text


def test_usage_is_streamed_only_when_it_is_asked_for(http):
    for options, times in (({}, 0), ({"stream_options": {"include_usage": True}}, 1)):
        assert ask(http, chat(USER, stream=True, **options))[0].text.count('"choices":[]') == times


def test_without_sse_gemini_streams_one_array_of_the_same_events(http):
    array, events = (
        ask(http, gemini({"parts": {"text": "hi"}}, f"streamGenerateContent{q}"))[0] for q in ("", "?alt=sse")
    )
    assert (array.headers["content-type"], events.headers["content-type"]) == ("application/json", "text/event-stream")
    assert len(array.json()) == events.text.count("data: ") == 4
    assert array.json()[-1]["candidates"][0]["finishReason"] == "STOP"


@pytest.mark.parametrize(
    ("name", "compress"), {"gzip": gzip.compress, "br": brotli.compress, "zstd": zstd.compress}.items()
)
def test_a_compressed_body_is_read_and_a_broken_one_is_refused(http, name, compress):
    path, body = chat(USER)
    for content, status in ((compress(json.dumps(body).encode()), 200), (b"not compressed at all", 400)):
        answer = http.post(path, content=content, headers={"content-encoding": name, "connection": "close"})
        assert answer.status_code == status
