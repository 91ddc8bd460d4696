"""The ways to read a history other than whole and oldest first: how to ask for each, and which one a request was."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

from faultlab import HttpRequest, SeenEvent, facts, field_of, load_json
from lab.agents.openhands.wire import read_event

_PATH = re.compile(r"/api/conversations/[0-9a-fA-F-]{32,36}/events/([^/]+)")
_HOWS: dict[str, Literal["search", "count", "event"]] = {"search": "search", "count": "count"}
_FILTERS = {
    "kind": "native_kind",
    "source": "source",
    "body": "containing",
    "timestamp__gte": "since",
    "timestamp__lt": "until",
}


def every_view(conversation_id: str, events: Sequence[SeenEvent]) -> Iterator[HttpRequest]:
    """Yield each filter in both orders and as a count, each order at several page sizes, and single events."""

    def asking(tail: str, **query: object) -> HttpRequest:
        return HttpRequest("GET", f"/api/conversations/{conversation_id}/events/{tail}?{urlencode(query)}")

    filters: list[dict[str, str]] = [{}]
    filters += [{"kind": kind} for kind in sorted({event.native_kind for event in events})]
    filters += [{"source": source} for source in sorted({event.source for event in events})]
    if said := [event for event in events if event.kind == "user_message" and event.text.split()]:
        filters += [{"body": said[-1].text.split()[-1][:40].swapcase()}, {"kind": "MessageEvent", "source": "agent"}]
    if events:
        early, late = events[len(events) // 3].timestamp, events[2 * len(events) // 3].timestamp
        filters += [{"timestamp__gte": early}, {"timestamp__lt": late}]
        filters.append({"timestamp__gte": early, "timestamp__lt": late})
    small = len(events) // 20 + 1
    for chosen in filters:
        yield asking("count", **chosen)
        sizes = (small + 1,) if chosen else (small, small + 2, max(1, len(events)), 100)
        for size in sorted({min(size, 100) for size in sizes}):
            for order in ("TIMESTAMP", "TIMESTAMP_DESC"):
                yield asking("search", limit=size, sort_order=order, **chosen)
    for event in (*events[:1], *events[-1:]):
        yield asking(event.id)


def read_view(path: str, conversation: str | None, server: str) -> facts.View | None:
    """Return the view that a request asks for; None if it is none, or the lab cannot predict its answer."""
    url = urlsplit(path)
    query = dict(parse_qsl(url.query, keep_blank_values=True))
    match = _PATH.fullmatch(url.path)
    if not (match and conversation) or not query.keys() <= {"limit", "sort_order", *_FILTERS}:
        return None
    how = _HOWS.get(match[1], "event")
    view = facts.View(seq=0, conversation=conversation, server=server, how=how, query=f"{match[1]}?{url.query}")
    view.event_id = match[1] if how == "event" else None
    view.newest_first = query.get("sort_order") == "TIMESTAMP_DESC"
    try:
        view.page_size = int(query.get("limit", 100)) if how == "search" else None
        query |= {name: _as_stored(query[name]) for name in query if name.startswith("timestamp__")}
    except ValueError:
        return None
    for name, own in _FILTERS.items():
        setattr(view, own, query.get(name))
    view.native_kind = view.native_kind and view.native_kind.rpartition(".")[2]  # it may be given with its module
    return view


def _as_stored(moment: str) -> str:
    """Return a time as the lab's servers write it: in UTC, with no zone."""
    parsed = datetime.fromisoformat(moment)
    return (parsed.astimezone(UTC) if parsed.tzinfo else parsed).replace(tzinfo=None).isoformat()


def add_answer(view: facts.View, body: str, *, whole: bool) -> None:
    """Add an answer to its view. `whole` is as for an event's digest."""
    answer = load_json(body)
    if view.how == "count":
        view.count, view.complete = answer if isinstance(answer, int) else None, True
        return
    items = [answer] if view.how == "event" else field_of(answer, "items", list) or []
    events = list(filter(None, map(read_event, items)))
    view.ids += [event.id for event in events]
    view.digests += [event.digest(whole=whole) for event in events]
    view.longest_page = max(view.longest_page, len(items))
    view.complete = not field_of(answer, "next_page_id", str)


def read_listing(route: str, body: str) -> facts.Listing | None:
    """Return a page of any other search. They all take `sort_order`, `limit` and filters such as `kind__eq`."""
    url = urlsplit(route.partition(" ")[2])
    query, items = dict(parse_qsl(url.query)), field_of(load_json(body), "items", list)
    if items is None or not url.path.endswith("/search") or _PATH.fullmatch(url.path):
        return None
    order = query.get("sort_order", "")
    equal = {name.removesuffix("__eq"): value for name, value in query.items() if name.endswith("__eq")}
    equal |= {"execution_status": query["status"]} if "status" in query else {}
    listing = facts.Listing(seq=0, call=0, query=route, descending=order.endswith("_DESC"))
    listing.page_size = int(query["limit"]) if query.get("limit", "").isdecimal() else None
    for item in items:
        listing.ids.append(field_of(item, "id", str) or "")
        listing.sorted_by.append(_sortable(field_of(item, order.removesuffix("_DESC").lower(), str) or ""))
        has = {name: field_of(item, name, str) for name in equal}
        listing.matches.append(all(has[name] is None or _same(has[name] or "", equal[name]) for name in equal))
        number = field_of(item, "order", int)
        listing.wholes.append("" if number is None else field_of(item, "command_id", str) or "")
        listing.numbers.append(number or 0)
    return listing


def _same(value: str, asked: str) -> bool:
    """An id may be written with or without its dashes."""
    return value.replace("-", "").lower() == asked.replace("-", "").lower()


def _sortable(value: str) -> str:
    try:
        return _as_stored(value)
    except ValueError:
        return value
