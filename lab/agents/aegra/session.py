"""Calls to one server. Its streams belong to single runs, so a thread's status is polled."""

from collections import defaultdict
from typing import Any

import trio

from faultlab import IO, Ask, Declined, Handle, HttpRequest, Session, Wire, field_of, load_json
from lab.agents.aegra.reading import ACTIVE, runs_in

_FIRST_POLL_S, _SLOWEST_POLL_S = 0.05, 0.5


class Client(Session):
    def __init__(self, io: IO) -> None:
        super().__init__(io)
        self._looking: dict[str, trio.Lock] = defaultdict(trio.Lock)  # or an older answer could come last
        self._unanswered: set[str] = set()  # the conversations whose last poll failed

    async def follow(self, conversation: Handle) -> None:
        def may_change() -> bool:
            return conversation.name in self._unanswered or self.io.status(conversation) == "running"

        while not self.io.gone:
            await self.io.until(lambda: self.io.gone or may_change())
            pause_s = _FIRST_POLL_S
            while may_change() and not await self.io.until(lambda: self.io.gone, pause_s):
                await self.sync(conversation)
                pause_s = min(1.5 * pause_s, _SLOWEST_POLL_S)

    async def sync(self, conversation: Handle) -> None:
        async with self._looking[conversation.name]:
            runs = await self._runs(conversation)
            if runs is None:
                self._unanswered.add(conversation.name)
                return
            if not any(run["status"] in ACTIVE for run in runs):
                await self.io.poll(conversation, f"/threads/{conversation.id}")
            self._unanswered.discard(conversation.name)

    async def perform(self, ask: Ask, wire: Wire) -> None:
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

    async def _start(self, conversation: Handle, wire: Wire, own: dict[str, Any]) -> None:
        """Start a run, with the schedule's `with` merged into it."""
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

    async def _decide(self, ask: Ask, wire: Wire) -> None:
        conversation = ask.conversation
        state = await self.io.poll(conversation, f"/threads/{conversation.id}/state")
        if "interrupt_before" not in conversation.settings:
            questions = (field_of(each, "value", dict) for each in field_of(state, "interrupts", list) or ())
            count = sum(len(field_of(each, "action_requests", list) or ()) for each in questions)
            decisions = [{"type": ask.op}] * (count or 1)
            await self._start(conversation, wire, {"command": {"resume": {"decisions": decisions}}})
        elif ask.op == "approve" and (checkpoint := field_of(state, "checkpoint", dict)):
            await self._start(conversation, wire, {"checkpoint": checkpoint})
        else:
            raise Declined("a breakpoint can only be passed")

    async def _cancel(self, conversation: Handle, wire: Wire) -> None:
        """Cancel each active run; or else the last, for which it is too late."""
        runs = await self._runs(conversation) or []
        chosen = [run for run in runs if run["status"] in ACTIVE] or runs[-1:]
        for run in chosen:
            path = f"/threads/{conversation.id}/runs/{run['run_id']}/cancel?action=interrupt"
            await wire.http(HttpRequest("POST", path))
        if not chosen:
            raise Declined("no run was found to cancel")

    async def _runs(self, conversation: Handle) -> list[dict[str, Any]] | None:
        return runs_in(await self.io.poll(conversation, f"/threads/{conversation.id}/runs?limit=100"))
