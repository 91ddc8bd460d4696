"""OpenAI chat completions."""

import json

import msgspec

from peers.provider.script import Answer, Chunk, Message, Prompt, ToolCall

_CREATED = 1_700_000_000
_USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
_ERRORS = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}


class _Part(msgspec.Struct):
    text: str = ""


class _Call(msgspec.Struct):
    id: str


class _Message(msgspec.Struct):
    role: str
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None
    tool_call_id: str | None = None


class _Request(msgspec.Struct):
    model: str
    messages: list[_Message]
    stream: bool | None = False


class OpenAiChat:
    def read(self, body: str) -> Prompt:
        try:
            request = msgspec.convert(json.loads(body), _Request)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            return Prompt(unreadable=f"is not a chat completion request: {error}")
        messages = tuple(map(_message, request.messages))
        return Prompt(model=request.model, streamed=bool(request.stream), messages=messages)

    def whole(self, answer: Answer, reply_id: str, model: str) -> Chunk:
        message: dict[str, object] = {"role": "assistant", "content": answer.text or None}
        if answer.calls:
            message["tool_calls"] = [_call(call) for call in answer.calls]
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
        body = _head("chat.completion", reply_id, model) | {"choices": [choice], "usage": _USAGE}
        return Chunk(data=json.dumps(body), text=answer.text, calls=answer.calls, finishes=True)

    def text(self, text: str, reply_id: str, model: str, *, first: bool) -> Chunk:
        return Chunk(data=_event(reply_id, model, {"content": text}, first=first), text=text)

    def rest(self, answer: Answer, reply_id: str, model: str, *, first: bool) -> list[Chunk]:
        chunks: list[Chunk] = []
        for index, call in enumerate(answer.calls):
            delta = {"tool_calls": [{"index": index} | _call(call)]}
            chunks.append(Chunk(data=_event(reply_id, model, delta, first=first and not chunks), calls=(call,)))
        finish = _event(reply_id, model, {}, first=first and not chunks, finish=_finish_reason(answer))
        usage = _head("chat.completion.chunk", reply_id, model) | {"choices": [], "usage": _USAGE}
        return [
            *chunks,
            Chunk(data=finish, finishes=True),
            Chunk(data=f"data: {json.dumps(usage)}\n\n"),
            Chunk(data="data: [DONE]\n\n"),
        ]

    def error(self, status: int, message: str) -> str:
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return json.dumps({"error": {"message": message, "type": kind, "param": None, "code": _ERRORS.get(status)}})


def _message(message: _Message) -> Message:
    content = message.content or []
    return Message(
        role="system" if message.role == "developer" else message.role,
        texts=(content,) if isinstance(content, str) else tuple(part.text for part in content),
        calls=tuple(call.id for call in message.tool_calls or ()),
        result_of=(message.tool_call_id or "") if message.role == "tool" else None,
    )


def _head(kind: str, reply_id: str, model: str) -> dict[str, object]:
    return {"id": f"chatcmpl-{reply_id}", "object": kind, "created": _CREATED, "model": model}


def _call(call: ToolCall) -> dict[str, object]:
    return {"id": call.id, "type": "function", "function": {"name": call.tool, "arguments": call.arguments}}


def _finish_reason(answer: Answer) -> str:
    return "tool_calls" if answer.calls else "stop"


def _event(reply_id: str, model: str, delta: object, *, first: bool, finish: str | None = None) -> str:
    assert isinstance(delta, dict)
    choice = {"index": 0, "delta": {"role": "assistant"} | delta if first else delta, "finish_reason": finish}
    return f"data: {json.dumps(_head('chat.completion.chunk', reply_id, model) | {'choices': [choice]})}\n\n"
