"""A client of AG-UI 1.0."""

import uuid
from collections.abc import Sequence
from typing import Any

from lab.agents.agent_file.protocols.client import Client, Event
from lab.history.json_fields import field_of
from lab.history.kinds import CallEnding


class AgUiClient(Client):
    def __init__(self) -> None:
        super().__init__()
        self._interrupts: list[Event] = []
        self._answer: dict[str, Any] = {}  # to each of them
        self._state: object = {}
        self._text: dict[str, Any] = {}  # the message, and the call, that a chunk with no id goes on with
        self._call: dict[str, Any] = {}

    @staticmethod
    def ending(events: Sequence[Event]) -> tuple[CallEnding, str]:
        last = next((each for each in reversed(events) if each["type"] in ("RUN_FINISHED", "RUN_ERROR")), {})
        outcome = field_of(last.get("outcome"), "type", str)
        if last.get("type") == "RUN_ERROR" or outcome == "cancelled":
            return "failed", str(last.get("message", "the run was cancelled"))
        return "waiting" if outcome == "interrupt" else "finished", ""

    @property
    def is_asked(self) -> bool:
        return bool(self._interrupts) and not self._answer

    def say(self, text: str) -> None:
        self._add("user", content=text)
        self._answer = {"status": "cancelled"}  # a run may leave no interrupt unanswered

    def decide(self, *, approved: bool) -> None:
        self._answer = {"status": "resolved", "payload": {"approved": approved}}

    def request(self, conversation: str) -> dict[str, Any]:
        body = {"threadId": conversation, "runId": str(uuid.uuid4()), "messages": self.messages, "state": self._state}
        resume = [{"interruptId": each.get("id"), **self._answer} for each in self._interrupts]
        return body | {"tools": [], "context": [], "forwardedProps": {}} | ({"resume": resume} if resume else {})

    def hear(self, events: Sequence[Event]) -> None:
        for event in events:
            match event["type"]:
                case "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK":
                    self._text = self._message(event.get("messageId") or self._text.get("id"))
                    self._text["content"] = f"{self._text.get('content') or ''}{event.get('delta', '')}"
                case "TOOL_CALL_START" | "TOOL_CALL_ARGS" | "TOOL_CALL_CHUNK":
                    self._hear_call(event)
                case "TOOL_CALL_RESULT":
                    call = event.get("toolCallId")
                    self._add("tool", event.get("messageId"), content=event.get("content", ""), toolCallId=call)
                    self._interrupts = [each for each in self._interrupts if each.get("toolCallId") != call]
                case "MESSAGES_SNAPSHOT":
                    self.messages = _objects(event, "messages")
                case "STATE_SNAPSHOT":
                    self._state = event.get("snapshot")
                case "RUN_FINISHED":
                    self._interrupts, self._answer = _objects(event.get("outcome"), "interrupts"), {}

    def _message(self, message_id: object) -> dict[str, Any]:
        known = (each for each in reversed(self.messages) if each.get("id") == message_id)
        return next(known, None) or self._add("assistant", message_id)

    def _hear_call(self, event: Event) -> None:
        if "toolCallName" in event:
            function = {"name": event["toolCallName"], "arguments": ""}
            self._call = {"id": event.get("toolCallId"), "type": "function", "function": function}
            message = self._message(event.get("parentMessageId"))
            message["toolCalls"] = [*_objects(message, "toolCalls"), self._call]
        calls = (call for each in reversed(self.messages) for call in _objects(each, "toolCalls"))
        call = next((each for each in calls if each.get("id") == event.get("toolCallId")), self._call)
        if called := field_of(call, "function", dict):
            called["arguments"] = f"{called.get('arguments', '')}{event.get('delta', '')}"


def _objects(value: object, name: str) -> list[dict[str, Any]]:
    return [each for each in field_of(value, name, list) or () if isinstance(each, dict)]
