"""What a real provider would refuse in a request."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from peers.provider.script import Prompt


@dataclass(frozen=True)
class Flaw:
    code: str
    call_id: str | None
    sentence: str


def find_flaws(prompt: Prompt, reused: Container[str | None] = ()) -> Iterator[Flaw]:
    """A provider that gave out an id twice has `reused` it, and cannot hold that against its caller."""
    return (flaw for flaw in _flaws(prompt) if flaw.call_id not in reused)


def _flaws(prompt: Prompt) -> Iterator[Flaw]:
    if prompt.unreadable:
        yield Flaw("unreadable-request", None, prompt.unreadable)
    asked: set[str] = set()
    answered: set[str] = set()
    awaited: set[str] = set()  # calls whose results may come next
    for message in prompt.messages:
        if message.empty:
            yield Flaw("empty-content", None, f"holds an empty message of the {message.role}")
        if (call := message.result_of) is None:
            awaited = set(message.calls)
        elif call in answered:
            yield Flaw("result-repeated", call, "holds two results for one call")
        elif call not in asked:
            yield Flaw("result-without-call", call, "holds a result without its call")
        elif call not in awaited and prompt.results_adjoin:
            yield Flaw("result-out-of-place", call, "holds another message between a call and its result")
        if call is not None:
            answered.add(call)
        for call in message.calls:
            if call in asked:
                yield Flaw("call-repeated", call, "holds one call twice")
            asked.add(call)
    for call in sorted(asked - answered):
        yield Flaw("call-without-result", call, "holds a call without its result")
