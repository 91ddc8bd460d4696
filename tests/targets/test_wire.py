import json

from hypothesis import given
from hypothesis import strategies as st

from lab.history.facts import FRAME_KINDS
from lab.targets.openhands import api
from lab.targets.openhands.wire import read_frame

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


@given(st.text(), st.booleans())
def test_a_request_is_classified_as_the_operation_that_built_it(text, run):
    assert api.classify(api.message(ID, text, run=run)) == api.Operation("send" if run else "queue", text)
    for op in ("run", "interrupt", "pause", "approve", "reject", "delete", "status"):
        assert api.classify(api.command(op, ID)).op == op
    assert api.classify(api.at_page(api.history(ID, 5), text)).op == "history"


def test_a_filtered_search_is_no_read_of_the_whole_history():
    assert api.classify(api.ApiRequest("GET", f"/api/conversations/{ID}/events/search?kind=x")).op == "read"
