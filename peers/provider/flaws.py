"""What a real provider would refuse in a request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from peers.provider.records import ProviderSent
from peers.provider.script import Message, Prompt

_ANSWER_ID = re.compile(r'"id":\s*"(resp_[^"]+)"')
_REAL_ANSWER_ID = re.compile("resp_[0-9a-f]{24,}")


@dataclass(frozen=True)
class Flaw:
    code: str
    call_id: str | None
    sentence: str


class Memory:
    """What the provider has said, as far as it bears on later requests."""

    def __init__(self) -> None:
        self.issued: set[str] = set()
        self.reused: set[str] = set()
        self._calls: dict[str, list[str]] = {}  # by the id of their answer
        self._answers: dict[int, str] = {}  # by request

    def sent(self, chunks: Iterable[ProviderSent]) -> None:
        for chunk in chunks:
            if (
                "resp_" in chunk.data
                and chunk.request not in self._answers
                and (match := _ANSWER_ID.search(chunk.data))
            ):
                self._answers[chunk.request] = match[1]
                self._calls[match[1]] = []
            for call in chunk.calls:
                (self.reused if call.id in self.issued else self.issued).add(call.id)
                if chunk.request in self._answers:
                    self._calls[self._answers[chunk.request]].append(call.id)

    def calls_of(self, answer: str) -> Sequence[str] | None:
        """None if an earlier process, or the real provider, may have given that answer."""
        return self._calls.get(answer, None if _REAL_ANSWER_ID.fullmatch(answer) else ())


def find_flaws(prompt: Prompt, memory: Memory | None = None) -> Iterator[Flaw]:
    """An id that the provider itself gave out twice, or in a bad form, is not held against its caller."""
    memory = memory or Memory()
    if prompt.unreadable:
        yield Flaw("unreadable-request", None, prompt.unreadable)
    for call, sentence in prompt.invalid:
        if call not in memory.issued:
            yield Flaw("invalid-field", call, sentence)
    earlier = memory.calls_of(prompt.follows) if prompt.follows else ()
    messages = prompt.messages
    if earlier:
        repeated = {call for message in messages for call in message.calls}
        messages = (Message(role="assistant", calls=tuple(call for call in earlier if call not in repeated)), *messages)
    unknowable = {"result-without-call", "call-without-result"} if prompt.has_unseen_items else set()
    if earlier is None:
        unknowable.add("result-without-call")
    for flaw in _pairing(prompt, messages):
        if flaw.call_id not in memory.reused and flaw.code not in unknowable:
            yield flaw


def _pairing(prompt: Prompt, messages: Sequence[Message]) -> Iterator[Flaw]:
    asked: set[str] = set()
    answered: set[str] = set()
    awaited: set[str] = set()  # calls whose results may come next
    last_role = ""
    for message in messages:
        if message.empty:
            yield Flaw("empty-content", None, f"holds an empty message of the {message.role}")
        if (call := message.result_of) is None:
            goes_on = prompt.turns_merge and message.role == last_role == "assistant"
            awaited = set(message.calls) | (awaited if goes_on else set())
        elif call in answered:
            yield Flaw("result-repeated", call, "holds two results for one call")
        elif call not in asked:
            yield Flaw("result-without-call", call, "holds a result without its call")
        elif call not in awaited and prompt.results_adjoin:
            yield Flaw("result-out-of-place", call, "holds another message between a call and its result")
        if call is not None:
            answered.add(call)
        for call in message.calls:
            if call in asked and call in answered and not prompt.ids_are_unique:
                answered.remove(call)
            elif call in asked:
                yield Flaw("call-repeated", call, "holds one call twice")
            asked.add(call)
        last_role = message.role
    for call in sorted(asked - answered):
        yield Flaw("call-without-result", call, "holds a call without its result")
