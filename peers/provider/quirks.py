"""Things that real providers and gateways do, by name, and what a client should make of each.

same     the result is what it would be without the quirk
retry    the request is made again, and nothing of this answer is kept
error    the user or the model is told that something went wrong
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from msgspec import structs

from peers.provider.script import Answer, Chunk, Part, StreamFault

_CHAT, _RESPONSES, _ANTHROPIC, _GEMINI = ALL = ("openai-chat", "openai-responses", "anthropic", "gemini")


@dataclass(frozen=True)
class Quirk:
    about: str
    expects: str
    dialects: tuple[str, ...] = ALL
    needs: str = ""  # what the reply must have for it to land: `text`, `call` or `calls`
    script: Callable[[Answer], Answer] | None = None
    wire: Callable[[Chunk], list[Chunk]] | None = None  # each chunk of a stream, as it is to be sent


def _halfway(about: str, expects: str, *then: StreamFault, finish: str = "stop") -> Quirk:
    """Return a quirk that ends an answer after half of its text."""

    def script(answer: Answer) -> Answer:
        parts: tuple[Part, ...] = (answer.text[: max(1, len(answer.text) // 2)], *then)
        # A real provider's reasoning is left out, since it would not take it back without its own signature.
        reasoning = "" if answer.relayed else answer.reasoning
        return structs.replace(answer, parts=parts, calls=(), finish=finish, reasoning=reasoning, relayed=())

    return Quirk(about, expects, needs="text", script=script)


def _failing(status: int, **fields: Any) -> Callable[[Answer], Answer]:
    return lambda answer: structs.replace(answer, status=status, parts=(), calls=(), relayed=(), **fields)


def _first_call(answer: Answer, **fields: str) -> Answer:
    return structs.replace(answer, calls=(replace(answer.calls[0], **fields), *answer.calls[1:]))


def _split_inside_a_character(chunk: Chunk) -> list[Chunk]:
    """Bytes that are no whole character travel as surrogate escapes."""
    raw = chunk.data.encode()
    middle = next((index + 1 for index, byte in enumerate(raw) if byte >= 0xC0), len(raw) // 2)
    head, tail = (half.decode(errors="surrogateescape") for half in (raw[:middle], raw[middle:]))
    return [Chunk(data=head), structs.replace(chunk, data=tail)]


def _with(change: Callable[[str], str]) -> Callable[[Chunk], list[Chunk]]:
    return lambda chunk: [structs.replace(chunk, data=change(chunk.data))]


QUIRKS: Mapping[str, Quirk] = {
    "split-arguments": Quirk("A call's arguments come a few characters at a time.", "same", ALL[:3], "call"),
    "interleaved-calls": Quirk("The arguments of parallel calls take turns.", "same", ALL[:2], "calls"),
    "split-utf8": Quirk("A chunk ends inside a UTF-8 character.", "same", wire=_split_inside_a_character),
    "usage-chunk": Quirk("A chunk with only usage comes in mid-stream.", "same", (_CHAT, _GEMINI)),
    "empty-choices": Quirk(
        "A chunk with no choices comes first; for Anthropic, a ping.", "same", (_CHAT, _ANTHROPIC, _GEMINI)
    ),
    "comments": Quirk(
        "Keep-alive comments come between the events.", "same", wire=_with(lambda data: f": wait\n\n{data}")
    ),
    "crlf": Quirk("Lines end in CRLF.", "same", wire=_with(lambda data: data.replace("\n", "\r\n"))),
    "no-space": Quirk(
        "No space follows `data:`.", "same", wire=_with(lambda data: f"\n{data}".replace("\ndata: ", "\ndata:")[1:])
    ),
    "no-done": Quirk(
        "The stream has no `[DONE]`.", "same", (_CHAT,), wire=lambda chunk: [chunk] * (chunk.data != "data: [DONE]\n\n")
    ),
    "reused-call-id": Quirk("A call has the id of the one in the turn before.", "same", ALL[:3], "call"),
    "cut-short": _halfway("The body ends cleanly halfway, with no finish reason.", "retry", StreamFault("truncate")),
    "reset": _halfway("The connection is reset halfway.", "retry", StreamFault("abort")),
    "error-after-200": _halfway("An error comes in the stream, after half of the text.", "retry", StreamFault("error")),
    "rate-limit": Quirk("429, with Retry-After.", "retry", script=_failing(429, retry_after_s=1)),
    "overloaded": Quirk("529.", "retry", script=_failing(529)),
    "finish-length": _halfway("The text stops halfway, at the limit on tokens.", "error", finish="length"),
    "content-filter": _halfway("The text is stopped halfway by a filter.", "error", finish="filter"),
    "malformed-arguments": Quirk(
        "A call's arguments are not JSON.",
        "error",
        ALL[:3],
        "call",
        lambda answer: _first_call(answer, arguments=answer.calls[0].arguments[:-9]),
    ),
    "unknown-tool": Quirk(
        "The model calls a tool that it was not given.",
        "error",
        needs="call",
        script=lambda answer: _first_call(answer, tool="no_such_tool"),
    ),
    "context-overflow": Quirk("400: the prompt is too long.", "error", script=_failing(400, error="overflow")),
}
STREAM_ONLY = frozenset(name for name, each in QUIRKS.items() if not each.script and name != "reused-call-id")
SSE_ONLY = frozenset(("comments", "no-space"))
