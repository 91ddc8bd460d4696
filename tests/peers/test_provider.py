import asyncio
import json

import aiohttp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peers.provider.flaws import find_flaws
from peers.provider.records import ProviderEnded
from peers.provider.script import Answer, Hold, Message, Prompt, StreamFault, ToolCall
from peers.provider.server import Caller, Provider
from tests.peers.serving import http_server

USER = {"role": "user", "content": "hi"}


def ask(answer, use, *, stream=True, strict=False, messages=(USER,)):
    """Runs `use(response)`. A barrier never opens. Returns its result, the records and the points passed."""
    records, points = [], []

    async def main():
        ended = asyncio.Event()

        def record(each):
            records.append(each)
            if isinstance(each, ProviderEnded):
                ended.set()
            return len(records)

        async def at(names, *, conversation, barrier=None):
            points.extend(names)
            if barrier:
                await asyncio.Event().wait()

        caller = Caller(conversation="c", strict=strict, next_answer=lambda: answer)
        provider = Provider(lambda *_: caller, record, at)
        async with (
            http_server(lambda request, body: provider.answer(request, body, "", request.path)) as url,
            aiohttp.ClientSession(url) as client,
        ):
            body = {"model": "m", "stream": stream, "messages": messages}
            response = await client.post("/v1/chat/completions", json=body)
            result = await use(response)
            response.close()
            await ended.wait()
            return result

    return asyncio.run(main()), records, points


def test_a_stream_has_a_point_between_any_two_chunks():
    text, records, points = ask(Answer(parts=("a", "b"), calls=(ToolCall("1", "t", "{}"),)), lambda r: r.text())
    *events, done = [line.removeprefix("data: ") for line in text.split("\n\n") if line]
    choices = [json.loads(event)["choices"] for event in events]
    assert [each[0]["delta"].get("content") for each in choices[:2]] == ["a", "b"]
    assert [each[0]["delta"]["tool_calls"][0]["function"] for each in choices[2:4]] == [
        {"name": "t", "arguments": ""},
        {"arguments": "{}"},
    ]
    assert (choices[4][0]["finish_reason"], done) == ("tool_calls", "[DONE]")
    assert points == ["provider/c/1", *(f"provider/c/1/chunk/{k}" for k in range(1, len(events)))]
    assert records[-1] == ProviderEnded(1, 200, hung_up=False)


def test_an_answer_that_is_not_streamed_is_one_document():
    body, _, _ = ask(Answer(parts=("a", "b")), lambda r: r.json(), stream=False)
    assert (body["choices"][0]["message"]["content"], body["choices"][0]["finish_reason"]) == ("ab", "stop")


@pytest.mark.parametrize("part", [Hold("h"), StreamFault("stall"), StreamFault("keepalive")])
def test_a_caller_that_leaves_is_seen_to_hang_up(part):
    _, records, _ = ask(Answer(parts=("a", part, "b")), lambda r: r.content.readline())
    assert records[-1].hung_up
    assert [each.text for each in records if hasattr(each, "text")] == ["a"]


def test_abort_breaks_the_connection():
    with pytest.raises(aiohttp.ClientError):
        ask(Answer(parts=("a", StreamFault("abort"))), lambda r: r.text())


@pytest.mark.parametrize(
    ("fault", "last"), [("truncate", '"content":"a"'), ("garbage", "<<garbage>>"), ("error", '"error"')]
)
def test_other_faults_end_the_body_cleanly_with_no_finish(fault, last):
    text, _, _ = ask(Answer(parts=("a", StreamFault(fault), "b")), lambda r: r.text())
    assert last in text.strip().split("\n\n")[-1]
    assert "[DONE]" not in text


@pytest.mark.parametrize(("strict", "status"), [(True, 400), (False, 200)])
def test_only_a_strict_provider_refuses_a_malformed_request(strict, status):
    orphan = {"role": "tool", "tool_call_id": "x", "content": "done"}
    _, records, _ = ask(Answer(parts=("a",)), lambda r: r.read(), strict=strict, messages=(USER, orphan))
    assert records[-1].status == status


@given(st.lists(st.integers(0, 3), min_size=1, max_size=5).filter(any), st.data())
def test_a_paired_prompt_has_no_flaw_and_losing_any_half_of_a_pair_has(batches, data):
    messages = []
    for turn, size in enumerate(batches):
        calls = tuple(f"{turn}.{n}" for n in range(size))
        messages += [Message(role="user"), Message(role="assistant", calls=calls)]
        messages += [Message(role="tool", result_of=call) for call in data.draw(st.permutations(calls))]
    assert not list(find_flaws(Prompt(messages=tuple(messages))))
    lost = data.draw(st.sampled_from([each for each in messages if each.calls or each.result_of]))
    flaws = find_flaws(Prompt(messages=tuple(each for each in messages if each is not lost)))
    assert {flaw.code for flaw in flaws} == {"result-without-call" if lost.calls else "call-without-result"}
