"""Calls to one server. A run lives as long as its request, so to hang up is to interrupt."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import trio

from lab.agents.adk.reading import QUESTION, error_in, events_in, questions_in
from lab.agents.driving import Channel, Declined, DrivingWire
from lab.agents.protocol import Ask, Handle, HttpAnswer, HttpRequest
from lab.history.json_fields import field_of
from lab.history.kinds import StatusName

_USER = "user"


@dataclass(eq=False)
class _Run:
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    answer: HttpAnswer | ConnectionError | None = None


class Client:
    """A conversation's `notes` outlast a restart, as a real client's memory would: its last invocation, its last
    questions, and whether those are open."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._runs: dict[str, list[_Run]] = {}  # by conversation

    async def follow(self, conversation: Handle) -> None:
        if conversation.name not in self._runs:
            self._runs[conversation.name] = []
            self._tell(conversation, "idle")

    async def invoke(self, ask: Ask, wire: DrivingWire) -> None:
        conversation = ask.conversation
        sessions = f"/apps/{_application(conversation)}/users/{_USER}/sessions"
        if ask.op == "create":
            session = {"session_id": conversation.id, "state": {"workspace": str(conversation.workspace)}}
            if (await wire.http(HttpRequest("POST", sessions, session))).outcome == "ok":
                conversation.notes.clear()
        elif ask.op in ("history", "delete"):
            await wire.http(HttpRequest("GET" if ask.op == "history" else "DELETE", f"{sessions}/{conversation.id}"))
        elif ask.op == "interrupt":
            await wire.call(HttpRequest("CLOSE", "/run_sse"), partial(self._hang_up, conversation))
        else:
            request = await self._request(ask, f"{sessions}/{conversation.id}")
            await wire.call(request, partial(self._start, ask, request))

    async def _request(self, ask: Ask, session: str) -> HttpRequest:
        """A schedule's `with` is merged into it. `streaming: false` takes the route that answers at the end."""
        conversation = ask.conversation
        body: dict[str, Any] = {"app_name": _application(conversation), "user_id": _USER, "session_id": conversation.id}
        if ask.op == "send":
            body["new_message"] = {"role": "user", "parts": [{"text": ask.text}]}
        elif ask.op == "run":
            for event in (field_of(await self._channel.look(session), "events", list) or [])[-1:]:
                body["invocation_id"] = field_of(event, "invocationId", str)
        elif questions := conversation.notes.get("questions"):
            answer = {"name": QUESTION, "response": {"confirmed": ask.op == "approve"}}
            parts = [{"functionResponse": {"id": each, **answer}} for each in questions]
            body |= {"new_message": {"role": "user", "parts": parts}, "invocation_id": conversation.notes["invocation"]}
        body |= {"streaming": True, **conversation.settings}
        return HttpRequest("POST", "/run_sse" if body["streaming"] else "/run", body)

    async def _start(self, ask: Ask, request: HttpRequest, call: int) -> HttpAnswer:
        if not request.json.keys() & {"new_message", "invocation_id"}:
            raise Declined("there is no invocation to resume" if ask.op == "run" else "nothing has been asked")
        if self._channel.over:
            raise ConnectionRefusedError
        run = _Run(answer=None if request.json["streaming"] else HttpAnswer("ok", 202, ""))
        self._runs.setdefault(ask.conversation.name, []).append(run)
        self._tell(ask.conversation, "running")
        self._channel.spawn(partial(self._listen, ask, request, call, run))
        await self._channel.until(lambda: run.answer)
        if not isinstance(run.answer, HttpAnswer):
            raise run.answer or ConnectionResetError
        return run.answer

    async def _listen(self, ask: Ask, request: HttpRequest, call: int, run: _Run) -> None:
        conversation, notes = ask.conversation, ask.conversation.notes
        ending: StatusName = "finished"
        try:
            with run.scope:
                async with self._channel.stream(call, request) as (status, texts):
                    if status != 200:
                        ending, said = "error", "".join([text async for text in texts])
                        if run.answer:  # the route that answers at the end was taken to have accepted it
                            self._channel.hear(call, json.dumps({"error": f"{status} {said}"}))
                        run.answer = run.answer or HttpAnswer("fail" if status < 500 else "unknown", status, said)
                        return
                    run.answer, notes["open"] = HttpAnswer("ok", status, ""), notes.get("open") and ask.op == "run"
                    self._channel.pulse()
                    async for text in texts:
                        ending = "error" if error_in(text) else ending
                        for event in events_in(text):
                            _note_questions(notes, event)
        except ConnectionError as error:
            ending, run.answer = "error", run.answer or error
        finally:
            run.answer = run.answer or ConnectionResetError()
            self._runs[conversation.name].remove(run)
            self._tell(conversation, "paused" if run.scope.cancel_called else ending)
            self._channel.pulse()

    async def _hang_up(self, conversation: Handle, _call: int) -> HttpAnswer:
        if not (runs := list(self._runs.get(conversation.name, ()))):
            raise Declined("no request is open")
        for run in runs:
            run.scope.cancel()
        await self._channel.until(lambda: not set(runs) & set(self._runs[conversation.name]))
        return HttpAnswer("ok", 200, "")

    def _tell(self, conversation: Handle, otherwise: StatusName) -> None:
        status = "waiting_for_confirmation" if conversation.notes.get("open") else otherwise
        self._channel.tell(conversation, "running" if self._runs[conversation.name] else status)


def _application(conversation: Handle) -> str:
    return "confirming" if conversation.confirm else "plain"


def _note_questions(notes: dict[str, Any], event: object) -> None:
    if (questions := questions_in(event)) and not field_of(event, "partial", bool):
        notes |= {"questions": questions, "open": True, "invocation": field_of(event, "invocationId", str)}
