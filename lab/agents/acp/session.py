"""The client's side of one agent process. It offers no files and no terminal, so the agent runs its own tools."""

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import trio

from faultlab import IO, Ask, Blocked, Declined, Handle, Result, Session, Wire, field_of
from lab.agents.acp.reading import SessionState

_METHODS = {"create": "new", "send": "prompt", "interrupt": "cancel", "history": "load"}
_NOT_FOUND = {"code": -32601, "message": "Method not found"}


@dataclass
class _Opened:
    conversation: Handle
    id: str
    state: SessionState  # the decoder's
    loaded: bool = False
    loading: trio.Lock = field(default_factory=trio.Lock)
    updates: list[object] = field(default_factory=list)  # since the last load


class Client(Session):
    def __init__(self, io: IO, free_mode: str | None) -> None:
        super().__init__(io)
        self._pipe, self._free_mode, self._can_load = io.pipe, free_mode, False
        self._sessions: dict[str, _Opened] = {}
        self._pipe.on_message = self._hear

    async def greet(self) -> None:
        answer = await self._ask("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        if field_of(answer.get("result"), "protocolVersion", int) != 1:
            raise Blocked(f"the agent does not speak version 1 of ACP; it answered {json.dumps(answer)[:300]}")
        self._can_load = bool(field_of(answer["result"].get("agentCapabilities"), "loadSession", bool))

    async def sync(self, conversation: Handle) -> None:
        if conversation.notes.get("created"):
            await self._session(conversation)
        await self._ping()

    async def perform(self, ask: Ask, wire: Wire) -> None:
        await wire.call(f"session/{_METHODS.get(ask.op, 'request_permission')}", partial(self._perform, ask))

    async def _perform(self, ask: Ask) -> Result:
        if self.io.gone:
            raise ConnectionRefusedError
        if ask.op == "create":
            return await self._create(ask.conversation)
        if not ask.conversation.notes.get("created"):
            raise Declined("the session was never made")
        session = await self._session(ask.conversation)
        if ask.op == "history":
            return await self._replay(session)
        if ask.op == "send":
            prompt = [{"type": "text", "text": ask.text}]
            self._pipe.request("session/prompt", {"sessionId": session.id, "prompt": prompt})
        elif ask.op == "interrupt":
            self._pipe.send(method="session/cancel", params={"sessionId": session.id})
            self._answer(session, None)
        elif session.state.questions:
            self._answer(session, "allow_once" if ask.op == "approve" else "reject_once")
        else:
            raise Declined("the agent has asked for no permission")
        await self._ping()
        return Result("accepted")

    async def _create(self, conversation: Handle) -> Result:
        if conversation.notes.get("created"):
            raise Declined("the agent chooses a session's id, so one cannot be made twice")
        answer = await self._ask("session/new", {"cwd": str(conversation.workspace), "mcpServers": []})
        if made := field_of(answer.get("result"), "sessionId", str):
            conversation.notes["created"] = True
            self._sessions[made] = _Opened(conversation, made, self.io.decoder.sessions[made], loaded=True)
            await self._set_mode(self._sessions[made])
        return _result(answer, answer.get("result"))

    async def _session(self, conversation: Handle) -> _Opened:
        """Return a conversation's session. One from an earlier process is loaded first."""
        state = self.io.decoder.sessions[conversation.id]
        session = self._sessions.setdefault(conversation.id, _Opened(conversation, conversation.id, state))
        async with session.loading:
            if not session.loaded and self._can_load:
                await self._load(session)
                session.loaded = True
        return session

    async def _replay(self, session: _Opened) -> Result:
        if session.state.prompts or not self._can_load:
            raise Declined("a turn is open" if session.state.prompts else "the agent cannot load a session")
        async with session.loading:
            answer = await self._load(session)
            return _result(answer, {"sessionId": session.id, "updates": session.updates})

    async def _load(self, session: _Opened) -> dict[str, Any]:
        session.updates, heard = [], -1
        where = {"sessionId": session.id, "cwd": str(session.conversation.workspace), "mcpServers": []}
        answer = await self._ask("session/load", where)
        while heard < len(session.updates):  # some agents go on with the replay after their answer
            heard = len(session.updates)
            await self._ping()
        await self._set_mode(session)
        return answer

    async def _set_mode(self, session: _Opened) -> None:
        if self._free_mode and not session.conversation.confirm:
            await self._ask("session/set_mode", {"sessionId": session.id, "modeId": self._free_mode})

    async def _ask(self, method: str, params: object) -> dict[str, Any]:
        pending = self._pipe.request(method, params)
        await self.io.until(lambda: pending.answer or self._pipe.closed or self.io.gone)
        if pending.answer is None:
            raise ConnectionResetError
        return pending.answer

    async def _ping(self) -> None:
        """Return once the agent has read all that came before. It then refuses this extension, which it lacks."""
        await self._ask("_faultlab/ping", {})

    def _hear(self, message: dict[str, Any]) -> None:
        method = message.get("method")
        session = self._sessions.get(field_of(message.get("params"), "sessionId", str) or "")
        if session and method == "session/update":
            session.updates.append(message["params"].get("update"))
        elif method and "id" in message and not (session and method == "session/request_permission"):
            self._pipe.send(id=message["id"], error=_NOT_FOUND)
        for each in self._sessions.values():
            if not (each.state.cancelled or each.conversation.confirm):
                self._answer(each, "allow_once")
            elif each.state.cancelled or not each.state.prompts:
                self._answer(each, None)

    def _answer(self, session: _Opened, kind: str | None) -> None:
        """Answer each open question. Agents name their options as they like, so one is chosen by its kind."""
        for question in list(session.state.questions):
            options = field_of(question["params"], "options", list) or ()
            chosen = [each.get("optionId") for each in options if kind and field_of(each, "kind", str) == kind]
            outcome = {"outcome": "selected", "optionId": chosen[0]} if chosen else {"outcome": "cancelled"}
            self._pipe.send(id=question["id"], result={"outcome": outcome})


def _result(answer: dict[str, Any], body: object) -> Result:
    if "error" in answer:
        return Result("refused", json.dumps(answer["error"]))
    return Result("accepted", json.dumps(body))
