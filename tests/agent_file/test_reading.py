"""What the decoder makes of answers."""

import json
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.agents.agent_file.answers import kept_from, messages_in, pieces_of
from lab.agents.agent_file.grammar import parse_description
from lab.agents.agent_file.reading import Turns
from lab.agents.decoder import Raw, SeenEnding

FILE = """
start: serve ${port}
send: {post: /chat, json: "${text}", keep: {call: ask.id}}
approve: {post: "/approve/${call}"}
interrupt: {post: /cancel}
waiting: '"ask"'
failed: "^event: error"
"""
ASKS = '{"ask": {"id": 7}}'
FORMS = {
    "json": lambda values: json.dumps(values, indent=1),
    "lines": lambda values: "\n".join(map(json.dumps, values)),
    "events": lambda values: "".join(f": ping\nevent: e\ndata: {json.dumps(each)}\n\n" for each in values),
}


class Conversation:
    def __init__(self):
        self.decoder, self.records = Turns(parse_description(FILE, "a")), count(1)
        self.known, self.endings = self.decoder.conversations["main"], {}

    def read(self, kind, call=0, **fields):
        raw = Raw(kind=kind, server="s", conversation="main", call=call, record=next(self.records), **fields)
        self.endings |= {each.call: each.ending for each in self.decoder.read(raw) if isinstance(each, SeenEnding)}

    def begin(self, op="send"):
        self.read("opened", call := next(self.records), op=op)
        return call

    def end(self, call, body="", status=200, how="ended"):
        self.read("head", call, status=status)
        for line in body.split("\n"):
            self.read("line", call, text=line)
        self.read("closed", call, text=how)
        return self.endings[call], self.known.status


@pytest.mark.parametrize(
    ("answer", "wanted"),
    [
        (("Hello",), ("finished", "finished")),
        ((ASKS,), ("waiting", "waiting_for_confirmation")),
        (("data: a\n\nevent: error\ndata: b",), ("failed", "error")),
        ((ASKS, 500), ("failed", "error")),
        ((ASKS, 409), ("refused", "idle")),
        (("Hel", 200, "dropped"), ("cut", "error")),
        (("Hel", 200, "left"), ("cancelled", "paused")),
    ],
)
def test_an_answer_ends_its_turn(answer, wanted):
    conversation = Conversation()
    assert conversation.end(conversation.begin(), *answer) == wanted


def test_a_question_and_its_kept_value_outlast_a_refusal_and_a_restart():
    conversation = Conversation()
    conversation.end(conversation.begin(), ASKS)
    conversation.end(conversation.begin(), '{"ask": {"id": 8}}', 409)
    conversation.read("started")
    assert (conversation.known.status, conversation.known.kept) == ("waiting_for_confirmation", {"call": 7})
    assert conversation.end(conversation.begin("approve"), "Done") == ("finished", "finished")


@pytest.mark.parametrize("ends_first", [True, False])
def test_an_interrupt_cancels_the_turn_whichever_is_answered_first(ends_first):
    conversation = Conversation()
    turn, interrupt = conversation.begin(), next(conversation.records)
    if ends_first:
        conversation.end(turn, "event: error")
    conversation.read("accepted", interrupt, op="interrupt")
    if not ends_first:
        conversation.end(turn, "event: error")
    assert (conversation.endings[turn], conversation.known.status) == ("cancelled", "paused")


@given(st.sampled_from(sorted(FORMS)), st.lists(st.text(), min_size=1))
def test_each_form_gives_the_same_texts(form, texts):
    messages = messages_in(FORMS[form]([{"delta": {"text": each}, "n": 1} for each in texts]))
    assert [text for _, _, text in pieces_of(messages)] == texts
    if form != "json":
        assert kept_from(messages, {"last": "delta.text", "none": "other"}) == {"last": texts[-1]}


@given(st.text() | st.text('{}[]":,\ndata event1 '), st.integers(100, 599))
def test_any_answer_can_be_read(body, status):
    conversation = Conversation()
    assert conversation.end(conversation.begin(), body, status)[1] != "running"
