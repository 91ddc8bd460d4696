"""What the provider is told to say, and what it was asked, in no particular dialect."""

from dataclasses import dataclass, field

from msgspec import Struct

STREAM_FAULTS = ("abort", "stall", "keepalive", "garbage", "error", "truncate")


@dataclass(frozen=True)
class Hold:
    barrier: str


@dataclass(frozen=True)
class StreamFault:
    kind: str


Part = str | Hold | StreamFault


@dataclass(frozen=True)
class ToolCall:
    id: str
    tool: str
    arguments: str  # JSON text


class Answer(Struct, frozen=True, kw_only=True):
    parts: tuple[Part, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    hold: str | None = None
    status: int | None = None
    scripted: bool = True
    reasoning: str = ""
    finish: str = "stop"  # or length, or filter
    error: str = ""  # for an HTTP error, `overflow` if the prompt is too long
    retry_after_s: int | None = None
    quirk: str | None = None
    then: tuple[StreamFault, ...] = ()  # after the calls
    relayed: tuple["Chunk", ...] = ()  # a real provider's own bytes, to be sent with `calls` in place of its calls

    @property
    def text(self) -> str:
        return "".join(part for part in self.parts if isinstance(part, str))


class Message(Struct, frozen=True, kw_only=True):
    role: str  # system, user, assistant or tool
    texts: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()  # the ids of its tool calls
    arguments: tuple[object, ...] = ()  # of each call: JSON, or its text
    result_of: str | None = None
    empty: bool = False  # it lacks content where its provider demands some


class Prompt(Struct, frozen=True, kw_only=True):
    model: str = ""
    streamed: bool = False
    sse: bool = True  # or else a stream is one JSON array
    messages: tuple[Message, ...] = ()
    tools: tuple[str, ...] = ()  # the names of those that it offers
    definitions: object = None  # the JSON in which it offers them
    instructions: str = ""  # a system prompt that is not among the messages
    wants_usage: bool = False
    follows: str | None = None  # the id of an earlier answer, whose calls the provider remembers
    has_unseen_items: bool = False  # some of it is kept by the provider, and may hold any call or result
    results_adjoin: bool = True  # nothing may come between a call and its result
    turns_merge: bool = False  # messages of the assistant in a row count as one
    ids_are_unique: bool = True  # or else a call's id is free again once it has its result
    invalid: tuple[tuple[str | None, str], ...] = ()  # for each bad field, the call that it is of and what is wrong
    unreadable: str | None = None  # why the request could not be parsed

    def texts(self, role: str) -> list[str]:
        """Each message of a role, with its parts joined."""
        return ["".join(message.texts) for message in self.messages if message.role == role]


class Chunk(Struct, frozen=True, gc=False):
    """One piece of an answer on the wire, and what it conveys."""

    data: str
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    finishes: bool = False


@dataclass(frozen=True)
class Upstream:
    """A real provider to pass requests on to."""

    url: str
    model: str
    key: str = field(repr=False)
    most_requests: int
    allow_shell: bool = False
