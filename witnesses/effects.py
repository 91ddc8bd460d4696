"""The effect witness: an HTTP sink that the server's real terminal tool calls."""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from msgspec.structs import replace

from witnesses.hooks import AtPoint, Record
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued


@dataclass(frozen=True)
class Token:
    issued: EffectIssued
    hold_before: str | None
    hold_after: str | None
    answer: str | None = None  # what the service makes of the first request: lost, 429 or 500


@dataclass
class Visit:
    """One request for an effect, while it is open."""

    token: Token
    arrival: int
    conversation: str
    at: AtPoint
    answer: str = ""  # for its last record

    async def pass_point(self, side: Literal["before", "after"]) -> None:
        barrier = self.token.hold_before if side == "before" else self.token.hold_after
        await self.at((f"effect/{self.token.issued.name}/{side}",), conversation=self.conversation, barrier=barrier)


class EffectSink:
    """`performer` says which conversation is running a token's command: a fork can run its source's."""

    def __init__(self, url: str, performer: Callable[[EffectIssued], str], record: Record, at: AtPoint) -> None:
        self._performer, self._record, self._at = performer, record, at
        self.tokens: dict[str, Token] = {}
        self._url = url
        self._numbers: dict[str, str] = {}  # by the name of an effect on the service
        self._open: set[int] = set()  # the arrivals whose agent is still there to hear the answer
        self._answered: set[str | None] = set()  # the calls whose agent was told of a success

    def issue(
        self,
        name: str,
        *,
        conversation: str,
        call_id: str | None,
        embedded: bool = False,
        secret: str | None = None,
        once_in: str | None = None,
        hold_before: str | None = None,
        hold_after: str | None = None,
        via: str = "terminal",
        fails: bool = False,
        again: bool = False,
        answer: str | None = None,
    ) -> str:
        """Return a shell command with a fresh token; for the service, the effect's nine digits; or else an address.

        With neither `secret` nor `fails` the command needs no quoting, so it fits in any other.
        """
        token = secrets.token_hex(8)
        command = f"{self._url}/effect/{token}"
        if via == "service":
            command = self._numbers.setdefault(name, str(10**8 + secrets.randbelow(9 * 10**8)))
        elif via == "terminal":
            command = f"curl -qsS --noproxy 127.0.0.1 -XPOST {command}"
            command += f' --data-raw "${secret}"' if secret else ""
            command += " && false" if fails else ""
        issued = EffectIssued(token, name, command, conversation, call_id, embedded, secret, once_in, via, fails, again)
        self._record(issued)
        self.tokens[token] = Token(issued, hold_before, hold_after, answer)
        return command

    def repeat(self, call_id: str, new_id: str) -> None:
        """From now on, credit the effect of a call to the call that repeats it, and hold it nowhere."""
        for word, token in self.tokens.items():
            if token.issued.call_id == call_id:
                issued = replace(token.issued, call_id=new_id, again=False, repeats=call_id)
                self._record(issued)
                self.tokens[word] = Token(issued, None, None)

    def succeeded(self, call_id: str) -> bool:
        return call_id in self._answered

    def orphan_open_effects(self) -> None:
        """Note that the agent has gone. A command may outlive it and get its answer, which nobody then hears."""
        self._open.clear()

    async def take(self, word: str, body: str) -> str | None:
        """A command's `POST /effect/WORD`. Returns what it should print, or None if there is no such token."""
        if (token := self.tokens.get(word)) is None:
            return None
        await self.perform(word, body if token.issued.secret else None)
        return f"{token.issued.name} done\n"

    async def perform(self, word: str, secret_value: str | None = None, *, body: str = "") -> tuple[str, bool]:
        """Returns what a tool should say afterwards, and whether that is a failure. `body` is what it was given."""
        if (token := self.tokens.get(word)) is None:
            return "There is no such effect.", True
        with self.visit(word, secret_value=secret_value, body=body) as visit:
            await visit.pass_point("before")
            self._record(EffectHappened(visit.arrival))
            await visit.pass_point("after")
        return f"{token.issued.name} {'failed' if token.issued.fails else 'done'}", token.issued.fails

    @contextlib.contextmanager
    def visit(self, word: str, **request: Any) -> Iterator[Visit]:
        """Record a request for an effect, and its end. `request` are fields of that first record."""
        token = self.tokens[word]
        conversation = self._performer(token.issued)
        visit = Visit(token, self._record(EffectArrived(word, conversation, **request)), conversation, self._at)
        self._open.add(visit.arrival)
        hung_up = True  # the handler is cancelled when the caller leaves, so a killed command has no effect
        try:
            yield visit
            hung_up = False
            if visit.arrival in self._open and not token.issued.fails and visit.answer in ("", "absorbed"):
                self._answered.add(token.issued.call_id)
        finally:
            self._open.discard(visit.arrival)
            self._record(EffectEnded(visit.arrival, hung_up, visit.answer))
