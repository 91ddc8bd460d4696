"""The effect witness: an HTTP sink that the server's real terminal tool calls."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from witnesses.hooks import AtPoint, Record
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued


@dataclass(frozen=True)
class _Token:
    issued: EffectIssued
    hold_before: str | None
    hold_after: str | None


class EffectSink:
    """`performer` says which conversation is running a token's command: a fork can run its source's."""

    def __init__(self, url: str, performer: Callable[[EffectIssued], str], record: Record, at: AtPoint) -> None:
        self._performer, self._record, self._at = performer, record, at
        self._tokens: dict[str, _Token] = {}
        self._url = url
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
    ) -> str:
        """A shell command with a fresh token, or the token's address for an MCP call. With neither `secret` nor
        `fails` the command needs no quoting, so it fits in any other."""
        token = secrets.token_hex(8)
        command = f"{self._url}/effect/{token}"
        if via == "terminal":
            command = f"curl -qsS --noproxy 127.0.0.1 -XPOST {command}"
            command += f' --data-raw "${secret}"' if secret else ""
            command += " && false" if fails else ""
        issued = EffectIssued(token, name, command, conversation, call_id, embedded, secret, once_in, via, fails, again)
        self._record(issued)
        self._tokens[token] = _Token(issued, hold_before, hold_after)
        return command

    def repeat(self, call_id: str, new_id: str) -> None:
        """From now on, credit the effect of a call to the call that repeats it, and hold it nowhere."""
        for word, token in self._tokens.items():
            if token.issued.call_id == call_id:
                issued = replace(token.issued, call_id=new_id, again=False, repeats=call_id)
                self._record(issued)
                self._tokens[word] = _Token(issued, None, None)

    def succeeded(self, call_id: str) -> bool:
        return call_id in self._answered

    def orphan_open_effects(self) -> None:
        """Note that the agent has gone. A command may outlive it and get its answer, which nobody then hears."""
        self._open.clear()

    async def take(self, word: str, body: str) -> str | None:
        """A command's `POST /effect/WORD`. Returns what it should print, or None if there is no such token."""
        if (token := self._tokens.get(word)) is None:
            return None
        await self.perform(word, body if token.issued.secret else None)
        return f"{token.issued.name} done\n"

    async def perform(self, word: str, secret_value: str | None = None) -> tuple[str, bool]:
        """Returns what a tool should say afterwards, and whether that is a failure."""
        if (token := self._tokens.get(word)) is None:
            return "There is no such effect.", True
        issued, conversation = token.issued, self._performer(token.issued)
        arrival = self._record(EffectArrived(issued.token, conversation, secret_value))
        self._open.add(arrival)
        hung_up = True  # the handler is cancelled when the caller leaves, so a killed command has no effect
        try:
            await self._at((f"effect/{issued.name}/before",), conversation=conversation, barrier=token.hold_before)
            self._record(EffectHappened(arrival))
            await self._at((f"effect/{issued.name}/after",), conversation=conversation, barrier=token.hold_after)
            hung_up = False
            if arrival in self._open and not issued.fails:
                self._answered.add(issued.call_id)
        finally:
            self._open.discard(arrival)
            self._record(EffectEnded(arrival, hung_up))
        return f"{issued.name} {'failed' if issued.fails else 'done'}", issued.fails
