"""OpenAI's Conversations API: lists of items that the provider keeps for its caller."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from peers.provider.dialect import parsed
from peers.provider.openai_chat import CREATED

Item = dict[str, Any]

_PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc", "function_call_output": "fco"}
_PAGE, _LARGEST_PAGE = 20, 100


class NotFound(Exception):
    """There is no such conversation, item or route."""


class _Body(Struct):
    items: list[Item] | None = None
    metadata: dict[str, str] | None = None


class _Input(Struct):
    input: str | list[Item] | None = None


@dataclass
class _Conversation:
    id: str
    metadata: dict[str, str]
    items: dict[str, Item] = field(default_factory=dict)  # by their ids, oldest first

    def described(self) -> Item:
        return {"id": self.id, "object": "conversation", "created_at": CREATED, "metadata": self.metadata}

    def add(self, given: list[Item]) -> list[Item]:
        items, ids = list(map(_completed, given)), set(self.items)
        for item in items:
            if item["id"] in ids:
                raise ValueError(f"the item {item['id']} is already in the conversation")
            ids.add(item["id"])
        self.items |= {item["id"]: item for item in items}
        return items

    def item(self, item_id: str) -> Item:
        if item_id not in self.items:
            raise NotFound(f"The conversation has no item {item_id}.")
        return self.items[item_id]

    def page(self, query: Mapping[str, str]) -> Item:
        order, limit = query.get("order", "desc"), query.get("limit", str(_PAGE))
        if order not in ("asc", "desc") or not limit.isdecimal() or not 1 <= int(limit) <= _LARGEST_PAGE:
            raise ValueError(f"`order` is asc or desc, and `limit` is from 1 to {_LARGEST_PAGE}")
        items = list(self.items.values())[:: 1 if order == "asc" else -1]
        if after := query.get("after"):
            items = items[items.index(self.item(after)) + 1 :]
        return _listed(items[: int(limit)], has_more=len(items) > int(limit))


class Conversations:
    def __init__(self) -> None:
        self._kept: dict[str, _Conversation] = {}

    def answer(self, method: str, route: list[str], query: Mapping[str, str], body: str) -> Item:
        """`route` is what follows `/conversations`. Raises NotFound, or ValueError for a bad request."""
        given = parsed(body or "{}", _Body) if method == "POST" else _Body()
        if (method, route) == ("POST", []):
            made = _Conversation(new_id("conv"), given.metadata or {})
            made.add(given.items or [])
            self._kept[made.id] = made
            return made.described()
        if not route or route[0] not in self._kept:
            raise NotFound(f"There is no conversation {'/'.join(route[:1])}.")
        conversation = self._kept[route[0]]
        match method, route[1:]:
            case "GET", []:
                pass
            case "POST", []:
                conversation.metadata = given.metadata or {}
            case "DELETE", []:
                del self._kept[conversation.id]
                return {"id": conversation.id, "object": "conversation.deleted", "deleted": True}
            case "GET", ["items"]:
                return conversation.page(query)
            case "POST", ["items"]:
                if given.items is None:
                    raise ValueError("`items` is missing")
                return _listed(conversation.add(given.items), has_more=False)
            case "GET", ["items", item_id]:
                return conversation.item(item_id)
            case "DELETE", ["items", item_id]:
                del conversation.items[conversation.item(item_id)["id"]]
            case _:
                raise NotFound(f"A conversation has no route {method} {'/'.join(route[1:])}.")
        return conversation.described()

    def answered(self, name: str, request: str, output: list[Item]) -> None:
        """Adds a request's input and its finished answer to the conversation that the request named."""
        if conversation := self._kept.get(name):
            given = parsed(request, _Input).input or []
            asked = [{"role": "user", "content": given}] if isinstance(given, str) else given
            for item in map(_completed, [*asked, *output]):
                conversation.items.setdefault(item["id"], item)


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def _completed(item: Item) -> Item:
    """An item as the API gives it back: with an id, a type and a status, and a message's text as a part."""
    kind = str(item.get("type") or ("message" if "role" in item else "item_reference"))
    item = item | {"type": kind, "id": str(item.get("id") or new_id(_PREFIXES.get(kind, "item")))}
    if kind in ("message", "function_call", "function_call_output"):
        item["status"] = item.get("status") or "completed"
    if kind == "message" and isinstance(text := item.get("content"), str):
        part = {"type": "output_text", "annotations": []} if item.get("role") == "assistant" else {"type": "input_text"}
        item["content"] = [{**part, "text": text}]
    return item


def _listed(items: list[Item], *, has_more: bool) -> Item:
    first, last = (items[0]["id"], items[-1]["id"]) if items else (None, None)
    return {"object": "list", "data": items, "first_id": first, "last_id": last, "has_more": has_more}
