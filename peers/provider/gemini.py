"""Google's Gemini API. The model, and whether to stream, are in the path; and a call need not have an id."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from peers.provider.dialect import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    SIGNATURE,
    Dialect,
    Event,
    Heard,
    as_json,
    data,
    object_of,
    only_one,
    parsed,
    strings_under,
)
from peers.provider.script import Message, Prompt, ToolCall

_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    504: "DEADLINE_EXCEEDED",
}
_FINISHES = {"stop": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"}
_USAGE = {
    "promptTokenCount": INPUT_TOKENS,
    "candidatesTokenCount": OUTPUT_TOKENS,
    "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
}
_OVERFLOW = "The input token count (1100000) exceeds the maximum number of tokens allowed (1048576)."


# Google's JSON takes a single object wherever a list of them is due.
class _Content(Struct):
    given: list[dict[str, Any]] | dict[str, Any] = field(name="parts", default_factory=list)
    role: str | None = "user"

    @property
    def parts(self) -> list[dict[str, Any]]:
        return self.given if isinstance(self.given, list) else [self.given]


class _Request(Struct):
    contents: list[_Content] | _Content
    tools: Any = None
    system_instruction: Any = None
    systemInstruction: Any = None


def name_for(tool: object, arguments: object, seen: Counter[str]) -> str:
    """Stands in for the id of a call that has none."""
    name = f"{tool} {json.dumps(arguments, sort_keys=True)}"
    seen[name] += 1
    return f"{name} {seen[name]}"


class Gemini(Dialect):
    name = "gemini"
    key_header = "x-goog-api-key"

    @staticmethod
    def read(body: str, path: str) -> Prompt:
        request, route = parsed(body, _Request), re.search("/models/([^:]+):(stream)?", path)
        contents = request.contents
        if not (contents and route):
            raise ValueError("`contents` is empty")
        messages: list[Message] = []
        seen: Counter[str] = Counter()
        awaited: list[tuple[object, str]] = []  # a result with no id answers the first open call of its name
        for content in contents if isinstance(contents, list) else [contents]:
            calls = [call for part in content.parts if (call := _field(part, "functionCall", "function_call"))]
            ids = [str(call.get("id") or name_for(call.get("name"), call.get("args") or {}, seen)) for call in calls]
            texts = tuple(str(part["text"]) for part in content.parts if "text" in part and not part.get("thought"))
            awaited += zip((call.get("name") for call in calls), ids, strict=True)
            for result in filter(
                None, (_field(part, "functionResponse", "function_response") for part in content.parts)
            ):
                fits = [each for each in awaited if each[1] == result.get("id")]
                fits = fits or [each for each in awaited if each[0] == result.get("name")]
                awaited = [each for each in awaited if each not in fits[:1]]
                answers = fits[0][1] if fits else str(result.get("id") or result.get("name"))
                messages.append(Message(role="tool", texts=(json.dumps(result.get("response")),), result_of=answers))
            if texts or ids or not content.parts:
                role = "assistant" if content.role == "model" else "user"
                # A part with an empty text is how clients pad the model's empty turn, and Gemini takes it.
                has_more = any(part.keys() - {"text"} for part in content.parts)
                empty = not (has_more or (texts if role == "assistant" else any(texts)))
                arguments = tuple(call.get("args") or {} for call in calls)
                messages.append(Message(role=role, texts=texts, calls=tuple(ids), arguments=arguments, empty=empty))
        return Prompt(
            model=route[1],
            streamed=bool(route[2]),
            messages=tuple(messages),
            tools=tuple(strings_under(request.tools, "name")),
            definitions=request.tools,
            instructions="".join(strings_under([request.system_instruction, request.systemInstruction], "text")),
        )

    @staticmethod
    def error(status: int, message: str, kind: str = "") -> str:
        word = _STATUSES.get(status, "UNAVAILABLE" if status >= 500 else "FAILED_PRECONDITION")
        return as_json(
            {"error": {"code": status, "message": _OVERFLOW if kind == "overflow" else message, "status": word}}
        )

    @staticmethod
    def hear(said: Event, heard: Heard) -> None:
        for candidate in only_one(said.get("candidates")):
            for part in (candidate.get("content") or {}).get("parts") or ():
                if call := _field(part, "functionCall", "function_call"):
                    heard.call(len(heard.calls), call.get("id"), call.get("name"), as_json(call.get("args") or {}))
                elif part.get("thought"):
                    heard.reasoning += part.get("text") or ""
                else:
                    heard.texts += filter(None, [part.get("text")])
            if reason := candidate.get("finishReason"):
                heard.finish = next((ours for ours, theirs in _FINISHES.items() if theirs == reason), "filter")

    def rewrite(self, said: Event) -> Iterator[Event]:
        for candidate in said.get("candidates") or ():
            for part in (candidate.get("content") or {}).get("parts") or ():
                if real := _field(part, "functionCall", "function_call"):
                    call = self.swap(len(self.swapped))
                    real |= {"name": call.tool, "args": object_of(call)}
        yield said

    def whole(self) -> str:
        answer = self.answer
        parts: list[object] = [{"text": answer.reasoning, "thought": True}] * bool(answer.reasoning)
        parts += [{"text": answer.text}] * bool(answer.text)
        return as_json(self._body([*parts, *(self._call(n, call) for n, call in enumerate(answer.calls))], last=True))

    def reasoning(self, text: str) -> str:
        return data(self._body([{"text": text, "thought": True}]))

    def text(self, text: str) -> str:
        return data(self._body([{"text": text}]))

    def open_call(self, index: int, call: ToolCall) -> str:
        return data(self._body([self._call(index, call)]))

    def arguments(self, index: int, piece: str) -> str:
        return ""  # a call comes whole

    def finish(self) -> list[str]:
        return [data(self._body([{"text": ""}], last=True))]

    def aside(self, kind: str) -> str:
        said: dict[str, object] = {"usageMetadata": _USAGE} if kind == "usage" else {"candidates": []}
        return data({**said, "modelVersion": self.model, "responseId": self.id})

    def _call(self, index: int, call: ToolCall) -> dict[str, object]:
        signed = {} if index else {"thoughtSignature": SIGNATURE}
        return {"functionCall": {"id": call.id, "name": call.tool, "args": object_of(call)}, **signed}

    def _body(self, parts: list[object], *, last: bool = False) -> dict[str, object]:
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
        candidate |= {"finishReason": _FINISHES[self.answer.finish]} if last else {}
        usage = {"usageMetadata": _USAGE} if last else {}
        return {"candidates": [candidate], **usage, "modelVersion": self.model, "responseId": self.id}


def _field(part: dict[str, Any], *spellings: str) -> dict[str, Any] | None:
    return next((part[name] for name in spellings if isinstance(part.get(name), dict)), None)
