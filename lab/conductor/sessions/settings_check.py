"""Holds a conversation's settings against the server's own OpenAPI document, so that a misspelt one is not ignored."""

import contextlib
from pathlib import Path

import httpx
import trio

from lab.agents.optional.openapi import DescribedSettings
from lab.agents.target import Target
from lab.conductor.sessions.conversations import Conversation
from lab.conductor.step_context import StepContext
from lab.errors import Blocked
from lab.history.json_fields import load_json
from lab.hosts.installing.cache import cache_folder, cached

_WITHIN_S = 120  # a server makes the document when it is first asked, which takes seconds on an idle machine
_FILE = "openapi.json"
_documents: dict[tuple[str, str], object] = {}  # by adapter and build, for as long as this worker lives


async def check_settings(context: StepContext, conversation: Conversation) -> None:
    """Block on an unknown setting. The run's first create gets the document: a later one may come during a fault."""
    adapter, specs = context.bench.setup.adapter, context.bench.setup.schedule.conversations.values()
    if not isinstance(adapter, DescribedSettings) or not any(spec.settings or spec.llm for spec in specs):
        return
    key = adapter.name, context.server.target.build
    if key not in _documents:
        text = await _document(context, adapter.openapi_path)
        if text is None:  # the create will get no answer either
            return
        _documents[key] = load_json(text)
    if mistakes := adapter.unknown_settings(conversation.spec, _documents[key]):
        raise Blocked(
            f"{context.server.target.label} would not use a setting of {conversation.name!r}, {'; '.join(mistakes)}"
        )


async def _document(context: StepContext, path: str) -> str | None:
    """Fetch the OpenAPI document, which is cached for a release. The request is no part of the run's history."""
    server, entry = context.server, _entry(context.bench.setup.adapter.name, context.server.target)
    with contextlib.suppress(OSError):
        if entry:
            return (cache_folder() / entry / _FILE).read_text(encoding="utf-8")
    if server.frozen:
        raise Blocked(f"the settings cannot be checked while the server {server.name!r} is frozen")
    with trio.move_on_after(_WITHIN_S), contextlib.suppress(httpx.RequestError):
        answer = await context.bench.rest.http.get(f"http://127.0.0.1:{server.port}{path}", headers=server.headers)
        if answer.status_code != 200:
            raise Blocked(f"the settings cannot be checked: {path} gave {answer.status_code}")

        def keep(folder: Path) -> None:
            (folder / _FILE).write_text(answer.text, encoding="utf-8")

        with contextlib.suppress(Blocked):  # the cache may be read-only
            if entry:
                cached(entry, keep)
        return answer.text
    return None


def _entry(adapter: str, target: Target) -> str | None:
    return f"openapi/{adapter}-{target.release}" if target.release and not (target.sources or target.image) else None
