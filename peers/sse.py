"""Cuts an HTTP response into server-sent events, for the client and the proxy alike."""

import re

import h11

_BLANK_LINE = re.compile(rb"\r\n\r\n|\n\n|\r\r")


class EventCutter:
    """Feed it the response from its first byte, and b"" at its end. Raises h11.RemoteProtocolError."""

    def __init__(self) -> None:
        self._http = h11.Connection(h11.CLIENT)
        self._http.send(h11.Request(method="GET", target="/", headers=[("Host", "server")]))
        self._http.send(h11.EndOfMessage())
        self._unended = b""
        self.response: h11.Response | None = None
        self.ended = False

    def feed(self, data: bytes) -> list[bytes]:
        """The events that are now whole, each with its blank line."""
        self._http.receive_data(data)
        while not self.ended and (part := self._http.next_event()) is not h11.NEED_DATA:
            if isinstance(part, h11.Response):
                self.response = part
            elif isinstance(part, h11.Data):
                self._unended += part.data
            else:
                self.ended = not isinstance(part, h11.InformationalResponse)
        ends = [match.end() for match in _BLANK_LINE.finditer(self._unended)]
        events = [self._unended[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        self._unended = self._unended[sum(map(len, events)) :]
        return events


def fields_of(event: str) -> dict[str, str]:
    """Empty for a comment. Several lines of `data` are joined."""
    fields: dict[str, str] = {}
    for line in re.split("\r\n|\n|\r", event):
        name, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if name == "data" and name in fields:
            fields[name] += f"\n{value}"
        elif name:
            fields[name] = value
    return fields
