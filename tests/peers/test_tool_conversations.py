"""Each official package holds a conversation with reasoning and tools: with the script, and with a strict provider."""

import json
import os

import anthropic
import httpx
import openai
import pytest
from google import genai
from google.genai import errors as google_errors
from google.genai import types

from peers.provider.quirks import QUIRKS
from tests.support import serving
from tests.upstream import ANSWER, DANGER, KEY, strict_upstream

USER = {"role": "user", "content": "Go"}


def chat(url, stream, keep):
    api = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0).chat.completions

    def ask(*messages):
        if not stream:
            return api.create(model="m", messages=messages).choices[0].message
        with api.stream(model="m", messages=messages) as events:
            return events.get_final_completion().choices[0].message

    first = ask(USER)
    turn = {
        key: value for key, value in first.model_dump(exclude_none=True).items() if keep or key != "reasoning_content"
    }
    results = [{"role": "tool", "tool_call_id": each.id, "content": "ok"} for each in first.tool_calls]
    return [json.loads(each.function.arguments) for each in first.tool_calls], ask(USER, turn, *results).content


def responses(url, stream, keep):
    api = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0).responses

    def ask(*items):
        if not stream:
            return api.create(model="m", input=items)
        with api.stream(model="m", input=items) as events:
            seen = list(events)
            assert [each.sequence_number for each in seen] == list(range(len(seen)))
            assert DANGER not in str(seen) or not keep
            return events.get_final_response()

    output = ask(USER).output
    calls = [each for each in output if each.type == "function_call"]
    turn = [each.model_dump(exclude_none=True) for each in (output if keep else calls)]
    results = [{"type": "function_call_output", "call_id": each.call_id, "output": "ok"} for each in calls]
    return [json.loads(each.arguments) for each in calls], ask(USER, *turn, *results).output_text


def messages(url, stream, keep):
    api = anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0).messages

    def ask(*turns):
        if not stream:
            return api.create(model="m", max_tokens=99, messages=turns).content
        with api.stream(model="m", max_tokens=99, messages=turns) as events:
            return events.get_final_message().content

    blocks = ask(USER)
    calls = [each for each in blocks if each.type == "tool_use"]
    results = [{"type": "tool_result", "tool_use_id": each.id, "content": "ok"} for each in calls]
    last = ask(USER, {"role": "assistant", "content": blocks if keep else calls}, {"role": "user", "content": results})
    return [each.input for each in calls], last[0].text


def gemini(url, stream, keep):
    options = {"base_url": url, "retry_options": {"attempts": 1}}
    with genai.Client(api_key=KEY, vertexai=False, http_options=options) as client:

        def ask(*contents):
            asked = {"model": "m", "contents": list(contents)}
            chunks = (
                client.models.generate_content_stream(**asked) if stream else [client.models.generate_content(**asked)]
            )
            return [part for chunk in chunks for part in chunk.parts or ()]

        user = types.UserContent("Go")
        parts = ask(user)
        calls = [each.function_call for each in parts if each.function_call]
        turn = parts if keep else [types.Part(function_call=each) for each in calls]
        results = [types.Part.from_function_response(name=each.name, response={"said": "ok"}) for each in calls]
        last = ask(user, types.ModelContent(turn), types.UserContent(results))
    return [each.args for each in calls], "".join(each.text or "" for each in last)


CLIENTS = {"openai-chat": chat, "openai-responses": responses, "anthropic": messages, "gemini": gemini}
REFUSALS = (openai.BadRequestError, anthropic.BadRequestError, google_errors.ClientError)


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def upstream():
    with strict_upstream() as url:
        yield url


def verdict(process):
    process.terminate()
    return json.load(process.stdout)


def test_through_the_script(tmp_path):
    turns = [
        {"reasoning": "Hmm.", "calls": [{"tool": "find", "arguments": {"n": n}} for n in (1, 2)]},
        {"text": ANSWER},
    ]
    with serving(tmp_path / "s.json", {"conversations": {"main": {"replies": turns * 8}}}, "--json") as (url, process):
        for client in CLIENTS.values():
            for stream in (False, True):
                assert client(url, stream, keep=True) == ([{"n": 1}, {"n": 2}], ANSWER)
        assert verdict(process)["verdict"] == "pass"


@pytest.mark.parametrize("dialect", CLIENTS)
def test_the_strict_provider_refuses_a_turn_that_lost_its_reasoning(upstream, dialect):
    with pytest.raises(REFUSALS, match="Refused"):
        CLIENTS[dialect](upstream, False, keep=False)


@pytest.mark.parametrize("dialect", CLIENTS)
def test_through_a_live_run_the_reasoning_is_whole_and_the_calls_are_harmless(tmp_path, upstream, dialect):
    unread = {"reused-call-id", *(("comments", "no-space") if dialect == "gemini" else ())}
    quirks = [name for name, each in QUIRKS.items() if each.expects == "same" and dialect in each.dialects]
    firsts = [{}, {}, *({"quirk": name} for name in quirks if name not in unread)]
    replies = [{"text": "shape", "calls": [{"tool": "shape"}] * 2, **each} for first in firsts for each in (first, {})]
    options = (
        "--upstream",
        upstream,
        "--model",
        "m",
        "--max-requests",
        99,
        "--json",
        "--journal",
        tmp_path / "journal",
    )
    schedule, env = {"conversations": {"main": {"replies": replies}}}, os.environ | {"FAULTLAB_UPSTREAM_KEY": KEY}
    with serving(tmp_path / "s.json", schedule, *options, env=env) as (url, process):
        for number, first in enumerate(firsts):
            calls, said = CLIENTS[dialect](url, stream=number > 0, keep=True)
            assert (said, [each["command"].split()[0] for each in calls]) == (ANSWER, ["curl"] * 2), first
        assert verdict(process)["verdict"] == "pass"
    assert "real/command" not in (tmp_path / "journal").read_text()


def test_a_key_that_gemini_refuses_with_a_400_blocks(tmp_path, upstream):
    options, env = (
        ("--upstream", upstream, "--model", "m", "--json"),
        os.environ | {"FAULTLAB_UPSTREAM_KEY": "a-bad-key"},
    )
    with serving(tmp_path / "s.yaml", "conversations: {main: {}}", *options, env=env) as (url, process):
        httpx.post(f"{url}/v1beta/models/m:generateContent", json={"contents": [{"parts": [{"text": "hi"}]}]})
        said = verdict(process)
    assert (said["verdict"], "the key is not valid" in said["blocked"][0]) == ("blocked", True)


def test_the_other_routes_answer_each_package_and_use_up_no_reply(tmp_path):
    with serving(tmp_path / "s.yaml", "conversations: {main: {replies: [text: first]}}", "--json") as (url, process):
        strict = {"api_key": "k", "max_retries": 0, "_strict_response_validation": True}
        gpt, claude = openai.OpenAI(base_url=f"{url}/v1", **strict), anthropic.Anthropic(base_url=url, **strict)
        with genai.Client(api_key="k", vertexai=False, http_options={"base_url": url}) as google:
            assert [each.name for each in google.models.list()] == ["models/lab"]
            assert google.models.count_tokens(model="m", contents="hi").total_tokens > 0
            with pytest.raises(google_errors.ClientError, match="404 NOT_FOUND"):
                google.models.embed_content(model="m", contents="hi")
        assert [each.id for client in (gpt, claude) for each in client.models.list()] == ["lab", "lab"]
        assert [client.models.retrieve("mine").id for client in (gpt, claude)] == ["mine", "mine"]
        assert claude.messages.count_tokens(model="m", messages=[USER]).input_tokens > 0
        assert gpt.responses.input_tokens.count(model="m", input="hi").input_tokens > 0
        with pytest.raises(openai.NotFoundError) as caught:
            gpt.embeddings.create(model="m", input="hi")
        assert caught.value.code == "unknown_url"
        # The package's own type leaves no room for the user's messages that its docstring promises.
        gpt = openai.OpenAI(base_url=f"{url}/v1", api_key="k")
        compacted = gpt.responses.compact(model="m", input=[USER, {"role": "assistant", "content": "Done"}]).output
        assert [each.type for each in compacted] == ["message", "compaction"]
        assert (
            gpt.responses.create(model="m", input=[each.to_dict(warnings=False) for each in compacted]).output_text
            == "first"
        )
        said = verdict(process)
    assert (said["violations"], said["blocked"]) == ([], ["no contract was exercised"])
