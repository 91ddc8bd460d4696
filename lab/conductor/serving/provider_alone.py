"""The provider by itself, for any agent, with its barriers worked over HTTP."""

import asyncio
import contextlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from aiohttp import web
from msgspec import Struct, structs

from lab.agents.protocol import Agent
from lab.conductor.model.effect_calls import EffectCalls
from lab.conductor.model.live import Live, caller
from lab.conductor.serving.routes import answer_effect
from lab.conductor.sessions.conversations import Conversation
from lab.errors import unknown
from lab.history.journal import Journal
from lab.history.records import ConversationDeclared, Obstructed
from lab.schedule.model import Schedule
from lab.schedule.points import never_reached
from peers.http import text_response
from peers.provider.flaws import Flaw
from peers.provider.records import ProviderAsked
from peers.provider.script import Prompt, Upstream
from peers.provider.server import Batching, Caller, Provider
from witnesses.effects import EffectSink

_MOST_VIOLATIONS = 1000
_LONGEST_WAIT_S = 3600


class Served:
    """A schedule being served. `say` is told of each violation and of what blocks the run; `copy` gets the records."""

    def __init__(
        self,
        schedule: Schedule,
        adapter: Agent,
        url: str,
        *,
        dialect: str | None,
        upstream: Upstream | None,
        journal: Journal,
        copy: BinaryIO | None,
        say: Callable[[str], None],
    ) -> None:
        self._journal, self._say, self._dialect, self._schedule = journal, say, dialect, schedule
        self._holds = {when.at: when.hold for when in schedule.when}  # those that nothing has reached yet
        self._points = {point.partition("#")[0] for point in self._holds}
        self._passes: Counter[str] = Counter()
        self._opened = {name: asyncio.Event() for name in schedule.barriers}
        self._arrivals: Counter[str] = Counter()
        self._arrived: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self.violations: list[dict[str, object]] = []
        self._blocked: list[str] = []
        self.live = Live(upstream, self._block) if upstream else None
        self.sink = EffectSink(url, lambda issued: issued.conversation, journal.append, self._at)
        [(name, spec)] = schedule.conversations.items()
        conversation = Conversation(name, spec, EffectCalls(adapter, self.sink), spec.secrets, Path.cwd(), "", adapter)

        def identify(_key: str, _headers: object, prompt: Prompt | None) -> Caller:
            return caller(conversation, prompt, self.live, strict=spec.strict is not False)

        self.provider = Provider(
            identify, self._add, self._at, Batching(self._points, journal.add, journal.flush), self._flawed
        )
        declared = ConversationDeclared(
            conversation=name,
            id="",
            confirm="never",
            terminal="",
            attempts=0,
            timeout_s=None,
            backoff_s=0.0,
            model_key="",
            secrets={},
        )
        journal.append(declared)
        journal.copy = copy

    async def answer(self, request: web.BaseRequest, body: bytes) -> web.StreamResponse:
        match request.method, request.path.split("/")[1:]:
            case "GET" | "HEAD", ["barriers"]:
                return web.json_response(list(map(self._state, sorted(self._opened))))
            case "GET" | "HEAD", ["violations"]:
                return web.json_response(self.violations)
            case _, ["barriers", name, "await" | "release"] if name not in self._opened:
                return text_response(unknown("barrier", name, self._opened), 404)
            case _, ["barriers", name, "await"]:
                return await self._await(request, name)
            case "POST", ["barriers", name, "release"]:
                self._opened[name].set()
                return web.json_response(self._state(name))
            case "POST", ["effect", token]:
                return await answer_effect(self.sink, token, body)
        return await self.provider.answer(request, body, "", request.path)

    def finish(self) -> None:
        """Block the run for each hold that never happened, since it tested nothing."""
        missed = [when for when in self._schedule.when if when.at in self._holds]
        for when in missed:
            if not when.optional:
                self._block(never_reached(when.at))
        for name in sorted(self._schedule.barriers - self._arrivals.keys() - {when.hold for when in missed}):
            self._block(f"nothing reached the barrier {name!r}")

    def _add(self, record: Struct) -> int:
        if isinstance(record, ProviderAsked):  # an agent may well bring its real key
            record = structs.replace(record, key="")
            if self._dialect not in (None, record.dialect):
                self._block(f"the file's dialect is {self._dialect}, and the agent asked in {record.dialect}")
        return self._journal.add([record])

    def _flawed(self, number: int, flaw: Flaw) -> None:
        self._say(f"violation: request {number} {flaw.sentence}")
        if len(self.violations) < _MOST_VIOLATIONS:
            self.violations.append({"request": number, "code": flaw.code, "message": f"The request {flaw.sentence}."})

    def _block(self, why: str) -> None:
        self._say(f"blocked: {why}")
        if why not in self._blocked:
            self._blocked.append(why)
            self._journal.append(Obstructed(why))

    async def _at(self, names: tuple[str, ...], *, conversation: str | None, barrier: str | None = None) -> None:
        reached = [point for point in names if point in self._points]
        self._passes.update(reached)
        holds = [self._holds.pop(f"{point}#{self._passes[point]}", None) for point in reached]
        for name in filter(None, (barrier, *holds)):
            self._journal.flush()
            self._arrivals[name] += 1
            self._arrived.pop(name, asyncio.Event()).set()
            await self._opened[name].wait()

    def _state(self, name: str) -> dict[str, object]:
        return {"name": name, "arrivals": self._arrivals[name], "released": self._opened[name].is_set()}

    async def _await(self, request: web.BaseRequest, name: str) -> web.Response:
        try:
            within_s, times = float(request.query.get("timeout", 30)), int(request.query.get("times", 1))
        except ValueError:
            within_s = times = -1
        if not (math.isfinite(within_s) and 0 <= within_s <= _LONGEST_WAIT_S and times > 0):
            return text_response(f"timeout is from 0 to {_LONGEST_WAIT_S} seconds, and times is from 1", 400)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(within_s):
                while self._arrivals[name] < times:
                    await self._arrived[name].wait()
        return web.json_response(self._state(name), status=200 if self._arrivals[name] >= times else 408)
