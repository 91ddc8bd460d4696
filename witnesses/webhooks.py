"""The webhook witness: takes what the server posts, and can keep it waiting for the answer."""

from collections.abc import Callable, Sequence

from aiohttp import web

from witnesses.hooks import AtPoint, Record
from witnesses.records import WebhookPosted

NamePost = Callable[[str, str], tuple[str | None, Sequence[tuple[str, ...]]]]
"""From a post's path and body to its conversation and, for each thing in it, the kinds that name it."""


class WebhookSink:
    def __init__(self, name_post: NamePost, record: Record, at: AtPoint) -> None:
        self._name_post, self._record, self._at = name_post, record, at

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/webhook/{path:.*}", self._handle)]

    async def _handle(self, request: web.Request) -> web.Response:
        path, body = request.match_info["path"], (await request.read()).decode(errors="replace")
        conversation, things = self._name_post(path, body)
        self._record(WebhookPosted(conversation, path, body))
        for kinds in things:
            await self._at(tuple(f"webhook/{kind}" for kind in kinds), conversation=conversation)
        return web.json_response({})
