"""A client of the AI SDK's stream of UI messages, as `useChat` is."""

from collections.abc import Iterator, Sequence
from typing import Any

from lab.agents.agent_file.protocols.client import Client, Event
from lab.history.kinds import CallEnding

_STATES = {
    "tool-input-start": "input-streaming",
    "tool-input-available": "input-available",
    "tool-input-error": "output-error",
    "tool-approval-request": "approval-requested",
    "tool-approval-response": "approval-responded",
    "tool-output-available": "output-available",
    "tool-output-error": "output-error",
    "tool-output-denied": "output-denied",
}
_OF_A_CALL = ("toolCallId", "input", "output", "errorText", "providerExecuted")


class AiSdkClient(Client):
    @staticmethod
    def ending(events: Sequence[Event]) -> tuple[CallEnding, str]:
        for event in events:
            if event["type"] in ("error", "abort") or event.get("finishReason") == "error":
                return "failed", str(event.get("errorText") or event.get("reason") or "the run was cut short")
        asks = any(each["type"] == "tool-approval-request" and not each.get("isAutomatic") for each in events)
        return "waiting" if asks else "finished", ""

    @property
    def is_asked(self) -> bool:
        return any(part.get("state") == "approval-requested" for part in self._parts())

    def say(self, text: str) -> None:
        self._add("user", parts=[{"type": "text", "text": text}])

    def decide(self, *, approved: bool) -> None:
        for part in self._parts():
            if part.get("state") in ("approval-requested", "approval-responded"):
                part |= {"state": "approval-responded", "approval": part.get("approval", {}) | {"approved": approved}}

    def request(self, conversation: str) -> dict[str, Any]:
        return {"id": conversation, "messages": self.messages, "trigger": "submit-message"}

    def _parts(self) -> Iterator[dict[str, Any]]:
        """Yield the parts of the last message, the latest first."""
        return (part for message in self.messages[-1:] for part in reversed(message["parts"]))

    def hear(self, events: Sequence[Event]) -> None:
        is_new = self.messages[-1]["role"] != "assistant"  # after a decision, the same message goes on
        message = self._add("assistant", parts=[]) if is_new else self.messages[-1]
        parts, texts = message["parts"], dict[str, dict[str, Any]]()
        for event in events:
            kind, _, stage = event["type"].partition("-")
            if event["type"] == "start":
                message["id"] = event.get("messageId") or message["id"]
            elif event["type"] == "start-step":
                parts.append({"type": "step-start"})
            elif event["type"] == "reset-step":
                del parts[max((n + 1 for n, each in enumerate(parts) if each["type"] == "step-start"), default=0) :]
            elif kind in ("text", "reasoning"):
                if stage == "start":
                    parts.append({"type": kind, "text": "", "state": "streaming"})
                    texts[f"{kind} {event.get('id')}"] = parts[-1]
                _add_text(texts.get(f"{kind} {event.get('id')}", {"text": ""}), event)
            elif event["type"] in _STATES:
                self._hear_call(event)
        if not parts:
            self.messages.pop()

    def _hear_call(self, event: Event) -> None:
        state = _STATES[event["type"]]
        if state == "approval-responded":
            same = (each for each in self._parts() if each.get("approval", {}).get("id") == event.get("approvalId"))
        else:
            same = (each for each in self._parts() if each.get("toolCallId", "") == event.get("toolCallId"))
        part = next(same, {})
        if "toolName" in event and part.get("state") != "input-streaming":
            dynamic = {"type": "dynamic-tool", "toolName": event["toolName"]}
            part = dynamic if event.get("dynamic") else {"type": f"tool-{event['toolName']}"}
            self.messages[-1]["parts"].append(part)
        part |= {name: event[name] for name in _OF_A_CALL if name in event} | {"state": state}
        if "providerMetadata" in event and "toolName" in event:
            part["callProviderMetadata"] = event["providerMetadata"]
        if "approvalId" in event:
            own = {name: event[name] for name in ("approved", "signature", "isAutomatic") if name in event}
            part["approval"] = part.get("approval", {}) | {"id": event["approvalId"]} | own


def _add_text(part: dict[str, Any], event: Event) -> None:
    part["text"] += str(event.get("delta", ""))
    if event["type"].endswith("-end"):
        part["state"] = "done"
    if "providerMetadata" in event:
        part["providerMetadata"] = event["providerMetadata"]
