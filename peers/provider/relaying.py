"""A real provider's answer with other calls in the place of its own. All else stays, so its reasoning stays whole."""

import json
from collections.abc import Iterator
from itertools import count, zip_longest

from msgspec import structs

from peers.provider.dialect import Dialect, Event, payload
from peers.provider.script import Chunk

_Passed = tuple[Chunk, Event | None]  # None keeps the chunk's own bytes


def whole(writer: Dialect) -> str:
    body = writer.answer.relayed[0].data
    return json.dumps(next(writer.rewrite(json.loads(body)))) if writer.answer.calls else body


def stream(writer: Dialect) -> Iterator[Chunk]:
    if not writer.answer.calls:
        yield from writer.answer.relayed
        return
    passed, numbers = list(_rewritten(writer)), count()
    for chunk, event in _by_turns(passed) if writer.answer.quirk == "interleaved-calls" else passed:
        if event is None:
            yield chunk
            continue
        if "sequence_number" in event:
            event["sequence_number"] = next(numbers)
        name = f"event: {event['type']}\n" if "type" in event else ""
        yield structs.replace(chunk, data=f"{name}data: {json.dumps(event)}\n\n")


def _rewritten(writer: Dialect) -> Iterator[_Passed]:
    for chunk in writer.answer.relayed:
        if (said := payload(chunk.data)) in ("", "[DONE]"):
            yield chunk, None
            continue
        before = len(writer.swapped)
        events = list(writer.rewrite(json.loads(said)))
        first = structs.replace(chunk, calls=writer.answer.calls[before : len(writer.swapped)])
        for number, event in enumerate(events):
            yield Chunk(data="") if number else first, event


def _by_turns(passed: list[_Passed]) -> Iterator[_Passed]:
    """What lies between one call's beginning and the next belongs to that call."""
    calls: list[list[_Passed]] = []
    end = next((index for index, (chunk, _) in enumerate(passed) if chunk.finishes), len(passed))
    for each in passed[:end]:
        if each[0].calls:
            calls.append([])
        if calls:
            calls[-1].append(each)
        else:
            yield each
    for turn in zip_longest(*calls):
        yield from filter(None, turn)
    yield from passed[end:]
