"""A hash of what each conversation came to, blind to fresh ids and to timing."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection

from lab.history.facts import Event
from lab.history.history import History
from lab.history.kinds import CONTENT_KINDS, RESULT_KINDS


def fingerprint(history: History, broken: Collection[str] = ()) -> str:
    """`broken` names the promises that the run broke. Two runs can store the same log and differ only in those."""
    outcomes = {each.name: outcome(history, each.name) for each in history.conversations}
    text = json.dumps(outcomes, sort_keys=True) + "".join(sorted(broken))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def outcome(history: History, conversation: str) -> dict[str, object]:
    content = [event for event in history.log(conversation) if event.kind in CONTENT_KINDS]
    numbers = {event.id: number for number, event in enumerate(content)}
    calls = {call_id: n for n, call_id in enumerate(dict.fromkeys(e.call_id for e in content if e.call_id))}
    effects = [effect for effect in history.effects if effect.conversation == conversation and effect.happened_seq]
    counts = Counter((effect.name, calls.get(effect.call_id or "", -1), effect.token) for effect in effects)
    statuses = history.statuses_of(conversation)
    return {
        "events": [
            (
                event.kind,
                _parent(history, event, numbers),
                calls.get(event.call_id or ""),
                _text(history, event),
            )
            for event in content
        ],
        "effects": sorted((name, call, count) for (name, call, _), count in counts.items()),
        "status": statuses[-1].status if statuses else None,
    }


def _parent(history: History, event: Event, numbers: dict[str, int]) -> int | None:
    """The nearest ancestor that counts; -1 if the chain leads to an event that is not in the log."""
    parent = event.parent
    for _ in history.events:
        if parent is None or parent in numbers:
            return None if parent is None else numbers[parent]
        above = history.event(event.conversation, parent)
        if above is None or above.kind in CONTENT_KINDS:
            break
        parent = above.parent
    return -1


def _text(history: History, event: Event) -> str:
    if event.kind in ("system", "error", *RESULT_KINDS):  # these hold paths, dates and process ids
        return ""
    text = event.text
    for conversation in history.conversations:
        if conversation.id:
            text = text.replace(conversation.id, conversation.name)
    return f"{event.tool or ''}:{text}"
