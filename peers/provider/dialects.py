"""The wire formats that the provider speaks. A new one is a module and a line in DIALECTS."""

from collections.abc import Mapping
from typing import Protocol

from peers.provider.openai_chat import OpenAiChat
from peers.provider.script import Answer, Chunk, Prompt


class Dialect(Protocol):
    def read(self, body: str) -> Prompt:
        """Parse a request. Never raises: a body that makes no sense comes back as `unreadable`."""

    def whole(self, answer: Answer, reply_id: str, model: str) -> Chunk:
        """The body of an answer that is not streamed."""

    def text(self, text: str, reply_id: str, model: str, *, first: bool) -> Chunk:
        """The chunk for one part of a streamed answer's text."""

    def rest(self, answer: Answer, reply_id: str, model: str, *, first: bool) -> list[Chunk]:
        """Everything after the text: tool calls, the finish and the stream's end."""

    def error(self, status: int, message: str) -> str:
        """The body of an HTTP error."""


DIALECTS: Mapping[str, Dialect] = {"openai-chat": OpenAiChat()}
