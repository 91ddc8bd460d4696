"""What the protocol's messages mean."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import faultlab as fl
from faultlab import field_of, kinds, load_json, message_in, short_digest

_ENDINGS: Mapping[str | None, kinds.TurnEnding] = {
    "end_turn": "finished",
    "cancelled": "cancelled",
    "max_tokens": "token-limit",
    "max_turn_requests": "request-limit",
    "refusal": "refused",
}
_STATUSES: Mapping[str | None, kinds.ToolStatus] = {
    "pending": "pending",
    "in_progress": "running",
    "completed": "completed",
    "failed": "failed",
}


@dataclass
class SessionState:
    name: str = ""  # of its conversation, once the lab follows that
    confirm: bool = False
    prompts: list[object] = field(default_factory=list)  # the ids of those that have no answer yet
    cancelled: bool = False
    questions: list[dict[str, Any]] = field(default_factory=list)  # the requests for permission that are open
    at_rest: fl.StatusName = "idle"

    @property
    def status(self) -> fl.StatusName:
        if not self.prompts:
            return self.at_rest
        return "waiting_for_confirmation" if self.questions and self.confirm and not self.cancelled else "running"


class Turns(fl.Decoder):
    """A decoder that follows each session of one agent process, from the lines in both directions."""

    def __init__(self) -> None:
        self.sessions: dict[str | None, SessionState] = defaultdict(SessionState)

    def read(self, raw: fl.Raw) -> Iterator[fl.Seen]:
        if raw.kind == "started":
            self.sessions.clear()
        elif raw.kind == "followed":
            session = self.sessions[raw.conversation_id]
            session.name, session.confirm = raw.conversation, raw.confirm
        elif raw.kind in ("sent", "heard"):
            yield read_line(raw.text, sent=raw.kind == "sent")
            self._note(message_in(raw.text) or {"method": ""}, sent=raw.kind == "sent")
        yield from (fl.SeenStatus(each.name, each.status) for each in self.sessions.values() if each.name)

    def _note(self, message: dict[str, Any], *, sent: bool) -> None:
        method, number = message.get("method"), message.get("id")
        session = self.sessions[field_of(message.get("params"), "sessionId", str)]
        if sent and method == "session/prompt":
            session.prompts.append(number)
            session.cancelled = False
        elif sent and method == "session/cancel":
            session.cancelled = True
        elif method == "session/request_permission" and "id" in message:
            session.questions.append(message)
        if method is not None:
            return
        for each in self.sessions.values():
            if sent:
                each.questions = [question for question in each.questions if question["id"] != number]
            elif number in each.prompts:
                each.prompts.remove(number)
                each.at_rest = "paused" if each.cancelled else "error" if "error" in message else "finished"


def read_line(text: str, *, sent: bool) -> fl.SeenLine:
    if (message := message_in(text)) is None:
        return fl.SeenLine(kind="noise", text=text)
    method, params = message.get("method"), message.get("params")
    session = field_of(params, "sessionId", str)
    if sent and method == "session/prompt":
        said = "".join(field_of(block, "text", str) or "" for block in field_of(params, "prompt", list) or ())
        return fl.SeenLine(kind="prompt", conversation_id=session, text=said)
    if sent:
        return fl.SeenLine(kind="replay" if method == "session/load" else "other", conversation_id=session)
    if method is None:
        return _ending(message)
    if method == "session/request_permission":  # it may be the only word of a call
        return replace(_tool(field_of(params, "toolCall", dict)), conversation_id=session)
    return replace(_update(field_of(params, "update", dict)), conversation_id=session)


def _ending(answer: Mapping[str, object]) -> fl.SeenLine:
    if "error" in answer:
        return fl.SeenLine(kind="ending", ending="error", text=field_of(answer["error"], "message", str) or "")
    reason = field_of(answer.get("result"), "stopReason", str)
    return fl.SeenLine(kind="ending", ending=_ENDINGS.get(reason), text="" if reason in _ENDINGS else reason or "")


def _update(update: object) -> fl.SeenLine:
    kind = field_of(update, "sessionUpdate", str)
    if kind in ("tool_call", "tool_call_update"):
        return _tool(update)
    text = field_of(field_of(update, "content", dict), "text", str)
    if text and kind in ("user_message_chunk", "agent_message_chunk"):
        item = field_of(update, "messageId", str)
        return fl.SeenLine(kind="message" if kind == "user_message_chunk" else "answer", text=text, item=item)
    return fl.SeenLine(kind="other")


def _tool(call: object) -> fl.SeenLine:
    given = field_of(call, "rawInput", dict)
    command = field_of(given, "command", str) or field_of(given, "cmd", str) or field_of(call, "title", str) or ""
    status = _STATUSES.get(field_of(call, "status", str))
    return fl.SeenLine(kind="tool", text=command, call_id=field_of(call, "toolCallId", str), status=status)


def read_answer(op: fl.Op, body: str) -> fl.SeenAnswer:
    """Read an answer. The answer to `history` holds the updates that a load replayed."""
    answer = load_json(body)
    session, updates = field_of(answer, "sessionId", str), field_of(answer, "updates", list)
    if op == "history" and updates is not None:
        events = _events(list(map(_update, updates)))
        return fl.SeenAnswer(events=[replace(event, id=f"{session}/{event.id}") for event in events])
    return fl.SeenAnswer(conversation_id=session)


def _events(updates: Sequence[fl.SeenLine]) -> Iterator[fl.SeenEvent]:
    """Yield the events of a replay. It gives no lasting ids, so an event is known by what it says."""
    joined: list[fl.SeenLine] = []
    for line in (each for each in updates if each.kind != "other"):
        last = joined[-1] if joined else None
        goes_on = last and (last.kind, last.item) == (line.kind, line.item) and (line.item or line.kind == "answer")
        if last and goes_on:
            joined[-1] = replace(last, text=last.text + line.text)
        else:
            joined.append(line)
    seen = Counter[object]()
    names: dict[str | None, str] = {}  # of the calls, by id. Once a call is over, a later turn's may have its id.
    for line in joined:
        if line.kind == "message":
            names = {call_id: name + "+" * bool(seen[name, "over"]) for call_id, name in names.items()}
        if line.kind != "tool":
            seen[said := short_digest([line.kind, line.text])] += 1
            kind: kinds.EventKind = "user_message" if line.kind == "message" else "agent_message"
            yield fl.SeenEvent(id=f"{said}-{seen[said]}", kind=kind, text=line.text)
            continue
        seen[name := names.setdefault(line.call_id, str(line.call_id))] += 1
        if seen[name] == 1:
            yield fl.SeenEvent(id=f"call-{name}", kind="action", text=line.text, call_id=line.call_id)
        if line.status in ("completed", "failed") and not seen[name, "over"]:
            seen[name, "over"] += 1
            kind = "observation" if line.status == "completed" else "tool_error"
            yield fl.SeenEvent(id=f"result-{name}", kind=kind, text=line.status, call_id=line.call_id)
