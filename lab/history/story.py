"""Small histories, written by hand, with which to test an oracle."""

from collections.abc import Sequence
from typing import Any, TypeVar

from lab.history import facts
from lab.history.history import History
from lab.history.kinds import EventKind, FaultKind, FrameKind, Op, StatusName, Via, WaitKind

F = TypeVar("F", bound=facts.Fact)
S = TypeVar("S", bound=facts.Span)


class Story:
    """Writes one record a second, for the conversation `main` unless another is named. Each method returns its fact,
    and passes any other keyword on to it."""

    def __init__(self, **conversation: Any) -> None:
        self.history, self.seq = History(), 0
        self.logs: dict[str, list[facts.Event]] = {}
        self.add(facts.Conversation, name="main", **conversation)
        self.add(facts.ServerLife, server="server", ready_seq=2)

    def add(self, kind_of_fact: type[F], **fields: Any) -> F:
        self.seq += 1
        if "conversation" in kind_of_fact.__struct_fields__:
            fields.setdefault("conversation", "main")
        fact = kind_of_fact(seq=self.seq, t=float(self.seq), **fields)
        self.history.add(fact)
        return fact

    def end(self, span: S, **fields: Any) -> S:
        self.seq += 1
        for name, value in {"end_seq": self.seq, "end_t": float(self.seq), **fields}.items():
            setattr(span, name, value)
        return span

    def span(self, kind_of_fact: type[S], **fields: Any) -> S:
        return self.end(self.add(kind_of_fact, **fields))

    def idle(self, seconds: int) -> None:
        self.seq += seconds

    def call(self, op: Op, text: str = "", **fields: Any) -> facts.Call:
        return self.span(facts.Call, op=op, text=text, **{"outcome": "ok", "status": 200} | fields)

    def event(self, kind: EventKind, text: str = "", conversation: str = "main", **fields: Any) -> facts.Event:
        log = self.logs.setdefault(conversation, [])
        fields = {"id": f"e{self.seq}", "position": len(log), "parent": log[-1].id if log else None} | fields
        log.append(self.add(facts.Event, kind=kind, text=text, conversation=conversation, **fields))
        return log[-1]

    def send(self, text: str, op: Op = "send", **fields: Any) -> facts.Call:
        """The call, and the message that it stores."""
        call = self.add(facts.Call, op=op, text=text, **fields)
        self.event("user_message", text, fields.get("conversation", "main"))
        return self.end(call, outcome="ok", status=200)

    def status(self, status: StatusName, **fields: Any) -> facts.Status:
        return self.add(facts.Status, status=status, **fields)

    def request(self, *shown: str | tuple[str, str], **fields: Any) -> facts.Request:
        """`shown` are the user's texts, and ("result", call id) for a tool's result."""
        request = self.add(facts.Request, number=len(self.history.requests) + 1, **fields)
        for message in shown:
            if isinstance(message, str):
                self.history.add(facts.PromptMessage(seq=request.seq, role="user", text=message))
            else:
                self.history.add(facts.PromptMessage(seq=request.seq, role="tool", result_of=message[1]))
        return self.end(request)

    def action(self, call_id: str = "c1", **fields: Any) -> facts.Event:
        """The model's call, and the action that is stored for it."""
        self.add(facts.ToolCall, call_id=call_id)
        return self.event("action", call_id=call_id, **fields)

    def effect(self, call_id: str | None = "c1", **fields: Any) -> facts.Effect:
        effect = self.add(facts.Effect, **{"name": "deploy", "token": f"t-{call_id}", "call_id": call_id} | fields)
        return self.end(effect, happened_seq=effect.seq)

    def restart(self, fault: FaultKind = "kill") -> None:
        self.span(facts.Fault, kind=fault, subject="server", conversation=None)
        self.end(self.history.servers[-1])
        self.add(facts.ServerLife, server="server", ready_seq=self.seq + 1)

    def read(
        self, via: Via, events: Sequence[facts.Event] | None = None, conversation: str = "main", **fields: Any
    ) -> facts.Read:
        events = self.logs.get(conversation, []) if events is None else events
        ids, positions = [event.id for event in events], [event.position for event in events]
        fields = {"ids": ids, "digests": list(ids), "positions": positions, "server": "server"} | fields
        return self.span(facts.Read, via=via, conversation=conversation, **fields)

    def wait(self, what: WaitKind, subject: str = "", met: bool = True, **fields: Any) -> facts.Wait:
        return self.add(facts.Wait, what=what, subject=subject, met=met, **{"began_seq": self.seq} | fields)

    def socket(self, **fields: Any) -> facts.Socket:
        return self.add(facts.Socket, **{"observer": "ui", "opened_seq": self.seq + 1} | fields)

    def frame(
        self, socket: facts.Socket, kind: FrameKind, event: facts.Event | None = None, **fields: Any
    ) -> facts.Frame:
        if event:
            position = event.position if socket.resumes_by == "cursor" else None
            fields = {"event_id": event.id, "digest": event.id, "position": position} | fields
        return self.add(facts.Frame, socket=socket.seq, kind=kind, **fields)

    def finish(self) -> History:
        """Ends it as a run ends: each conversation settles, and its log is read."""
        for conversation in self.history.conversations:
            self.wait("settle", conversation=conversation.name)
            self.read("rest", conversation=conversation.name)
            self.read("disk", conversation=conversation.name)
        return self.history
