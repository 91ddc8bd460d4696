"""What the provider has said, as far as it bears on later requests. It is learnt from the bytes that were sent, so a
journal that is judged later gives the same."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from peers.provider.records import ProviderSent
from peers.provider.script import Message, Prompt

ANSWER_ID = re.compile(r'"id":\s*"(resp_[^"]+)"')
_REAL_ANSWER_ID = re.compile("resp_[0-9a-f]{24,}")


class Reference(Message, frozen=True, kw_only=True):
    """It stands for an item that the provider keeps."""

    item: str


class StatefulPrompt(Prompt, frozen=True, kw_only=True):
    """A request of the Responses API, which keeps its answers unless it is told not to."""

    items: tuple[Message, ...] = ()  # `messages`, with the references in their places
    store: bool = True
    conversation: str | None = None


@dataclass
class _Answer:
    stored: bool = True
    calls: list[str] = field(default_factory=list)


class KeptItem(Struct, frozen=True):
    stored: bool
    call_id: str | None


class Memory:
    def __init__(self) -> None:
        self.issued: set[str] = set()
        self.reused: set[str] = set()
        self.items: dict[str, KeptItem] = {}  # by their ids
        self._by_id: dict[str, _Answer] = {}
        self._by_request: dict[int, _Answer] = {}

    def sent(self, chunks: Iterable[ProviderSent]) -> None:
        for chunk in chunks:
            answer = self._by_request.get(chunk.request)
            if answer is None and "resp_" in chunk.data and (match := ANSWER_ID.search(chunk.data)):
                answer = self._by_request[chunk.request] = self._by_id[match[1]] = _Answer()
            for call in chunk.calls:
                (self.reused if call.id in self.issued else self.issued).add(call.id)
            if answer:
                answer.calls += [call.id for call in chunk.calls]
                self._note_items(answer, chunk.data)

    def _note_items(self, answer: _Answer, data: str) -> None:
        for event in _openings(data):
            response = event.get("response") or event
            answer.stored &= response.get("store") is not False
            for item in [event["item"]] if "item" in event else response.get("output") or ():
                call_id = item.get("call_id") if item.get("type") == "function_call" else None
                self.items[item.get("id")] = KeptItem(answer.stored, call_id)

    def calls_of(self, answer: str) -> Sequence[str] | None:
        """None if an earlier process, or the real provider, may have given that answer."""
        if answer in self._by_id:
            return self._by_id[answer].calls
        return None if _REAL_ANSWER_ID.fullmatch(answer) else ()

    def is_unstored(self, answer: str) -> bool:
        return answer in self._by_id and not self._by_id[answer].stored


def _openings(data: str) -> Iterator[dict[str, Any]]:
    """A whole answer, or the events of a stream that begin the answer or an item. What is cut short tells nothing."""
    lines = (line for line in data.split("\n") if line.startswith("data:"))
    events = (line[5:] for line in lines if '"response.created"' in line or '"response.output_item.added"' in line)
    for text in [data] if data.lstrip().startswith("{") else events:
        with contextlib.suppress(ValueError):
            yield json.loads(text)
