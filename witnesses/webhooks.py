"""The webhook witness: takes what the server posts, and can be slow or refuse."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from witnesses.hooks import AtPoint, Record
from witnesses.records import WebhookPosted

NamePost = Callable[[str, str], tuple[str | None, Sequence[tuple[str, ...]]]]
"""From a post's path and body to its conversation and, for each thing in it, the kinds that name it."""


class WebhookSink:
    def __init__(self, name_post: NamePost, record: Record, at: AtPoint) -> None:
        self._name_post, self._record, self._at = name_post, record, at
        self.manner = "accept"
        self._waiting: Counter[str] = Counter()  # by path
        self._slow_over = asyncio.Event()

    def behave(self, manner: str) -> None:
        """A `slow` receiver answers nothing until it is told to do otherwise. One that is to `refuse` answers 503."""
        self.manner = manner
        if manner != "slow":
            self._slow_over.set()
            self._slow_over = asyncio.Event()

    async def take(self, path: str, body: str, header_names: Iterable[str]) -> int:
        """Returns the status to answer with."""
        conversation, things = self._name_post(path, body)
        status = 503 if self.manner == "refuse" else 200
        headers = tuple(sorted(name.lower() for name in header_names))
        self._record(WebhookPosted(conversation, path, body, status, self._waiting[path], headers))
        self._waiting[path] += 1
        try:
            for kinds in things:
                await self._at(tuple(f"webhook/{kind}" for kind in kinds), conversation=conversation)
            if self.manner == "slow":
                await self._slow_over.wait()
        finally:
            self._waiting[path] -= 1
        return status
