"""What agents ask a provider for besides answers. None of it uses up a reply."""

import json
import re
from typing import Any

from aiohttp.web import BaseRequest

from peers.provider.anthropic import Anthropic
from peers.provider.conversations import Conversations, NotFound, new_id
from peers.provider.dialect import Dialect, parsed
from peers.provider.gemini import Gemini
from peers.provider.openai_chat import CREATED, OpenAiChat
from peers.provider.openai_responses import USAGE

_LISTED_MODEL = "lab"
_CHARS_PER_TOKEN = 4


def answer(request: BaseRequest, path: str, body: str, conversations: Conversations, *, live: bool) -> tuple[int, str]:
    """Return the status and the JSON that answer a request."""
    dialect = _dialect(request, path)
    if request.method == "GET" and (route := re.search("/models(?:/([^:]+))?$", path)):
        return 200, json.dumps(_model(dialect, route[1]) if route[1] else _models(dialect))
    if route := re.search("/conversations((?:/[^/]+)*)$", path):
        if live:  # the real provider would refuse our ids in the next request
            return _refusal(dialect, 404, "faultlab keeps no conversations in a live run.")
        try:
            return 200, json.dumps(conversations.answer(request.method, route[1].split("/")[1:], request.query, body))
        except NotFound as error:
            return 404, dialect.error(400, str(error))
        except (ValueError, RecursionError) as error:
            return _refusal(dialect, 400, f"The request is not valid: {error}.")
    tokens = max(1, len(body) // _CHARS_PER_TOKEN)
    counts = {
        "/messages/count_tokens": {"input_tokens": tokens},
        "/responses/input_tokens": {"object": "response.input_tokens", "input_tokens": tokens},
        ":countTokens": {"totalTokens": tokens},
    }
    if request.method != "POST" or not path.endswith((*counts, "/responses/compact")):
        return _refusal(dialect, 404, f"faultlab's provider has no route {request.method} {path}.")
    try:
        asked = parsed(body, dict[str, Any])
    except (ValueError, RecursionError) as error:
        return _refusal(dialect, 400, f"The request is not a JSON object: {error}.")
    if count := next((count for ending, count in counts.items() if path.endswith(ending)), None):
        return 200, json.dumps(count)
    if live:  # the real provider would refuse our summary in the next request
        return _refusal(dialect, 404, "faultlab does not compact a conversation in a live run.")
    return 200, json.dumps(_compacted(asked.get("input")))


def _dialect(request: BaseRequest, path: str) -> type[Dialect]:
    if (
        Gemini.key_header in request.headers
        or "key" in request.query
        or re.search(r"/v1(beta|alpha)\d*/(?!openai)", path)
    ):
        return Gemini
    is_anthropic = Anthropic.key_header in request.headers or "anthropic-version" in request.headers
    return Anthropic if is_anthropic or "/v1/messages" in path else OpenAiChat


def _refusal(dialect: type[Dialect], status: int, message: str) -> tuple[int, str]:
    return status, dialect.error(status, message, "route")


def _model(dialect: type[Dialect], name: str) -> dict[str, object]:
    if dialect is Gemini:
        methods = ["generateContent", "countTokens"]
        return {"name": f"models/{name}", "displayName": name, "supportedGenerationMethods": methods}
    if dialect is Anthropic:
        released = {"created_at": "2023-11-14T22:13:20Z", "lifecycle": "active"}
        return {"type": "model", "id": name, "display_name": name, **released}
    return {"object": "model", "id": name, "created": CREATED, "owned_by": "faultlab"}


def _models(dialect: type[Dialect]) -> dict[str, object]:
    models = [_model(dialect, _LISTED_MODEL)]
    if dialect is Anthropic:
        return {"data": models, "has_more": False, "first_id": _LISTED_MODEL, "last_id": _LISTED_MODEL}
    return {"models": models} if dialect is Gemini else {"object": "list", "data": models}


def _compacted(given: object) -> dict[str, object]:
    """Return a compaction: the user's messages, and then one item that stands for all the rest."""
    items = given if isinstance(given, list) else [{"role": "user", "content": given}] if given else []
    output: list[object] = []
    for item in items:
        if isinstance(item, dict) and item.get("role") == "user":
            content = item.get("content")
            parts = [{"type": "input_text", "text": content}] if isinstance(content, str) else content
            output.append({"id": new_id("msg"), "type": "message", "status": "completed", **item, "content": parts})
    output.append({"id": new_id("cmp"), "type": "compaction", "encrypted_content": "c3VtbWFyeQ=="})
    return {
        "id": new_id("resp"),
        "object": "response.compaction",
        "created_at": CREATED,
        "output": output,
        "usage": USAGE,
    }
