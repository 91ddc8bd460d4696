"""What a wire format must be able to do."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

import msgspec

from peers.provider.script import Answer, Prompt, ToolCall
from peers.sse import fields_of

T = TypeVar("T")

INPUT_TOKENS, OUTPUT_TOKENS = 10, 5
SIGNATURE = "c2NyaXB0ZWQ="  # what the provider vouches for scripted reasoning with
_ARGUMENT_CHARS = 7
_ENCODER = msgspec.json.Encoder()
_OVERFLOW_WORDS = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|input token count .{0,30}exceeds"
    r"|maximum (prompt|model) length|reduce the length of",
    re.IGNORECASE,
)

Event = dict[str, Any]


@dataclass
class Heard:
    """A real provider's answer, put together as its events come."""

    texts: list[str] = field(default_factory=list)
    reasoning: str = ""
    calls: dict[object, list[str]] = field(default_factory=dict)  # id, tool and arguments
    finish: str | None = None

    def call(self, key: object, call_id: str | None, tool: str | None, arguments: str | None) -> None:
        found = self.calls.setdefault(key, ["", "", ""])
        found[:] = call_id or found[0], tool or found[1], found[2] + (arguments or "")


class Dialect(ABC):
    """An instance writes one answer. Each method of a stream returns whole server-sent events."""

    name: ClassVar[str]
    key_header: ClassVar[str] = "Authorization"

    def __init__(self, answer: Answer, reply_id: str, prompt: Prompt) -> None:
        self.answer, self.id, self.prompt, self.model = answer, reply_id, prompt, prompt.model
        self.swapped: dict[object, ToolCall] = {}  # by the key that `hear` knows the real call by

    @staticmethod
    @abstractmethod
    def read(body: str, path: str) -> Prompt:
        """Raises ValueError if it is no request of this dialect."""

    @staticmethod
    @abstractmethod
    def error(status: int, message: str, kind: str = "") -> str:
        """The body of an HTTP error. `kind` may be `overflow` for a prompt too long, or `route` for a wrong one."""

    @staticmethod
    @abstractmethod
    def hear(said: Event, heard: Heard) -> None:
        """Take in one event of a real provider's stream, or its whole answer."""

    @abstractmethod
    def rewrite(self, said: Event) -> Iterator[Event]:
        """What to pass on for a real provider's event, or whole answer: the same but for the answer's own calls."""

    def swap(self, key: object) -> ToolCall:
        """The call that stands for a real one. They are given out in the order in which `hear` met them."""
        if key not in self.swapped:
            self.swapped[key] = self.answer.calls[len(self.swapped)]
        return self.swapped[key]

    @property
    def splits_arguments(self) -> bool:
        return self.answer.quirk in ("split-arguments", "interleaved-calls")

    def pieces(self, call: ToolCall) -> list[str]:
        if not self.splits_arguments:
            return [call.arguments]
        return [
            call.arguments[start : start + _ARGUMENT_CHARS] for start in range(0, len(call.arguments), _ARGUMENT_CHARS)
        ]

    @abstractmethod
    def whole(self) -> str: ...

    @abstractmethod
    def reasoning(self, text: str) -> str: ...

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def open_call(self, index: int, call: ToolCall) -> str: ...

    @abstractmethod
    def arguments(self, index: int, piece: str) -> str: ...

    @abstractmethod
    def finish(self) -> list[str]:
        """The first has the finish reason."""

    def stream_error(self, message: str) -> str:
        return f"data: {self.error(500, message)}\n\n"

    def aside(self, kind: str) -> str:
        """An event that adds nothing to the answer: only `usage`, or `empty`."""
        raise NotImplementedError


def as_json(value: object) -> str:
    return _ENCODER.encode(value).decode()


def data(value: object) -> str:
    return f"data: {as_json(value)}\n\n"


def payload(event: str) -> str:
    """The data of a server-sent event."""
    return fields_of(event).get("data", "").strip()


def only_one(choices: list[Event] | None) -> list[Event]:
    """A call in a second choice would get through unseen."""
    if len(choices or ()) > 1:
        raise ValueError("several choices")
    return choices or []


def named(kind: str, **fields: object) -> str:
    return f"event: {kind}\n{data({'type': kind, **fields})}"


def parsed(body: str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except msgspec.DecodeError:  # it refuses the lone surrogates that JSON allows
        try:
            return msgspec.convert(json.loads(body), shape)
        except (RecursionError, msgspec.ValidationError) as error:
            raise ValueError(str(error)) from None


def object_of(call: ToolCall) -> object:
    """For the dialects whose arguments are an object, and not text."""
    try:
        return json.loads(call.arguments)
    except ValueError:
        return {}


def strings_under(value: object, key: str) -> list[str]:
    """The strings in some JSON that stand by themselves or under `key`, outside the schemas of tools."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [found for each in value for found in strings_under(each, key)]
    if isinstance(value, dict):
        inner = (key, "function", "functionDeclarations", "function_declarations", "parts")
        return [found for name in inner for found in strings_under(value.get(name), key)]
    return []


def says_overflow(error: str) -> bool:
    """Whether the body of an error says that the prompt is too long, as some provider would say it."""
    return bool(_OVERFLOW_WORDS.search(error))
