"""Calls to one server. Its streams belong to single runs, so a thread's status is polled."""

import json
from collections import Counter
from functools import partial
from typing import Any

from lab.agents.driving import Channel, Declined, DrivingWire
from lab.agents.protocol import Ask, Handle, HttpAnswer, HttpRequest
from lab.history.json_fields import field_of, load_json
from lab.history.kinds import StatusName

_ACTIVE = ("pending", "running")
_AT_REST: dict[str, StatusName] = {"success": "finished", "interrupted": "paused", "error": "error", "timeout": "error"}
_FIRST_POLL_S, _SLOWEST_POLL_S = 0.05, 0.5


class Client:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._polled: set[str] = set()
        self._looks: Counter[str] = Counter()  # by conversation
        self._told: dict[str, int] = {}  # the number of the last look that counted

    async def follow(self, conversation: Handle) -> None:
        if await self._look(conversation) and conversation.name not in self._polled:
            self._poll_soon(conversation)

    async def invoke(self, ask: Ask, wire: DrivingWire) -> None:
        conversation, thread = ask.conversation, f"/threads/{ask.conversation.id}"
        if ask.op == "create":
            await wire.http(HttpRequest("POST", "/threads", {"thread_id": conversation.id}))
        elif ask.op == "history":
            await wire.http(HttpRequest("GET", f"{thread}/state"))
        elif ask.op == "delete":
            await wire.http(HttpRequest("DELETE", thread))
        elif ask.op == "interrupt":
            await self._cancel(conversation, wire)
        elif ask.op == "send":
            await self._start(conversation, wire, {"input": {"messages": [{"role": "user", "content": ask.text}]}})
        else:
            await self._decide(ask, wire)

    async def _start(self, conversation: Handle, wire: DrivingWire, own: dict[str, Any]) -> None:
        """A schedule's `with` is merged into each run."""
        settings = dict(conversation.settings)
        asks = conversation.confirm and "interrupt_before" not in settings
        run = {
            "assistant_id": "confirming" if asks else "plain",
            "config": {"configurable": {"workspace": str(conversation.workspace)}},
            "stream_mode": ["messages-tuple"],
        }
        answer = await wire.http(HttpRequest("POST", f"/threads/{conversation.id}/runs", run | own | settings))
        if answer.outcome == "ok":
            conversation.notes["run"] = field_of(load_json(answer.body), "run_id", str)
            conversation.notes.setdefault("calls", {})[conversation.notes["run"]] = wire.last_call

    async def _decide(self, ask: Ask, wire: DrivingWire) -> None:
        conversation = ask.conversation
        state = await self._channel.look(f"/threads/{conversation.id}/state")
        if "interrupt_before" not in conversation.settings:
            questions = (field_of(each, "value", dict) for each in field_of(state, "interrupts", list) or ())
            count = sum(len(field_of(each, "action_requests", list) or ()) for each in questions)
            await self._start(
                conversation, wire, {"command": {"resume": {"decisions": [{"type": ask.op}] * (count or 1)}}}
            )
        elif ask.op == "approve" and (checkpoint := field_of(state, "checkpoint", dict)):
            await self._start(conversation, wire, {"checkpoint": checkpoint})
        else:
            await wire.call(HttpRequest("POST", "/runs"), partial(_decline, "a breakpoint can only be passed"))

    async def _cancel(self, conversation: Handle, wire: DrivingWire) -> None:
        """Each active run; or else the last, for which it is too late."""
        runs = await self._runs(conversation) or []
        chosen = [run for run in runs if run["status"] in _ACTIVE] or runs[-1:]
        for run in chosen:
            await wire.http(
                HttpRequest("POST", f"/threads/{conversation.id}/runs/{run['run_id']}/cancel?action=interrupt")
            )
        if not chosen:
            await wire.call(HttpRequest("POST", "/cancel"), partial(_decline, "no run was found to cancel"))

    async def _runs(self, conversation: Handle) -> list[dict[str, Any]] | None:
        """Oldest first."""
        runs = await self._channel.look(f"/threads/{conversation.id}/runs?limit=100")
        return sorted(runs, key=lambda run: run["created_at"]) if isinstance(runs, list) else None

    async def _look(self, conversation: Handle) -> bool:
        """Tells its status. Returns whether to look again. Of two looks that overlap, the later one counts."""
        self._looks[conversation.name] += 1
        look, runs = self._looks[conversation.name], await self._runs(conversation)
        status: StatusName = "running"
        if runs is None:
            return True
        calls = conversation.notes.get("calls", {})  # by run, the call that made it
        for run in runs:
            if _AT_REST.get(run["status"]) == "error" and run["run_id"] in calls:
                self._channel.hear(calls.pop(run["run_id"]), json.dumps(run))
        if not any(run["status"] in _ACTIVE for run in runs):
            thread = field_of(await self._channel.look(f"/threads/{conversation.id}"), "status", str)
            status = _AT_REST.get(runs[-1]["status"], "error") if runs else "idle"
            status = (
                "waiting_for_confirmation" if thread == "interrupted" else "running" if thread == "busy" else status
            )
        if look < self._told.get(conversation.name, 0):
            return True
        self._told[conversation.name] = look
        self._channel.tell(conversation, status)
        return status == "running"

    def _poll_soon(self, conversation: Handle) -> None:
        async def poll() -> None:
            pause_s, again = _FIRST_POLL_S, True
            while again and not await self._channel.until(lambda: self._channel.over, pause_s):
                pause_s, again = min(1.5 * pause_s, _SLOWEST_POLL_S), await self._look(conversation)
            self._polled.remove(conversation.name)

        self._polled.add(conversation.name)
        self._channel.spawn(poll)


async def _decline(why: str, _call: int) -> HttpAnswer:
    raise Declined(why)
