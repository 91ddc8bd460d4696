"""OpenAI's Responses API."""

from itertools import count
from typing import Any

from msgspec import Struct

from peers.provider.dialect import INPUT_TOKENS, OUTPUT_TOKENS, Dialect, Heard, as_json, named, parsed
from peers.provider.openai_chat import CREATED, OpenAiChat
from peers.provider.script import Answer, Message, Prompt, ToolCall

_USAGE = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}
_INCOMPLETE = {"length": "max_output_tokens", "filter": "content_filter"}
_OVERFLOW = "Your input exceeds the context window of this model. Please adjust your input and try again."


class _Part(Struct):
    text: str = ""


class _Item(Struct):
    type: str = "message"
    role: str = ""
    content: str | list[_Part] | None = None
    call_id: str = ""
    output: str | list[_Part] | None = None


class _Request(Struct):
    model: str
    input: str | list[_Item]
    stream: bool | None = False
    previous_response_id: str | None = None


class OpenAiResponses(Dialect):
    name = "openai-responses"

    def __init__(self, answer: Answer, reply_id: str, model: str) -> None:
        super().__init__(answer, reply_id, model)
        self._sequence = count()
        self._begun = False
        self._items: list[dict[str, Any]] = []  # as they stand so far
        self._open: list[int] = []
        self._calls: dict[int, int] = {}  # each call's place among the items

    @staticmethod
    def read(body: str, path: str) -> Prompt:
        request = parsed(body, _Request)
        items = [_Item(role="user", content=request.input)] if isinstance(request.input, str) else request.input
        messages = tuple(filter(None, map(_message, items)))
        if request.previous_response_id:  # the calls that its results answer are in the provider's own memory
            asked = {call for each in messages for call in each.calls}
            earlier = dict.fromkeys(
                each.result_of for each in messages if each.result_of and each.result_of not in asked
            )
            messages = (Message(role="assistant", calls=tuple(earlier)), *messages)
        return Prompt(model=request.model, streamed=bool(request.stream), messages=messages, results_adjoin=False)

    @staticmethod
    def error(status: int, message: str, kind: str = "") -> str:
        if kind != "overflow":
            return OpenAiChat.error(status, message)
        fields = {"message": _OVERFLOW, "type": "invalid_request_error", "param": "input"}
        return as_json({"error": fields | {"code": "context_length_exceeded"}})

    @staticmethod
    def hear(said: dict[str, Any], heard: Heard) -> None:
        kind, streamed = said.get("type", ""), "type" in said
        if kind == "response.output_text.delta":
            heard.texts.append(said["delta"])
        response = said.get("response") or said
        for item in [*filter(None, [said.get("item")]), *(response.get("output") or ())]:
            if str(item.get("type")).endswith("_call") and kind != "response.output_item.added":
                heard.calls[item.get("call_id")] = [
                    item.get("call_id") or "",
                    item.get("name") or "",
                    item.get("arguments") or "",
                ]
            elif item.get("type") == "function_call":
                heard.call(item.get("call_id"), item.get("call_id"), item.get("name"), None)
            elif item.get("type") == "message" and not streamed:
                heard.texts += [part.get("text") or "" for part in item["content"]]
            elif item.get("type") == "reasoning":
                heard.reasoning = "".join(part["text"] for part in item.get("summary") or ())
        if response.get("status") in ("completed", "incomplete"):
            reason = (response.get("incomplete_details") or {}).get("reason")
            heard.finish = next((ours for ours, theirs in _INCOMPLETE.items() if theirs == reason), "stop")

    def whole(self) -> str:
        answer = self.answer
        if answer.reasoning:
            self.reasoning(answer.reasoning)
        if answer.text:
            self.text(answer.text)
        for index, call in enumerate(answer.calls):
            self.open_call(index, call)
            self.arguments(index, call.arguments)
        self._close()
        return as_json(self._response(self._status))

    def reasoning(self, text: str) -> str:
        events = self._add({"id": f"rs_{self.id}", "type": "reasoning", "summary": []})
        part, at = {"type": "summary_text", "text": text}, self._at(-1) | {"summary_index": 0}
        self._items[-1]["summary"] = [part]
        return (
            events
            + self._event("reasoning_summary_part.added", **at, part=part | {"text": ""})
            + self._event("reasoning_summary_text.delta", **at, delta=text)
            + self._event("reasoning_summary_text.done", **at, text=text)
            + self._event("reasoning_summary_part.done", **at, part=part)
        )

    def text(self, text: str) -> str:
        events = ""
        if not self._items or self._items[-1]["type"] != "message":
            item = {"id": f"msg_{self.id}", "type": "message", "role": "assistant", "status": "in_progress"}
            events = self._close() + self._add({**item, "content": []})
            self._items[-1]["content"] = [{"type": "output_text", "text": "", "annotations": []}]
            events += self._event(
                "content_part.added", **self._at(-1), content_index=0, part=self._items[-1]["content"][0]
            )
        self._items[-1]["content"][0]["text"] += text
        return events + self._event("output_text.delta", **self._at(-1), content_index=0, delta=text, logprobs=[])

    def open_call(self, index: int, call: ToolCall) -> str:
        events = "" if self._calls else self._close()
        self._calls[index] = len(self._items)
        item = {"id": f"fc_{self.id}{index}", "type": "function_call", "status": "in_progress", "arguments": ""}
        return events + self._add(item | {"call_id": call.id, "name": call.tool})

    def arguments(self, index: int, piece: str) -> str:
        self._items[self._calls[index]]["arguments"] += piece
        return self._event("function_call_arguments.delta", **self._at(self._calls[index]), delta=piece)

    def finish(self) -> list[str]:
        return [self._begin() + self._close() + self._event(self._status, response=self._response(self._status))]

    def stream_error(self, message: str) -> str:
        failed = self._response("failed") | {"error": {"code": "server_error", "message": message}}
        return self._begin() + self._event("failed", response=failed)

    @property
    def _status(self) -> str:
        return "completed" if self.answer.finish == "stop" else "incomplete"

    def _event(self, kind: str, **fields: object) -> str:
        return named(f"response.{kind}", sequence_number=next(self._sequence), **fields)

    def _at(self, index: int) -> dict[str, object]:
        return {"item_id": self._items[index]["id"], "output_index": index % len(self._items)}

    def _response(self, status: str) -> dict[str, object]:
        ended = status in ("completed", "incomplete")
        return {
            "id": f"resp_{self.id}",
            "object": "response",
            "created_at": CREATED,
            "model": self.model,
            "status": status,
            "error": None,
            "incomplete_details": {"reason": _INCOMPLETE[self.answer.finish]} if status == "incomplete" else None,
            "output": self._items if ended else [],
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": _USAGE if ended else None,
        }

    def _begin(self) -> str:
        begun, self._begun = self._begun, True
        kinds = () if begun else ("created", "in_progress")
        return "".join(self._event(kind, response=self._response("in_progress")) for kind in kinds)

    def _add(self, item: dict[str, Any]) -> str:
        self._open.append(len(self._items))
        self._items.append(item)
        return self._begin() + self._event("output_item.added", output_index=self._open[-1], item=item)

    def _close(self) -> str:
        events = ""
        while self._open:
            item, at = self._items[self._open[0]], self._at(self._open.pop(0))
            if item["type"] == "message":
                [part] = item["content"]
                events += self._event("output_text.done", **at, content_index=0, text=part["text"], logprobs=[])
                events += self._event("content_part.done", **at, content_index=0, part=part)
            elif item["type"] == "function_call":
                events += self._event("function_call_arguments.done", **at, arguments=item["arguments"])
            item |= {"status": self._status} if "status" in item else {}
            events += self._event("output_item.done", output_index=at["output_index"], item=item)
        return events


def _message(item: _Item) -> Message | None:
    if item.type == "function_call":
        return Message(role="assistant", calls=(item.call_id,))
    said = item.output if item.type == "function_call_output" else item.content
    texts = (said,) if isinstance(said, str) else tuple(part.text for part in said or ())
    if item.type == "function_call_output":
        return Message(role="tool", texts=texts, result_of=item.call_id, empty=said is None)
    role = "system" if item.role == "developer" else item.role
    return Message(role=role, texts=texts, empty=said is None) if item.type == "message" else None
