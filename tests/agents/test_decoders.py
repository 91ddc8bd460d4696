"""The statuses that the shipped decoders work out from what passed on the wire."""

import json
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.conformance import decoder_flaws
from lab.agents.decoder import Raw, RawKind, SeenFailure, SeenStatus
from lab.agents.kits.streamed_runs import StreamedRuns
from lab.agents.registry import adapter_named

KEYS = "id method params sessionId error result status run_id created_at content parts functionCall name"
WORDS = ["session/prompt", "session/cancel", "session/request_permission", "error", "running", "s", 1, None]
JSON = st.recursive(
    st.sampled_from(WORDS), lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
)
TEXTS = JSON.map(lambda value: json.dumps({"jsonrpc": "2.0", **value} if isinstance(value, dict) else value))


def raw(kind, text="", **more):
    text = text if isinstance(text, str) else json.dumps(text)
    return Raw(kind=kind, server="server", conversation="main", conversation_id="s", text=text, **more)


def statuses(decoder, *raws):
    """Each change."""
    seen = [each.status for one in raws for each in decoder.read(one) if isinstance(each, SeenStatus)]
    return [status for before, status in zip([None, *seen], seen, strict=False) if status != before]


def line(kind, **message):
    return raw(kind, {"jsonrpc": "2.0", "params": {"sessionId": "s"}, **message})


@pytest.mark.parametrize("name", ["acp", "adk", "aegra"])
@given(st.lists(st.builds(raw, st.sampled_from(get_args(RawKind)), TEXTS, path=st.just("/threads/s")), max_size=5))
def test_a_decoder_returns_for_anything_in_any_order(name, raws):
    assert decoder_flaws(adapter_named(name), [raws]) == []


@given(st.lists(st.sampled_from(["ended", "dropped", "left"]), min_size=1, max_size=4), st.randoms())
def test_overlapping_answers_are_one_run_that_ends_as_the_last_to_close(endings, rng):
    calls = rng.sample(range(len(endings)), len(endings))
    opened = [raw("opened", call=call) for call in sorted(calls)]
    closed = [raw("closed", how, call=call) for call, how in zip(calls, endings, strict=True)]
    last = {"ended": "finished", "dropped": "error", "left": "paused"}[endings[-1]]
    assert statuses(StreamedRuns(), raw("followed"), *opened, *closed) == ["idle", "running", last]


def test_an_error_status_of_a_request_that_was_not_waited_for_is_its_failure():
    decoder, raws = (
        StreamedRuns(),
        [raw("opened"), raw("head", status=503), raw("line", "Down"), raw("closed", "ended")],
    )
    assert [each for one in raws for each in decoder.read(one)][1:] == [
        SeenFailure(0, "503 Down"),
        SeenStatus("main", "error"),
    ]


@pytest.mark.parametrize(("confirm", "asked"), [(True, ["waiting_for_confirmation", "running"]), (False, [])])
@pytest.mark.parametrize(("answer", "last"), [({"result": {}}, "finished"), ({"error": {}}, "error")])
def test_an_acp_turn_waits_only_for_a_question_that_the_schedule_is_to_answer(confirm, asked, answer, last):
    turn = [line("sent", id=1, method="session/prompt"), line("heard", id=1, method="session/request_permission")]
    turn += [line("sent", id=1, result={}), line("heard", id=1, **answer)]
    seen = statuses(adapter_named("acp").decoder(), raw("followed", confirm=confirm), *turn)
    assert seen == ["idle", "running", *asked, last]


@pytest.mark.parametrize(("thread", "status"), [("idle", "paused"), ("interrupted", "waiting_for_confirmation")])
def test_aegra_tells_a_cancel_from_a_question_by_its_thread(thread, status):
    runs = [raw("polled", [{"run_id": "r", "created_at": "1", "status": each}]) for each in ("pending", "interrupted")]
    looked = raw("polled", {"status": thread}, path="/threads/s")
    assert statuses(adapter_named("aegra").decoder(), *runs, looked) == ["running", status]


def test_an_answer_that_a_killed_server_left_open_says_nothing_of_the_next():
    raws = [raw("opened"), raw("started"), raw("followed"), raw("closed", "dropped")]
    assert statuses(StreamedRuns(), *raws) == ["running", "idle"]
