"""OpenAI's chat completions. Reasoning goes in `reasoning_content`, as the providers that copy this API send it."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from peers.provider.dialect import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Dialect,
    Event,
    Heard,
    as_json,
    data,
    only_one,
    parsed,
    strings_under,
)
from peers.provider.script import Message, Prompt, ToolCall

CREATED = 1_700_000_000
_USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}
_CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}
_FINISHES = {"stop": "stop", "length": "length", "filter": "content_filter"}
_OLD_CALL = "function_call"  # what a model answers with when it is given `functions` and not `tools`
_OVERFLOW = "This model's maximum context length is 128000 tokens. However, your messages resulted in 130000 tokens."


class _Part(Struct):
    text: str = ""


class _Call(Struct):
    id: str
    function: Any = None

    @property
    def arguments(self) -> object:
        return self.function.get("arguments") if isinstance(self.function, dict) else None


class _Message(Struct):
    role: str
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None
    function_call: Any = None
    audio: Any = None
    refusal: Any = None

    @property
    def needs_no_content(self) -> bool:
        return bool(self.tool_calls or self.function_call or self.audio or self.refusal) or self.role == "function"


class _StreamOptions(Struct):
    include_usage: bool | None = False


class _Request(Struct):
    model: str
    messages: list[_Message]
    stream: bool | None = False
    stream_options: _StreamOptions | None = None
    tools: Any = None


class OpenAiChat(Dialect):
    name = "openai-chat"
    _begun = False
    _around_text: Sequence[str] = ()

    @staticmethod
    def read(body: str, path: str) -> Prompt:
        request = parsed(body, _Request)
        if not request.messages:
            raise ValueError("`messages` is empty")
        return Prompt(
            model=request.model,
            streamed=bool(request.stream),
            messages=tuple(map(_message, request.messages)),
            tools=tuple(strings_under(request.tools, "name")),
            definitions=request.tools,
            wants_usage=bool(request.stream_options and request.stream_options.include_usage),
            ids_are_unique=False,
            invalid=tuple((None, f"holds an empty list as `{name}`") for name in _empty_lists(request.messages)),
        )

    @staticmethod
    def error(status: int, message: str, kind: str = "") -> str:
        code = {"overflow": "context_length_exceeded", "route": "unknown_url"}.get(kind, _CODES.get(status))
        family = "server_error" if status >= 500 else "requests" if status == 429 else "invalid_request_error"
        said = _OVERFLOW if kind == "overflow" else message
        return as_json({"error": {"message": said, "type": family, "param": None, "code": code}})

    @staticmethod
    def hear(said: Event, heard: Heard) -> None:
        for choice in only_one(said.get("choices")):
            part = choice.get("delta") or choice.get("message") or {}
            heard.texts += filter(None, [part.get("content")])
            heard.reasoning += part.get("reasoning_content") or ""
            for number, call in enumerate(part.get("tool_calls") or ()):
                function = call.get("function") or {}
                heard.call(call.get("index", number), call.get("id"), function.get("name"), function.get("arguments"))
            if function := part.get(_OLD_CALL):
                heard.call(_OLD_CALL, None, function.get("name"), function.get("arguments"))
            if reason := choice.get("finish_reason"):
                heard.finish = next((ours for ours, theirs in _FINISHES.items() if theirs == reason), "stop")

    def rewrite(self, said: Event) -> Iterator[Event]:
        later: list[Event] = []
        for choice in said.get("choices") or ():
            part = choice.get("delta") or choice.get("message") or {}
            opened = []
            for number, real in enumerate(part.pop("tool_calls", None) or ()):
                key = real.get("index", number)
                extras = {
                    name: value for name, value in real.items() if name not in ("id", "type", "function", "custom")
                }
                if key in self.swapped:
                    opened += [extras] if extras.keys() - {"index"} else []
                    continue
                call = self.swap(key)
                whole = "delta" not in choice or choice.get("finish_reason")
                first, *rest = [call.arguments] if whole else self.pieces(call)
                opened.append(extras | _call(call, first))
                deltas = ({"tool_calls": [{"index": key, "function": {"arguments": piece}}]} for piece in rest)
                later += [said | {"choices": [choice | {"delta": delta}]} for delta in deltas]
            part |= {"tool_calls": opened} if opened else {}
            if part.pop(_OLD_CALL, None) and _OLD_CALL not in self.swapped:
                call = self.swap(_OLD_CALL)
                part[_OLD_CALL] = {"name": call.tool, "arguments": call.arguments}
        yield said
        yield from later

    def whole(self) -> str:
        answer = self.answer
        message: dict[str, object] = {"role": "assistant", "content": answer.text or None}
        message |= {"reasoning_content": answer.reasoning} if answer.reasoning else {}
        message |= {"tool_calls": [_call(call, call.arguments) for call in answer.calls]} if answer.calls else {}
        choice = {"index": 0, "message": message, "finish_reason": self._reason}
        return as_json(self._body("chat.completion", [choice]) | {"usage": _USAGE})

    def reasoning(self, text: str) -> str:
        return self._delta({"reasoning_content": text})

    def text(self, text: str) -> str:
        """Most chunks are these, and they differ only in the text, so the rest is laid out once."""
        if not self._around_text:
            if not self._begun:
                return self._delta({"content": text})
            self._around_text = self._delta({"content": ""}).rsplit('""', 1)
        return as_json(text).join(self._around_text)

    def open_call(self, index: int, call: ToolCall) -> str:
        return self._delta({"tool_calls": [{"index": index} | _call(call, "")]})

    def arguments(self, index: int, piece: str) -> str:
        return self._delta({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})

    def finish(self) -> list[str]:
        usage = [self.aside("usage")] if self.prompt.wants_usage else []
        return [self._delta({}, self._reason), *usage, "data: [DONE]\n\n"]

    def aside(self, kind: str) -> str:
        more = {"usage": _USAGE} if kind == "usage" else {"prompt_filter_results": [{"prompt_index": 0}]}
        return data({**self._body("chat.completion.chunk", []), **more})

    @property
    def _reason(self) -> str:
        return "tool_calls" if self.answer.calls and self.answer.finish == "stop" else _FINISHES[self.answer.finish]

    def _body(self, kind: str, choices: object) -> dict[str, object]:
        return {
            "id": f"chatcmpl-{self.id}",
            "object": kind,
            "created": CREATED,
            "model": self.model,
            "choices": choices,
        }

    def _delta(self, delta: dict[str, object], finish: str | None = None) -> str:
        if not self._begun:
            self._begun, delta = True, {"role": "assistant", **delta}
        return data(self._body("chat.completion.chunk", [{"index": 0, "delta": delta, "finish_reason": finish}]))


def _empty_lists(messages: list[_Message]) -> Iterator[str]:
    """Content that may be null may still not be an empty list."""
    for message in messages:
        if message.tool_calls == []:
            yield "tool_calls"
        if message.content == [] and message.needs_no_content:
            yield "content"


def _message(message: _Message) -> Message:
    content = message.content or []
    return Message(
        role="system" if message.role == "developer" else message.role,
        texts=(content,) if isinstance(content, str) else tuple(part.text for part in content),
        calls=tuple(call.id for call in message.tool_calls or ()),
        arguments=tuple(call.arguments for call in message.tool_calls or ()),
        result_of=(message.tool_call_id or "") if message.role == "tool" else None,
        empty=message.content in (None, []) and not message.needs_no_content,
    )


def _call(call: ToolCall, arguments: str) -> dict[str, object]:
    return {"id": call.id, "type": "function", "function": {"name": call.tool, "arguments": arguments}}
