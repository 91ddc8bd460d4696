"""The client's side of one agent process. It offers no files and no terminal, so the agent runs its own tools."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import trio

from lab.agents.acp.reading import read_ending
from lab.agents.driving import Channel, Declined, DrivingWire
from lab.agents.protocol import Ask, Handle, HttpAnswer, HttpRequest
from lab.errors import Blocked
from lab.history.json_fields import field_of
from lab.history.kinds import StatusName
from peers.clients.rpc import METHOD_NOT_FOUND, Message

_METHODS = {
    "create": "session/new",
    "send": "session/prompt",
    "interrupt": "session/cancel",
    "history": "session/load",
    "approve": "session/request_permission",
    "reject": "session/request_permission",
}


@dataclass
class _Session:
    conversation: Handle
    id: str
    loaded: bool = False
    loading: trio.Lock = field(default_factory=trio.Lock)
    turns: int = 0  # prompts that have no answer yet
    cancelled: bool = False
    questions: list[Message] = field(default_factory=list)
    updates: list[object] = field(default_factory=list)  # since the last load
    at_rest: StatusName = "idle"


class Client:
    """`free_mode` is the agent's mode in which it never asks. Without one, each question is allowed at once."""

    def __init__(self, channel: Channel, free_mode: str | None) -> None:
        self._channel, self._rpc, self._free_mode = channel, channel.rpc, free_mode
        self._sessions: dict[str, _Session] = {}
        self._can_load = False
        self._rpc.on_message = self._hear

    async def greet(self) -> None:
        answer = await self._ask("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        if field_of(answer.get("result"), "protocolVersion", int) != 1:
            raise Blocked(f"the agent does not speak version 1 of ACP; it answered {json.dumps(answer)[:300]}")
        self._can_load = bool(field_of(answer["result"].get("agentCapabilities"), "loadSession", bool))

    async def follow(self, conversation: Handle) -> None:
        if conversation.notes.get("created"):
            self._tell(await self._session(conversation))
        await self._ping()

    async def invoke(self, ask: Ask, wire: DrivingWire) -> None:
        await wire.call(HttpRequest("RPC", _METHODS[ask.op]), partial(self._perform, ask))

    async def _perform(self, ask: Ask, _call: int) -> HttpAnswer:
        if self._channel.over:
            raise ConnectionRefusedError
        if ask.op == "create":
            return await self._create(ask.conversation)
        if not ask.conversation.notes.get("created"):
            raise Declined("the session was never made")
        session = await self._session(ask.conversation)
        if ask.op == "history":
            return await self._replay(session)
        if ask.op == "send":
            session.turns, session.cancelled = session.turns + 1, False
            prompt = {"sessionId": session.id, "prompt": [{"type": "text", "text": ask.text}]}
            self._rpc.request("session/prompt", prompt, partial(self._end_turn, session))
        elif ask.op == "interrupt":
            session.cancelled = True
            self._rpc.send(method="session/cancel", params={"sessionId": session.id})
            self._answer(session, None)
        elif session.questions:
            self._answer(session, "allow_once" if ask.op == "approve" else "reject_once")
        else:
            raise Declined("the agent has asked for no permission")
        self._tell(session)
        await self._ping()
        return HttpAnswer("ok", 200, "")

    async def _create(self, conversation: Handle) -> HttpAnswer:
        if conversation.notes.get("created"):
            raise Declined("the agent chooses a session's id, so one cannot be made twice")
        answer = await self._ask("session/new", {"cwd": str(conversation.workspace), "mcpServers": []})
        if made := field_of(answer.get("result"), "sessionId", str):
            conversation.notes["created"] = True
            self._sessions[made] = _Session(conversation, made, loaded=True)
            await self._set_mode(self._sessions[made])
        return _answered(answer, answer.get("result"))

    async def _session(self, conversation: Handle) -> _Session:
        """One from an earlier process is loaded first."""
        session = self._sessions.setdefault(conversation.id, _Session(conversation, conversation.id))
        async with session.loading:
            if not session.loaded and self._can_load:
                await self._load(session)
                session.loaded = True
        return session

    async def _replay(self, session: _Session) -> HttpAnswer:
        if session.turns or not self._can_load:
            raise Declined("a turn is open" if session.turns else "the agent cannot load a session")
        async with session.loading:
            answer = await self._load(session)
            return _answered(answer, {"sessionId": session.id, "updates": session.updates})

    async def _load(self, session: _Session) -> Message:
        session.updates, heard = [], -1
        where = {"sessionId": session.id, "cwd": str(session.conversation.workspace), "mcpServers": []}
        answer = await self._ask("session/load", where)
        while heard < len(session.updates):  # some agents go on with the replay after their answer
            heard = len(session.updates)
            await self._ping()
        await self._set_mode(session)
        return answer

    async def _set_mode(self, session: _Session) -> None:
        if self._free_mode and not session.conversation.confirm:
            await self._ask("session/set_mode", {"sessionId": session.id, "modeId": self._free_mode})

    async def _ask(self, method: str, params: object) -> Message:
        pending = self._rpc.request(method, params)
        await self._channel.until(lambda: pending.answer or self._rpc.closed or self._channel.over)
        if pending.answer is None:
            raise ConnectionResetError
        return pending.answer

    async def _ping(self) -> None:
        """An agent refuses an extension that it lacks. By then it has read all that came before."""
        await self._ask("_faultlab/ping", {})

    def _hear(self, message: Message) -> None:
        params: Any = message.get("params")
        session = self._sessions.get(field_of(params, "sessionId", str) or "")
        if session and message["method"] == "session/update":
            session.updates.append(params.get("update"))
        elif session and message["method"] == "session/request_permission" and "id" in message:
            session.questions.append(message)
            if session.cancelled or not session.conversation.confirm:
                self._answer(session, None if session.cancelled else "allow_once")
            self._tell(session)
        elif "id" in message:
            self._rpc.send(id=message["id"], error={"code": METHOD_NOT_FOUND, "message": "Method not found"})

    def _answer(self, session: _Session, kind: str | None) -> None:
        """Each open question. Agents name their options as they like, so one is chosen by its kind."""
        for question in session.questions:
            options = field_of(question["params"], "options", list) or ()
            chosen = [each.get("optionId") for each in options if kind and field_of(each, "kind", str) == kind]
            outcome = {"outcome": "selected", "optionId": chosen[0]} if chosen else {"outcome": "cancelled"}
            self._rpc.send(id=question["id"], result={"outcome": outcome})
        session.questions.clear()

    def _end_turn(self, session: _Session, answer: Message) -> None:
        ending = read_ending(answer).ending
        session.turns -= 1
        session.at_rest = "paused" if session.cancelled else "error" if ending == "error" else "finished"
        if not session.turns:
            self._answer(session, None)
        self._tell(session)

    def _tell(self, session: _Session) -> None:
        at_work: StatusName = "waiting_for_confirmation" if session.questions else "running"
        self._channel.tell(session.conversation, at_work if session.turns else session.at_rest)


def _answered(answer: Message, body: object) -> HttpAnswer:
    """In HTTP's terms, which the lab has for every call."""
    if "error" in answer:
        return HttpAnswer("fail", 400, json.dumps(answer["error"]))
    return HttpAnswer("ok", 200, json.dumps(body))
