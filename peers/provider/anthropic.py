"""Anthropic's Messages API."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from peers.provider.dialect import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    SIGNATURE,
    Dialect,
    Event,
    Heard,
    as_json,
    named,
    object_of,
    parsed,
    strings_under,
)
from peers.provider.script import Message, Prompt, ToolCall

_ERRORS = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
_STOPS = {"stop": "end_turn", "length": "max_tokens", "filter": "refusal"}
_OVERFLOW = "prompt is too long: 210000 tokens > 200000 maximum"


class _Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Any = None
    signature: str | None = None
    is_error: bool | None = False


class _Message(Struct):
    role: str
    content: str | list[_Block]


class _Request(Struct):
    model: str
    max_tokens: int
    messages: list[_Message]
    stream: bool | None = False
    system: Any = None
    tools: Any = None


class Anthropic(Dialect):
    name = "anthropic"
    key_header = "x-api-key"
    _begun = False
    _block = -1
    _kind: str | None = None  # of the block that is open

    @staticmethod
    def read(body: str, path: str) -> Prompt:
        request = parsed(body, _Request)
        if not request.messages:
            raise ValueError("`messages` is empty")
        last = request.messages[-1]
        messages = (part for each in request.messages for part in _messages(each, each is last))
        blocks = (block for each in request.messages if isinstance(each.content, list) for block in each.content)
        return Prompt(
            model=request.model,
            streamed=bool(request.stream),
            messages=tuple(messages),
            tools=tuple(strings_under(request.tools, "name")),
            definitions=request.tools,
            instructions="".join(strings_under(request.system, "text")),
            turns_merge=True,
            invalid=tuple(filter(None, map(_invalid, blocks))),
        )

    @staticmethod
    def error(status: int, message: str, kind: str = "") -> str:
        family = _ERRORS.get(status, "api_error" if status >= 500 else "invalid_request_error")
        return as_json(
            {"type": "error", "error": {"type": family, "message": _OVERFLOW if kind == "overflow" else message}}
        )

    @staticmethod
    def hear(said: Event, heard: Heard) -> None:
        if any(block.get("type") == "tool_use" for block in (said.get("message") or {}).get("content") or ()):
            raise ValueError("a call before the stream's first block")
        delta = said.get("delta") or {}
        blocks = dict(enumerate(said.get("content") or ())) | {said.get("index"): said.get("content_block") or delta}
        for index, block in blocks.items():
            heard.texts += filter(None, [block.get("text")])
            heard.reasoning += block.get("thinking") or ""
            if block.get("type") == "tool_use":
                heard.call(index, block["id"], block["name"], as_json(block["input"]) if block.get("input") else "")
            elif "partial_json" in block and index in heard.calls:  # and not of a tool that the provider runs
                heard.call(index, None, None, block["partial_json"])
        if reason := said.get("stop_reason") or delta.get("stop_reason"):
            heard.finish = next((ours for ours, theirs in _STOPS.items() if theirs == reason), "stop")

    def rewrite(self, said: Event) -> Iterator[Event]:
        for place, block in enumerate(said.get("content") or ()):
            if block.get("type") == "tool_use":
                call = self.swap(place)
                block |= _tool_use(call, object_of(call))
        index, block = said.get("index"), said.get("content_block") or {}
        if block.get("type") == "tool_use":
            call = self.swap(index)
            yield said | {"content_block": block | _tool_use(call, {})}
            for piece in self.pieces(call):
                delta = {"type": "input_json_delta", "partial_json": piece}
                yield {"type": "content_block_delta", "index": index, "delta": delta}
        elif index not in self.swapped or "delta" not in said:
            yield said

    def whole(self) -> str:
        answer = self.answer
        thinking = {"type": "thinking", "thinking": answer.reasoning, "signature": SIGNATURE}
        content: list[object] = [thinking] * bool(answer.reasoning)
        content += [{"type": "text", "text": answer.text}] * bool(answer.text)
        content += [_tool_use(call, object_of(call)) for call in answer.calls]
        return as_json(self._message(content, self._reason, OUTPUT_TOKENS))

    def reasoning(self, text: str) -> str:
        return (
            self._open({"type": "thinking", "thinking": "", "signature": ""})
            + self._delta("thinking_delta", thinking=text)
            + self._delta("signature_delta", signature=SIGNATURE)
        )

    def text(self, text: str) -> str:
        opening = "" if self._kind == "text" else self._open({"type": "text", "text": ""})
        return opening + self._delta("text_delta", text=text)

    def open_call(self, index: int, call: ToolCall) -> str:
        return self._open(_tool_use(call, {}))

    def arguments(self, index: int, piece: str) -> str:
        return self._delta("input_json_delta", partial_json=piece)

    def finish(self) -> list[str]:
        delta = {"stop_reason": self._reason, "stop_sequence": None}
        usage = {"output_tokens": OUTPUT_TOKENS}
        return [self._open(None) + named("message_delta", delta=delta, usage=usage), named("message_stop")]

    def stream_error(self, message: str) -> str:
        return f"event: error\ndata: {self.error(529, message)}\n\n"

    def aside(self, kind: str) -> str:
        return named("ping")

    @property
    def _reason(self) -> str:
        return "tool_use" if self.answer.calls and self.answer.finish == "stop" else _STOPS[self.answer.finish]

    def _message(self, content: list[object], reason: str | None, output_tokens: int) -> dict[str, object]:
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": output_tokens}
        head = {"id": f"msg_{self.id}", "type": "message", "role": "assistant", "model": self.model}
        return {**head, "content": content, "stop_reason": reason, "stop_sequence": None, "usage": usage}

    def _open(self, block: dict[str, Any] | None) -> str:
        """End the block that is open, and begin another."""
        events = "" if self._begun else named("message_start", message=self._message([], None, 1))
        events += named("content_block_stop", index=self._block) if self._kind else ""
        self._begun, self._block, self._kind = True, self._block + 1, block["type"] if block else None
        return events + (named("content_block_start", index=self._block, content_block=block) if block else "")

    def _delta(self, kind: str, **fields: str) -> str:
        return named("content_block_delta", index=self._block, delta={"type": kind, **fields})


def _tool_use(call: ToolCall, arguments: object) -> dict[str, object]:
    return {"type": "tool_use", "id": call.id, "name": call.tool, "input": arguments}


def _invalid(block: _Block) -> tuple[str | None, str] | None:
    if block.type == "tool_use" and not re.fullmatch("[a-zA-Z0-9_-]+", block.id):
        return block.id, "holds a call whose id is not only letters, digits, `_` and `-`"
    if block.type == "thinking" and not block.signature:
        return None, "holds thinking without its signature"
    if block.type == "tool_result" and block.is_error and not block.content:
        return None, "holds a result with `is_error` and no content"
    return None


def _messages(message: _Message, is_last: bool) -> Iterator[Message]:
    """A result is a block of a user's message, and must come before its text."""
    blocks = [_Block("text", message.content)] if isinstance(message.content, str) else message.content
    blank = not blocks or any(block.type == "text" and not block.text.strip() for block in blocks)
    if message.role == "assistant":
        texts = tuple(block.text for block in blocks if block.type == "text")
        calls = tuple(block.id for block in blocks if block.type == "tool_use")
        arguments = tuple(block.input for block in blocks if block.type == "tool_use")
        yield Message(role="assistant", texts=texts, calls=calls, arguments=arguments, empty=blank and not is_last)
        return
    for block in blocks or [_Block("text")]:
        if block.type == "tool_result":
            parts = block.content if isinstance(block.content, list) else [{"text": block.content or ""}]
            texts = tuple(str(part.get("text", "")) for part in parts if isinstance(part, dict))
            yield Message(role="tool", texts=texts, result_of=block.tool_use_id)
        else:
            yield Message(role=message.role, texts=(block.text,), empty=block.type == "text" and not block.text.strip())
