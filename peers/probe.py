"""The lab's end of the storage probe: turns each commit into a point. It records nothing that an oracle reads."""

from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

from peers.hooks import AtPoint

NameCommit = Callable[[str, str], tuple[str, tuple[str, ...]] | None]
"""From a stored file's path and content to its conversation and the kinds that name it."""


@dataclass(eq=False)
class Write:
    server: str
    conversation: str
    kind: str
    error: str = ""


class StorageProbe:
    def __init__(self, name_commit: NameCommit, at: AtPoint) -> None:
        self._name_commit, self._at = name_commit, at
        self.parked: list[Write] = []

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/store/{server}", self._handle)]

    async def _handle(self, request: web.Request) -> web.Response:
        commit = await request.json()
        if not (named := self._name_commit(commit["path"], commit["content"])):
            return web.Response()
        conversation, kinds = named
        write = Write(request.match_info["server"], conversation, kinds[0])
        self.parked.append(write)
        try:
            await self._at(tuple(f"store/{conversation}/{kind}" for kind in kinds), conversation=conversation)
        finally:
            self.parked.remove(write)
        return web.Response(text=write.error)
