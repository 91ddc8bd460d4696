"""From a conversation's log to a schedule that makes the same things happen, with every command made harmless."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.history.facts import Event
from lab.history.kinds import RESULT_KINDS, WAITING
from lab.schedule.drafts import Draft

_MOST_EVENTS = 2000
_MOST_CALLS = 100
_STATUSES = (("RateLimit", 429), ("Authentication", 401), ("BadRequest", 400), ("ContextWindow", 400))


@dataclass(frozen=True)
class Inference:
    """A fault that the log points to."""

    what: str  # crash or interrupt
    where: str
    sign: Event


def window(log: Sequence[Event], focus: int | None) -> Sequence[Event]:
    """Return a long log's part up to a record, or else its end. Start at a user's message, if there is one."""
    if len(log) <= _MOST_EVENTS:
        return log
    end = min(len(log), next((n for n, each in enumerate(log) if each.seq == focus), len(log)) + 50)
    part = log[max(0, end - _MOST_EVENTS) : end]
    return part[next((n for n, each in enumerate(part) if each.kind == "user_message"), 0) :]


class Replay:
    """A schedule built from a log. It tracks the server's state: at rest, thinking, in a tool or awaiting approval."""

    def __init__(self, log: Sequence[Event], final_tool: str | None) -> None:
        self._final_tool = final_tool
        self.inferred: list[Inference] = []
        self._steps: list[dict[str, Any]] = []
        self._replies: list[dict[str, Any]] = []
        self._open: dict[str | None, dict[str, Any]] = {}  # calls with no result yet
        self._log = [each for each in log if each.kind not in ("state", "system", "other")]
        self._confirms = any(each.kind == "rejection" or each.text == WAITING for each in self._log)
        self._running = self._waiting = self._announced = False
        self._expected = False  # the status is yet to say that the run has begun
        self._interjected = False  # a message came during the model's last answer
        self._while_thinking: list[dict[str, Any]] = []
        self._barriers = self._effects = 0
        for index, event in enumerate(self._log):
            self._follow(event, self._log[index - 1] if index else None, self._log[index + 1 : index + 6])
        if self._open and self._running:
            self.inferred.append(Inference("crash", "during a tool, or the copy was taken then", self._log[-1]))
        if self._while_thinking:
            self._reply({"text": "..."})

    def draft(self) -> Draft:
        conversation = {**({"confirm": "always"} if self._confirms else {}), "replies": self._replies}
        return {"conversations": {"main": conversation}, "steps": self._steps or [{"history": None}]}

    def _follow(self, event: Event, before: Event | None, ahead: Sequence[Event]) -> None:
        if event.kind == "user_message":
            self._message(event, ahead)
        elif event.kind == "agent_message":
            self._reply({"text": _text(event)})
            if self._running and not (ahead and ahead[0].text == "finished" and ahead[1:2] and self._goes_on(ahead[1])):
                self._rest()
        elif event.kind == "action":
            self._action(
                event, joins=bool(before and before.kind == "action" and before.turn == event.turn), ahead=ahead
            )
        elif event.kind in RESULT_KINDS:
            self._result(event)
        elif event.kind == "status":
            self._status(event, ahead)
        elif event.kind == "interrupt" and self._running:
            self._strike("interrupt", event)
        elif event.kind == "pause" and not any(each.kind == "interrupt" for each in ahead[:2]):
            (self._while_thinking if self._running and not self._open else self._steps).append({"pause": None})
        elif event.kind == "error" and self._running:
            self._reply({"status": next((status for word, status in _STATUSES if word in event.text), 500)})
            self._rest()

    def _goes_on(self, following: Event) -> bool:
        return (following.kind, following.text) == ("status", "running") and self._interjected

    def _message(self, event: Event, ahead: Sequence[Event]) -> None:
        if self._running and self._open:  # a running tool holds the lock, so the server cannot have been the same one
            self._strike("crash", event)
        statuses = [each for each in ahead if each.kind in ("status", "user_message")]
        starts = (
            not statuses
            or statuses[0].text == "running"
            or (ahead[0].kind != "user_message" and statuses[0].kind != "status")
        )
        starts &= bool(ahead) or not self._announced
        if self._running:
            self._while_thinking.append({"send": _text(event)})
        else:
            self._steps.append({"send" if starts else "queue": _text(event)})
            self._running, self._waiting, self._expected = starts, self._waiting and not starts, starts

    def _go_on(self) -> None:
        if not self._running:
            self._steps.append({"approve" if self._waiting else "run": None})
            self._running, self._waiting = True, False

    def _rest(self) -> None:
        self._steps.append({"settle": None})
        self._running = self._expected = False

    def _reply(self, reply: dict[str, Any]) -> None:
        self._go_on()
        self._interjected = any("send" in step for step in self._while_thinking)
        if self._while_thinking:
            barrier = reply["hold"] = self._barrier("thinking")
            self._steps += [{"reach": barrier}, *self._while_thinking, {"release": barrier}]
            self._while_thinking = []
        self._replies.append(reply)

    def _barrier(self, stem: str) -> str:
        self._barriers += 1
        return f"{stem}-{self._barriers}"

    def _action(self, event: Event, *, joins: bool, ahead: Sequence[Event]) -> None:
        if event.tool and event.tool == self._final_tool:
            self._reply({"text": "Finished."})
            self._rest()
            return
        if not (joins and self._replies and "calls" in self._replies[-1]):
            self._reply({"calls": []})
            self._open.clear()
        self._effects += 1
        call = {"effect": f"{re.sub(r'[^A-Za-z0-9_]', '', event.tool or '')[:30] or 'call'}-{self._effects}"}
        if len(self._replies[-1]["calls"]) < _MOST_CALLS:
            self._replies[-1]["calls"].append(call)
            self._open[event.call_id] = call
        if self._confirms and not (ahead and ahead[0].kind == "action" and ahead[0].turn == event.turn):
            self._rest()
            self._waiting = True

    def _result(self, event: Event) -> None:
        if event.call_id not in self._open:
            return
        if event.kind == "rejection" and self._waiting:
            self._steps.append({"reject": None})
            self._waiting = False
        elif event.cause and (self._running or self._waiting):
            self._go_on()
            self._strike("crash" if event.cause == "restart" else "interrupt", event)
        elif self._waiting:
            self._go_on()
        self._open.pop(event.call_id, None)

    def _status(self, event: Event, ahead: Sequence[Event]) -> None:
        self._announced = True
        if event.text == "running":
            if self._running and not self._expected and not self._interjected:
                self._strike("crash", event)  # it began again without having stopped
            self._go_on()
            self._expected = False
        elif event.text == "error" and self._running and not any(each.kind == "error" for each in ahead[:2]):
            self._strike("crash", event)
        elif event.text == "stuck" and self._running:
            self._rest()

    def _strike(self, what: str, sign: Event) -> None:
        """Park the run where it was, and have the fault land there."""
        if self._open:
            barrier = next(iter(self._open.values())).setdefault("hold", self._barrier("running"))
        else:
            barrier = self._barrier("thinking")
            self._replies.append({"text": "...", "hold": barrier})
        self.inferred.append(Inference(what, "during a tool" if self._open else "while the model was thinking", sign))
        fault, then = ("kill", "start") if what == "crash" else ("interrupt", "settle")
        self._steps += [{"reach": barrier}, *self._while_thinking, {fault: None}, {"release": barrier}, {then: None}]
        self._running, self._waiting, self._expected, self._while_thinking = False, False, False, []
        self._open.clear()


def _text(event: Event) -> str:
    return event.text.replace("${", "$ {") if event.text.strip() else "(no text)"
