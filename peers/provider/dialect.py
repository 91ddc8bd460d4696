"""What a wire format must be able to do."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

import msgspec

from peers.provider.script import Answer, Prompt, ToolCall

T = TypeVar("T")

INPUT_TOKENS, OUTPUT_TOKENS = 10, 5


@dataclass
class Heard:
    """A real provider's answer, put together as its events come."""

    texts: list[str] = field(default_factory=list)
    reasoning: str = ""
    signature: str = ""
    calls: dict[object, list[str]] = field(default_factory=dict)  # id, tool and arguments
    finish: str | None = None

    def call(self, key: object, call_id: str | None, tool: str | None, arguments: str | None) -> None:
        found = self.calls.setdefault(key, ["", "", ""])
        found[:] = call_id or found[0], tool or found[1], found[2] + (arguments or "")


class Dialect(ABC):
    """An instance writes one answer. Each method of a stream returns whole server-sent events."""

    name: ClassVar[str]
    key_header: ClassVar[str] = "Authorization"

    def __init__(self, answer: Answer, reply_id: str, model: str) -> None:
        self.answer, self.id, self.model = answer, reply_id, model

    @staticmethod
    @abstractmethod
    def read(body: str, path: str) -> Prompt:
        """Raises ValueError if it is no request of this dialect."""

    @staticmethod
    @abstractmethod
    def error(status: int, message: str, kind: str = "") -> str:
        """The body of an HTTP error."""

    @staticmethod
    @abstractmethod
    def hear(said: dict[str, Any], heard: Heard) -> None:
        """Take in one event of a real provider's stream, or its whole answer."""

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
    return msgspec.json.encode(value).decode()


def data(value: object) -> str:
    return f"data: {as_json(value)}\n\n"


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
