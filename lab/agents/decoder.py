"""How an adapter reads what takes more than one text to understand, such as a status that no server announces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from lab.agents.seen import check_word
from lab.history.kinds import STATUSES, CallEnding, Op, StatusName, ToolStatus, TurnEnding, UpdateKind

RawKind = Literal[
    "started",  # a server is starting, and knows nothing of the one before it
    "followed",  # the lab now follows a conversation, and wants its status
    "accepted",  # a call was; `text` is its answer
    "polled",  # `text` is the answer to `path`, and empty if it failed
    "opened",  # the request of a `wire.stream` or a `wire.turn`
    "head",  # its answer began, with `status`
    "line",  # of that answer; of the server-sent events of a `wire.stream`, a line of data
    "closed",  # that answer is over; `text` is `ended`, `dropped`, or `left` if the lab hung up
    "sent",  # a line to the pipe
    "heard",  # a line from the pipe
]


@dataclass(frozen=True, kw_only=True)
class Raw:
    """One thing that passed between the lab and a server."""

    kind: RawKind
    server: str
    text: str = ""
    conversation: str = ""  # its name, wherever the lab knows which it is about
    conversation_id: str = ""  # for `followed`
    confirm: bool = False  # likewise
    call: int = 0  # the number of the call that it belongs to
    record: int = 0  # its own number, which can be compared with that of any call
    op: Op | None = None  # the call's operation
    path: str = ""
    status: int | None = None


@dataclass(frozen=True)
class SeenStatus:
    """A conversation's status as it is now. To give the same one again does no harm."""

    conversation: str
    status: StatusName

    def __post_init__(self) -> None:
        check_word("status", self.status, STATUSES)


@dataclass(frozen=True)
class SeenFailure:
    """An error for a call that had been accepted."""

    call: int
    text: str


@dataclass(frozen=True, kw_only=True)
class SeenLine:
    """What a line on the pipe says of a turn. An agent that gives these declares the feature `turns`."""

    kind: Literal["prompt", "replay", "ending", "other", UpdateKind]
    conversation_id: str | None = None
    text: str = ""  # a message, a piece of an answer, a tool's command, or an error
    ending: TurnEnding | None = None
    item: str | None = None
    call_id: str | None = None
    status: ToolStatus | None = None


@dataclass(frozen=True)
class SeenEnding:
    """How a `wire.turn` came out, or what a `history` holds. An agent that gives these has the feature `answers`."""

    call: int
    ending: CallEnding
    status: int | None = None
    error: str = ""
    pieces: Sequence[tuple[int, str, str]] = ()  # each text in the answer, after its event's number and its channel


Seen = SeenStatus | SeenFailure | SeenLine | SeenEnding


class Decoder:
    """A reader of all that passes in one run, in order: while it is played, and again whenever it is judged.

    So it may depend on nothing but what it has been given, and must return for any text.
    """

    def read(self, raw: Raw) -> Iterable[Seen]:
        return ()
