from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode

from peers.proxy.frames import Splitter, text_piece

UPGRADE = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n"
TEXTS = st.text() | st.sampled_from([125, 126, 65535, 65536]).map("x".__mul__)


@given(st.lists(TEXTS, max_size=4), st.lists(st.integers(0, 300), max_size=30))
def test_messages_come_out_whole_however_the_bytes_arrive(texts, cuts):
    wire = UPGRADE + b"".join(text_piece(text).raw for text in texts)
    bounds = [0, *sorted(cuts), len(wire) + 300]
    splitter = Splitter()
    pieces = [piece for start, end in pairwise(bounds) for piece in splitter.feed(wire[start:end])]
    assert [piece.text for piece in pieces] == [None, *texts]
    assert b"".join(piece.raw for piece in pieces) == wire


def test_fragments_are_one_message_and_a_ping_among_them_is_none():
    frames = [Frame(Opcode.TEXT, b"a", fin=False), Frame(Opcode.PING, b""), Frame(Opcode.CONT, b"b")]
    pieces = Splitter().feed(UPGRADE + b"".join(frame.serialize(mask=False) for frame in frames))
    assert [piece.text for piece in pieces] == [None, None, "ab"]


def test_a_refusal_passes_through():
    wire = b"HTTP/1.1 403 Forbidden\r\n\r\nno"
    assert b"".join(piece.raw for piece in Splitter().feed(wire)) == wire
