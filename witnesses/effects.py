"""The effect witness: an HTTP sink that the server's real terminal tool calls."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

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

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/effect/{token}", self._handle)]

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
    ) -> str:
        """A shell command with a fresh token. Without `secret` it needs no quoting, so it fits in any other."""
        token = secrets.token_hex(8)
        command = f"curl -qsS --noproxy 127.0.0.1 -XPOST {self._url}/effect/{token}"
        if secret:
            command += f' --data-raw "${secret}"'
        issued = EffectIssued(token, name, command, conversation, call_id, embedded, secret, once_in)
        self._record(issued)
        self._tokens[token] = _Token(issued, hold_before, hold_after)
        return command

    async def _handle(self, request: web.Request) -> web.Response:
        token = self._tokens.get(request.match_info["token"])
        if token is None:
            raise web.HTTPNotFound
        issued, conversation = token.issued, self._performer(token.issued)
        value = (await request.read()).decode(errors="replace") if issued.secret else None
        arrival = self._record(EffectArrived(issued.token, conversation, value))
        hung_up = True  # aiohttp cancels the handler when the caller leaves, so a killed command has no effect
        try:
            await self._at((f"effect/{issued.name}/before",), conversation=conversation, barrier=token.hold_before)
            self._record(EffectHappened(arrival))
            await self._at((f"effect/{issued.name}/after",), conversation=conversation, barrier=token.hold_after)
            hung_up = False
        finally:
            self._record(EffectEnded(arrival, hung_up))
        return web.Response(text=f"{issued.name} done\n")
