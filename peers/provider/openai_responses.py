"""OpenAI's Responses API."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from msgspec import Struct

from peers.provider.dialect import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Dialect,
    Event,
    Heard,
    as_json,
    named,
    parsed,
    strings_under,
)
from peers.provider.memory import Reference, StatefulPrompt
from peers.provider.openai_chat import CREATED, OpenAiChat
from peers.provider.script import Answer, Message, Prompt, ToolCall

USAGE = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}
_INCOMPLETE = {"length": "max_output_tokens", "filter": "content_filter"}
_OVERFLOW = "Your input exceeds the context window of this model. Please adjust your input and try again."
_PAIRED = ("function_call", "custom_tool_call", "apply_patch_call")  # each must have its `_output`


class _Item(Struct):
    type: str | None = None
    id: Any = None
    role: str = ""
    content: Any = None
    call_id: str | None = None
    arguments: Any = None
    output: Any = None

    @property
    def is_reference(self) -> bool:
        return self.type == "item_reference" or bool(self.id and not self.type and not self.role)


class _Conversation(Struct):
    id: str


class _Request(Struct):
    model: str = ""
    input: str | list[_Item] | None = None
    stream: bool | None = False
    previous_response_id: str | None = None
    conversation: str | _Conversation | None = None
    store: bool | None = None
    prompt: Any = None
    instructions: Any = None
    tools: Any = None


class OpenAiResponses(Dialect):
    name = "openai-responses"

    def __init__(self, answer: Answer, reply_id: str, prompt: Prompt) -> None:
        super().__init__(answer, reply_id, prompt)
        self._sequence = count()
        self._begun = False
        self.output: list[Event] = []  # the items that it has written, as they stand so far
        self._open: list[int] = []
        self._calls: dict[int, int] = {}  # each call's place among the items
        self._real_calls: set[object] = set()  # the places and ids of a real provider's calls

    @staticmethod
    def read(body: str, path: str) -> Prompt:
        request = parsed(body, _Request)
        follows = request.previous_response_id
        if not (request.model or request.prompt or follows):
            raise ValueError("`model` is missing")
        if request.input is None and not (request.prompt or request.conversation or follows):
            raise ValueError("`input` is missing")
        items = [_Item(role="user", content=request.input)] if isinstance(request.input, str) else request.input or []
        messages = tuple(filter(None, map(_message, items)))
        conversation = (
            request.conversation.id if isinstance(request.conversation, _Conversation) else request.conversation
        )
        return StatefulPrompt(
            model=request.model,
            streamed=bool(request.stream),
            messages=tuple(each for each in messages if not isinstance(each, Reference)),
            items=messages,
            tools=tuple(strings_under(request.tools, "name")),
            definitions=request.tools,
            instructions="".join(strings_under(request.instructions, "text")),
            follows=follows,
            store=request.store is not False,
            conversation=conversation,
            has_unseen_items=bool(conversation),
            invalid=tuple((None, sentence) for sentence in _invalid(request, items)),
            results_adjoin=False,
        )

    @staticmethod
    def error(status: int, message: str, kind: str = "") -> str:
        if kind != "overflow":
            return OpenAiChat.error(status, message)
        fields = {"message": _OVERFLOW, "type": "invalid_request_error", "param": "input"}
        return as_json({"error": fields | {"code": "context_length_exceeded"}})

    @staticmethod
    def hear(said: Event, heard: Heard) -> None:
        kind, streamed = said.get("type", ""), "type" in said
        if kind == "response.output_text.delta":
            heard.texts.append(said["delta"])
        response = said.get("response") or said
        for item in [*filter(None, [said.get("item")]), *(response.get("output") or ())]:
            if _is_call(item):
                arguments = item.get("arguments")
                given = arguments if isinstance(arguments, str) else ""
                heard.calls[item["call_id"]] = [item["call_id"], item.get("name") or "", given]
            elif item.get("type") == "message" and not streamed:
                heard.texts += [part.get("text") or "" for part in item["content"]]
        if thoughts := [item for item in response.get("output") or () if item.get("type") == "reasoning"]:
            heard.reasoning = "".join(part["text"] for item in thoughts for part in item.get("summary") or ())
        if response.get("status") in ("completed", "incomplete"):
            reason = (response.get("incomplete_details") or {}).get("reason")
            heard.finish = next((ours for ours, theirs in _INCOMPLETE.items() if theirs == reason), "stop")

    def rewrite(self, said: Event) -> Iterator[Event]:
        item, response = said.get("item") or {}, said.get("response") or said
        if response.get("output"):
            response["output"] = [self._swapped(each) if _is_call(each) else each for each in response["output"]]
        if not _is_call(item):
            if not {said.get("item_id"), said.get("output_index")} & self._real_calls:
                yield said
            return
        self._real_calls |= {item.get("id"), said.get("output_index")} - {None}
        call, item = self.swap(item["call_id"]), self._swapped(item)
        if said["type"] != "response.output_item.added":
            yield said | {"item": item}
            return
        yield said | {"item": item | {"arguments": ""}}
        at = {"item_id": item["id"], "output_index": said.get("output_index"), "sequence_number": 0}
        for piece in self.pieces(call):
            yield {"type": "response.function_call_arguments.delta", **at, "delta": piece}
        yield {
            "type": "response.function_call_arguments.done",
            **at,
            "name": item["name"],
            "arguments": item["arguments"],
        }

    def _swapped(self, item: Event) -> Event:
        """Its id ties it to the reasoning before it. Only a function call's own kind of id will do."""
        call = self.swap(item["call_id"])
        if item["type"] != "function_call" or not item.get("id"):
            item = {"id": f"fc_{call.id}", "type": "function_call", "status": item.get("status", "completed")}
        kept = {name: value for name, value in item.items() if name != "namespace" or call.tool == item.get("name")}
        return kept | {"call_id": call.id, "name": call.tool, "arguments": call.arguments}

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
        self.output[-1]["summary"] = [part]
        return (
            events
            + self._event("reasoning_summary_part.added", **at, part=part | {"text": ""})
            + self._event("reasoning_summary_text.delta", **at, delta=text)
            + self._event("reasoning_summary_text.done", **at, text=text)
            + self._event("reasoning_summary_part.done", **at, part=part)
        )

    def text(self, text: str) -> str:
        events = ""
        if not self.output or self.output[-1]["type"] != "message":
            item = {"id": f"msg_{self.id}", "type": "message", "role": "assistant", "status": "in_progress"}
            events = self._close() + self._add({**item, "content": []})
            self.output[-1]["content"] = [{"type": "output_text", "text": "", "annotations": []}]
            events += self._event(
                "content_part.added", **self._at(-1), content_index=0, part=self.output[-1]["content"][0]
            )
        self.output[-1]["content"][0]["text"] += text
        return events + self._event("output_text.delta", **self._at(-1), content_index=0, delta=text, logprobs=[])

    def open_call(self, index: int, call: ToolCall) -> str:
        events = "" if self._calls else self._close()
        self._calls[index] = len(self.output)
        item = {"id": f"fc_{self.id}{index}", "type": "function_call", "status": "in_progress", "arguments": ""}
        return events + self._add(item | {"call_id": call.id, "name": call.tool})

    def arguments(self, index: int, piece: str) -> str:
        self.output[self._calls[index]]["arguments"] += piece
        return self._event("function_call_arguments.delta", **self._at(self._calls[index]), delta=piece)

    def finish(self) -> list[str]:
        return [self._begin() + self._close() + self._event(self._status, response=self._response(self._status))]

    def stream_error(self, message: str) -> str:
        failed = self._response("failed") | {"error": {"code": "server_error", "message": message}}
        failed["output"] = self.output if self._calls else []
        return self._begin() + self._event("failed", response=failed)

    @property
    def _status(self) -> str:
        return "completed" if self.answer.finish == "stop" else "incomplete"

    def _event(self, kind: str, **fields: object) -> str:
        return named(f"response.{kind}", sequence_number=next(self._sequence), **fields)

    def _at(self, index: int) -> dict[str, object]:
        return {"item_id": self.output[index]["id"], "output_index": index % len(self.output)}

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
            "output": self.output if ended else [],
            "parallel_tool_calls": True,
            "store": not isinstance(self.prompt, StatefulPrompt) or self.prompt.store,
            "tool_choice": "auto",
            "tools": [],
            "usage": USAGE if ended else None,
        }

    def _begin(self) -> str:
        begun, self._begun = self._begun, True
        kinds = () if begun else ("created", "in_progress")
        return "".join(self._event(kind, response=self._response("in_progress")) for kind in kinds)

    def _add(self, item: dict[str, Any]) -> str:
        self._open.append(len(self.output))
        self.output.append(item)
        return self._begin() + self._event("output_item.added", output_index=self._open[-1], item=item)

    def _close(self) -> str:
        events = ""
        while self._open:
            item, at = self.output[self._open[0]], self._at(self._open.pop(0))
            if item["type"] == "message":
                [part] = item["content"]
                events += self._event("output_text.done", **at, content_index=0, text=part["text"], logprobs=[])
                events += self._event("content_part.done", **at, content_index=0, part=part)
            elif item["type"] == "function_call":
                events += self._event("function_call_arguments.done", **at, arguments=item["arguments"])
            item |= {"status": self._status} if "status" in item else {}
            events += self._event("output_item.done", output_index=at["output_index"], item=item)
        return events


def _is_call(item: Event) -> bool:
    """One for the caller to make. What the provider runs by itself, such as a search, has no `call_id`."""
    return str(item.get("type")).endswith("_call") and bool(item.get("call_id")) and item.get("execution") != "server"


def _invalid(request: _Request, items: list[_Item]) -> Iterator[str]:
    if request.conversation and request.previous_response_id:
        yield "has both `conversation` and `previous_response_id`"
    first: dict[str, _Item] = {}
    for item in items:
        if isinstance(item.id, str) and item.id and (twin := first.setdefault(item.id, item)) is not item:
            is_paired_twice = item.call_id and (item.type, item.call_id) == (twin.type, twin.call_id)
            if not is_paired_twice:  # which is a flaw of its own
                yield "holds two items with one id"
                return


def _message(item: _Item) -> Message | None:
    if item.is_reference:
        return Reference(role="assistant", item=str(item.id))
    kind = item.type or "message"
    if kind in _PAIRED:
        return Message(role="assistant", calls=(item.call_id or "",), arguments=(item.arguments,))
    if kind.removesuffix("_output") in _PAIRED:
        empty = item.output is None and kind != "apply_patch_call_output"
        return Message(role="tool", texts=_texts(item.output), result_of=item.call_id, empty=empty)
    if kind != "message":
        return None
    role = "system" if item.role == "developer" else item.role
    return Message(role=role, texts=_texts(item.content), empty=item.content is None)


def _texts(content: object) -> tuple[str, ...]:
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return tuple(str(part.get("text", "")) for part in content)
    if content is not None and not isinstance(content, str):
        raise ValueError("content is a string or a list of parts")
    return () if content is None else (content,)
