import json
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from lab.agents.openhands import api
from lab.agents.openhands.wire import read_frame
from lab.agents.session import Ask, HttpRequest
from lab.history.kinds import FRAME_KINDS

ID = "0" * 32
KEYS = st.sampled_from(
    ["type", "seq", "event", "id", "kind", "key", "value", "source", "llm_message", "content", "text"]
)
WORDS = st.sampled_from(
    ["durable", "sync", "MessageEvent", "ActionEvent", "ConversationStateUpdateEvent", "user", "full_state"]
)
JSON = st.recursive(
    WORDS | st.integers() | st.none(), lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner)
)


@given(st.text() | JSON.map(json.dumps), st.sampled_from(["session", "legacy"]))
def test_whatever_a_server_sends_is_some_frame(text, transport):
    frame = read_frame(text, transport)
    assert frame.kind in FRAME_KINDS
    assert frame.kind in frame.point_kinds()


def classified(request):
    return api.classify(request.method, request.path, json.dumps(request.json))


@given(st.text())
def test_a_request_is_classified_as_the_operation_that_built_it(text):
    def built(op):
        return api.request(Ask(op=op, conversation=SimpleNamespace(id=ID), target=None, text=text))

    for op in ("send", "queue"):
        assert (classified(built(op)).op, classified(built(op)).text) == (op, text)
    for op in ("run", "interrupt", "pause", "approve", "reject", "delete", "status"):
        assert classified(built(op)).op == op
    assert classified(api.next_page(built("history"), json.dumps({"next_page_id": text or "0"}))).op == "history"


def test_a_filtered_search_is_no_read_of_the_whole_history():
    assert classified(HttpRequest("GET", f"/api/conversations/{ID}/events/search?kind=x")).op == "read"
