from hypothesis import given
from hypothesis import strategies as st

from peers.sse import EventCutter, fields_of

LINES = st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n"), max_size=8), min_size=1, max_size=3)


@given(st.lists(LINES, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 20), st.integers(1, 20))
def test_events_come_out_whole_however_the_response_is_cut(events, newline, chunk_size, read_size):
    written = ("".join(f"data: {line}{newline}" for line in lines) + newline for lines in events)
    body = f": a comment{newline * 2}{''.join(written)}data: never ended".encode()
    chunks = [*(body[at : at + chunk_size] for at in range(0, len(body), chunk_size)), b""]
    wire = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    wire += b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    cutter = EventCutter()
    got = [event for at in range(0, len(wire), read_size) for event in cutter.feed(wire[at : at + read_size])]
    assert [fields_of(event.decode()) for event in got] == [{}, *({"data": "\n".join(lines)} for lines in events)]
    assert cutter.ended


def test_only_one_space_after_the_colon_is_dropped():
    assert fields_of("event:a\nid: 7\ndata:  b: c\ndata\n\n") == {"event": "a", "id": "7", "data": " b: c\n"}
