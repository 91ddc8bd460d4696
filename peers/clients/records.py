"""What the clients write down. `call` and `socket` are the numbers of the records that began them."""

from msgspec import Struct


class CallInvoked(Struct, frozen=True, tag="call_invoked"):
    client: str
    server: str
    conversation: str | None
    method: str
    path: str
    body: str | None
    follows: int | None = None  # the call that fetched the previous page of the same read
    op: str | None = None  # None in a journal from before adapters
    text: str = ""  # the message or the policy, unless the adapter reads it from the body


class CallEnded(Struct, frozen=True, tag="call_ended"):
    call: int
    outcome: str  # ok; fail (surely did not happen); unknown
    status: int | None
    body: str
    error: str | None = None  # why there is no status: refused, reset, timeout, abandoned or declined (not sent)
    binary: bool = False  # the body is base64
    busy: bool = False  # it failed only for now


class RequestOpened(Struct, frozen=True, tag="request_opened"):
    """The start of an answer that is read as it comes, perhaps long after its call. Each line is a LineHeard."""

    call: int
    is_turn: bool = False  # the call lasts until this answer has ended, and every line of it is recorded


class RequestAnswered(Struct, frozen=True, tag="request_answered"):
    call: int
    status: int


class RequestClosed(Struct, frozen=True, tag="request_closed"):
    call: int
    how: str  # ended, dropped (it broke) or left (we did)


class Polled(Struct, frozen=True, tag="polled"):
    """The lab's own look at a conversation, which is no call of the schedule's."""

    server: str
    conversation: str
    path: str
    body: str  # empty if it failed


class SocketOpening(Struct, frozen=True, tag="socket_opening"):
    observer: str
    server: str
    conversation: str
    path: str
    own: bool = False  # the lab's own status feed, not an observer of the schedule's
    client: str | None = None  # a released client, which makes connections of its own
    transport: str | None = None  # None in a journal from before adapters
    replay: bool = False  # it asks for history
    after: int | None = None  # its cursor
    last_id: str | None = None  # or the id of the last frame that it has


class SocketOpened(Struct, frozen=True, tag="socket_opened"):
    socket: int


class FrameReceived(Struct, frozen=True, tag="frame_received"):
    socket: int
    text: str


class EventsHeld(Struct, frozen=True, tag="events_held"):
    """The events that a client has, as well as those that it had."""

    socket: int
    ids: tuple[str, ...]


class SocketClosed(Struct, frozen=True, tag="socket_closed"):
    socket: int
    how: str  # left (we did), closed (by a close frame), dropped (it broke), refused, or failed (a client gave up)
    code: int | None = None  # the close frame's code, or the HTTP status of a refusal
    reason: str = ""


class LineSent(Struct, frozen=True, tag="line_sent"):
    """A message to an agent's standard input."""

    server: str
    text: str


class LineHeard(Struct, frozen=True, tag="line_heard"):
    """A message from an agent's standard output, or an event in the streamed answer to a call."""

    server: str
    text: str
    answers: int | None = None  # the line, or the call, that it answers


class Knocked(Struct, frozen=True, kw_only=True, tag="knocked"):
    """A try of a route without a key."""

    method: str  # or SOCKET
    path: str  # as declared
    status: int | None  # None if there was no answer; 101 for a socket that was accepted
    served: bool = True  # False if the server has no such route
    frames: int = 0
    closed: bool = True
