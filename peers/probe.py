"""The lab's end of the storage probe: keeps each write waiting at its point, and can fail it."""

import json
from dataclasses import dataclass
from typing import Protocol

import msgspec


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

    async def ask(self, server: str, body: bytes) -> str:
        """Returns when the write may go on, with the error that it is to fail with, if any."""
        commit = msgspec.convert(json.loads(body), Commit)
        if not (named := self._points.name(commit)):
            return ""
        write = Write(server, *named)
        self.parked.append(write)
        try:
            await self._points.reach(commit, write.conversation)
        finally:
            self.parked.remove(write)
        return write.error
