"""An error that comes after a call was accepted is the outcome of that call."""

import json

import pytest

from lab.agents.registry import adapter_named
from lab.history.records import ConversationDeclared, Entry
from lab.translate import translate
from lab.verdicts.unjudged import oddities
from peers.clients.records import CallEnded, CallInvoked, LineHeard, LineSent
from tests.support import faultlab_json

MAIN = ConversationDeclared(
    conversation="main", id="s-1", confirm="never", terminal="", attempts=0, timeout_s=None, backoff_s=0, model_key="",
    secrets={},
)  # fmt: skip
SEND = CallInvoked("steps", "server", "main", "POST", "/", None, op="send", text="Go")
ACCEPTED = CallEnded(2, "ok", 200, "")
PROMPT = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "session/prompt",
    "params": {"sessionId": "s-1", "prompt": [{"text": "Go"}]},
}


def outcome(adapter, *records):
    entries = [Entry(seq, 0.0, each) for seq, each in enumerate([MAIN, SEND, *records], 1)]
    history = translate(entries, adapter_named(adapter))
    return history.calls[0].outcome, oddities(history, (), ())


FAILED = ("unknown", ["a send call for 'main' was accepted, and then failed: 'Broken'"])


@pytest.mark.parametrize("is_heard_first", [False, True])
@pytest.mark.parametrize(
    ("adapter", "line", "expected"),
    [
        ("adk", 'data: {"error": "Broken"}', FAILED),
        ("adk", '[{"id": "1"}, {"errorCode": "Broken"}]', FAILED),
        ("adk", 'data: {"content": {"parts": [{"functionResponse": {"response": {"error": "No"}}}]}}', ("ok", [])),
        ("aegra", '{"status": "error", "error_message": "Broken"}', FAILED),
    ],
)
def test_an_error_in_a_stream_or_a_run(adapter, line, expected, is_heard_first):
    heard = LineHeard("server", line, 2)
    assert outcome(adapter, *((heard, ACCEPTED) if is_heard_first else (ACCEPTED, heard))) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [({"error": {"message": "Broken"}}, FAILED), ({"result": {"stopReason": "end_turn"}}, ("ok", []))],
)
def test_an_error_in_the_answer_to_a_prompt(answer, expected):
    heard = LineHeard("server", json.dumps({"jsonrpc": "2.0", "id": 1, **answer}), 3)
    assert outcome("acp", LineSent("server", json.dumps(PROMPT)), ACCEPTED, heard) == expected


@pytest.mark.server
@pytest.mark.slow
def test_adk_says_that_one_of_two_runs_on_a_session_failed(tmp_path):
    _, document = faultlab_json("run", "adk/reject-while-running", "--adapter", "adk", "--store", tmp_path)
    assert any("and then failed: 'StaleSessionError" in each for each in document["runs"][0]["unjudged"])
