"""The lab's end of the storage probe: keeps each write waiting at its point, and can fail it."""

from dataclasses import dataclass
from typing import Protocol

import msgspec
from aiohttp import web


class Commit(msgspec.Struct, frozen=True):
    path: str  # within the storage
    content: str
    stage: str  # renaming; or, for a file that is written in place, opening and then emptied


class CommitPoints(Protocol):
    def name(self, commit: Commit) -> tuple[str, str] | None:
        """Its conversation and its kind, if it is a point at all."""

    async def reach(self, commit: Commit, conversation: str) -> None:
        """Returns when the write may go on."""


@dataclass(eq=False)
class Write:
    server: str
    conversation: str
    kind: str
    error: str = ""


class StorageProbe:
    def __init__(self, points: CommitPoints) -> None:
        self._points = points
        self.parked: list[Write] = []

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/store/{server}", self._handle)]

    async def _handle(self, request: web.Request) -> web.Response:
        commit = msgspec.convert(await request.json(), Commit)
        if not (named := self._points.name(commit)):
            return web.Response()
        write = Write(request.match_info["server"], *named)
        self.parked.append(write)
        try:
            await self._points.reach(commit, write.conversation)
        finally:
            self.parked.remove(write)
        return web.Response(text=write.error)
