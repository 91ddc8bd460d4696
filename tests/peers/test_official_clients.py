"""The providers' own Python packages, against `faultlab serve`."""

import json

import anthropic
import openai
import pytest
from google import genai
from google.genai import errors as google_errors

from peers.provider.quirks import QUIRKS
from tests.support import serving

USER = [{"role": "user", "content": "hi"}]
CALLS = [{"tool": "find", "arguments": {"city": "Zürich"}}, {"tool": "count", "arguments": {"n": 2}}]
REPLY = {"reasoning": "Hmm.", "text": ["Voilà, ", "it ✓"], "calls": CALLS}
MEANT = ("Hmm.", "Voilà, it ✓", [("find", {"city": "Zürich"}), ("count", {"n": 2})], 5)
STATUSES = {400: "BadRequestError", 401: "AuthenticationError", 429: "RateLimitError", 500: "InternalServerError"}


def chat(url, stream):
    api = openai.OpenAI(
        base_url=f"{url}/v1", api_key="k", max_retries=0, _strict_response_validation=True
    ).chat.completions
    if stream:
        with api.stream(model="m", messages=USER, stream_options={"include_usage": True}) as events:
            whole = events.get_final_completion()
    else:
        whole = api.create(model="m", messages=USER)
    message = whole.choices[0].message
    calls = [(each.function.name, json.loads(each.function.arguments)) for each in message.tool_calls]
    return message.reasoning_content, message.content, calls, whole.usage.completion_tokens


def responses(url, stream):
    api = openai.OpenAI(base_url=f"{url}/v1", api_key="k", max_retries=0, _strict_response_validation=True).responses
    if stream:
        with api.stream(model="m", input="hi") as events:
            deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
            whole = events.get_final_response()
        assert "".join(deltas) == whole.output_text
    else:
        whole = api.create(model="m", input="hi")
    calls = [(each.name, json.loads(each.arguments)) for each in whole.output[2:]]
    return whole.output[0].summary[0].text, whole.output_text, calls, whole.usage.output_tokens


def messages(url, stream):
    api = anthropic.Anthropic(base_url=url, api_key="k", max_retries=0, _strict_response_validation=True).messages
    if stream:
        with api.stream(model="m", max_tokens=99, messages=USER) as events:
            whole = events.get_final_message()
    else:
        whole = api.create(model="m", max_tokens=99, messages=USER)
    thought, text, *calls = whole.content
    return thought.thinking, text.text, [(each.name, each.input) for each in calls], whole.usage.output_tokens


def gemini(url, stream):
    with genai.Client(
        api_key="k", vertexai=False, http_options={"base_url": url, "retry_options": {"attempts": 1}}
    ) as client:
        ask = {"model": "m", "contents": "hi"}
        chunks = (
            list(client.models.generate_content_stream(**ask)) if stream else [client.models.generate_content(**ask)]
        )
    parts = [part for chunk in chunks for part in chunk.parts or ()]
    said = ["".join(part.text or "" for part in parts if bool(part.thought) == thought) for thought in (True, False)]
    calls = [(part.function_call.name, part.function_call.args) for part in parts if part.function_call]
    return *said, calls, chunks[-1].usage_metadata.candidates_token_count


CLIENTS = {"openai-chat": chat, "openai-responses": responses, "anthropic": messages, "gemini": gemini}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def replies(*each):
    return {"conversations": {"main": {"replies": each}}}


@pytest.mark.parametrize("dialect", CLIENTS)
def test_a_package_reads_normal_replies_and_the_quirks_of_valid_ones(tmp_path, dialect):
    """Google's package reads only the framing that Google sends."""
    unread = {"reused-call-id", *(("comments", "no-space") if dialect == "gemini" else ())}
    quirks = [
        name
        for name, each in QUIRKS.items()
        if each.expects == "same" and dialect in each.dialects and name not in unread
    ]
    with serving(tmp_path / "s.json", replies(REPLY, REPLY, *(REPLY | {"quirk": name} for name in quirks))) as (url, _):
        assert CLIENTS[dialect](url, False) == MEANT
        for name in ("none", *quirks):
            assert CLIENTS[dialect](url, True) == MEANT, name


@pytest.mark.parametrize("dialect", CLIENTS)
def test_a_package_raises_its_own_errors(tmp_path, dialect):
    failures = [{"status": status, "text": "It broke.", "times": 2} for status in STATUSES]
    with serving(tmp_path / "s.json", replies(*failures, {"text": ["a", {"fault": "error"}]})) as (url, _):
        package = anthropic if dialect == "anthropic" else openai
        for status, stream in ((status, stream) for status in STATUSES for stream in (False, True)):
            google = google_errors.ClientError if status < 500 else google_errors.ServerError
            with pytest.raises(google if dialect == "gemini" else getattr(package, STATUSES[status]), match="It broke"):
                CLIENTS[dialect](url, stream)
        # The Responses API ends such a stream with `response.failed`, which its package does not raise by itself.
        in_stream = {"gemini": google_errors.ServerError, "openai-responses": RuntimeError}.get(
            dialect, package.APIError
        )
        with pytest.raises(in_stream):
            CLIENTS[dialect](url, True)
