"""The service: a stand-in for what an agent's real tools call, and the witness of their effects."""

import asyncio
import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from witnesses.effects import EffectSink, Visit
from witnesses.hooks import Record
from witnesses.records import EffectHappened, EffectIssued

_READS = ("GET", "HEAD", "OPTIONS")
_ERRORS = {
    "422": "This idempotency key was used for another request.",
    "429": "Too many requests.",
    "500": "Something went wrong.",
}


@dataclass(frozen=True)
class Service:
    """What an adapter says of the service that its agent's tools call."""

    reply: Callable[[int], object]  # its JSON answer, given the effect's number
    hosts: tuple[str, ...] = ()  # the fixed hosts that it stands in for
    idempotency: str = "Idempotency-Key"  # the header that holds a key


@dataclass(frozen=True)
class Asked:
    method: str
    path: str  # with its query
    body: str
    key: str | None = None
    headers: str = ""  # their values, which may hold an effect's number too

    @property
    def route(self) -> str:
        return f"{self.method} {self.path}"


Answer = tuple[int, object] | None  # a status and its JSON, or None for an answer that is lost


@dataclass
class _Bound:
    """An idempotency key whose effect has happened."""

    body: object
    answer: Answer
    over: asyncio.Event = field(default_factory=asyncio.Event)


class ServiceWitness:
    def __init__(
        self,
        service: Service,
        sink: EffectSink,
        record: Record,
        *,
        open_calls: Callable[[], Collection[str]],
        effects_are_named: bool,
    ) -> None:
        """`open_calls` are the tool calls that may be running. `effects_are_named`: the tool was seen to pass its
        number on, so a request with none is only an aside, as one for an access token is."""
        self.service, self._sink, self._record = service, sink, record
        self._open_calls, self._effects_are_named = open_calls, effects_are_named
        self._bound: dict[tuple[str, str], _Bound] = {}  # by route and key
        self._asked: dict[str, list[Asked]] = {}  # by token

    async def take(self, asked: Asked) -> Answer:
        issued = [token.issued for token in self._sink.tokens.values() if token.issued.via == "service"]
        named = [each for each in issued if each.command in f"{asked.path} {asked.body} {asked.headers}"]
        cause = self._cause_among(named or issued, asked)
        reply = self.service.reply(int(cause.command) if cause else 0)
        if asked.method in _READS or cause is None:
            return 200, reply
        with self._sink.visit(cause.token, route=asked.route, body=asked.body, key=asked.key) as visit:
            if self._effects_are_named and not named:
                visit.answer = "aside"
                return 200, reply
            return await self._perform(visit, asked, reply)

    def _cause_among(self, issued: list[EffectIssued], asked: Asked) -> EffectIssued | None:
        """Return the running call that has yet to make such a request, else one that made this one, else the last."""
        running = [each for each in issued if each.call_id in self._open_calls()]
        for each in running:
            if all(earlier.route != asked.route for earlier in self._asked.get(each.token, ())):
                return each
        for each in reversed(running or issued):
            if any((e.route, e.body) == (asked.route, asked.body) for e in self._asked.get(each.token, ())):
                return each
        return next(reversed(running or issued), None)

    async def _perform(self, visit: Visit, asked: Asked, reply: object) -> Answer:
        earlier = self._asked.setdefault(visit.token.issued.token, [])
        planted = None if earlier else visit.token.answer
        earlier.append(asked)
        await visit.pass_point("before")
        if planted in _ERRORS:
            return _error(visit, planted)
        if first := self._bound.get((asked.route, asked.key or "")):
            if first.body != _meaning(asked.body):
                return _error(visit, "422")
            await first.over.wait()
            visit.answer = "absorbed"
            return first.answer
        fails = visit.token.issued.fails
        bound = _Bound(_meaning(asked.body), (500, _words_of("500")) if fails else (200, reply))
        if asked.key:
            self._bound[asked.route, asked.key] = bound
        self._record(EffectHappened(visit.arrival))
        try:
            await visit.pass_point("after")
        finally:
            bound.over.set()
        visit.answer = planted or ("500" if fails else "")
        return None if planted else bound.answer


def _error(visit: Visit, status: str) -> Answer:
    visit.answer = status
    return int(status), _words_of(status)


def _words_of(status: str) -> object:
    return {"error": {"message": _ERRORS[status]}}


def _meaning(body: str) -> object:
    """Return what a body says. JSON that was stored and read again may have its keys in another order."""
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return body
