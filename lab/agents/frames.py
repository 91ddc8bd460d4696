"""From the text of a stream's message, as it is journalled, to what the adapter reads in it."""

from lab.agents.protocol import Reader
from lab.agents.seen import RawFrame, SeenFrame
from peers.sse import fields_of


def read_frame(reader: Reader, text: str, transport: str) -> SeenFrame:
    if transport != "sse":
        return reader.read_frame(RawFrame(transport, text))
    fields = fields_of(text)
    return reader.read_frame(RawFrame(transport, fields.get("data", ""), fields.get("event", ""), fields.get("id", "")))
