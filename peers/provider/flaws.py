"""What a real provider would refuse in a request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from peers.provider.memory import Memory as Memory
from peers.provider.memory import Reference, StatefulPrompt
from peers.provider.script import Message, Prompt

_NEVER_CALLS = ("msg_", "rs_")  # how the ids of messages and of reasoning begin


@dataclass(frozen=True)
class Flaw:
    code: str
    call_id: str | None
    sentence: str


def find_flaws(prompt: Prompt, memory: Memory | None = None) -> Iterator[Flaw]:
    """An id that the provider itself gave out twice, or in a bad form, is not held against its caller."""
    memory = memory or Memory()
    if prompt.unreadable:
        yield Flaw("unreadable-request", None, prompt.unreadable)
    for call, sentence in prompt.invalid:
        if call not in memory.issued:
            yield Flaw("invalid-field", call, sentence)
    items = prompt.items if isinstance(prompt, StatefulPrompt) else prompt.messages
    references = [each.item for each in items if isinstance(each, Reference)]
    if prompt.follows and memory.is_unstored(prompt.follows):
        yield Flaw("invalid-field", None, "follows an answer that was asked for with `store: false`")
    if any(item in memory.items and not memory.items[item].stored for item in references):
        yield Flaw("invalid-field", None, "refers to an item that was asked for with `store: false`")
    earlier = memory.calls_of(prompt.follows) if prompt.follows else ()
    messages = tuple(_resolved(each, memory) for each in items)
    if earlier:
        repeated = {call for message in messages for call in message.calls}
        messages = (Message(role="assistant", calls=tuple(call for call in earlier if call not in repeated)), *messages)
    foreign = any(item not in memory.items and not item.startswith(_NEVER_CALLS) for item in references)
    unknowable = {"result-without-call", "call-without-result"} if prompt.has_unseen_items or foreign else set()
    if earlier is None:
        unknowable.add("result-without-call")
    for flaw in _pairing(prompt, messages):
        if flaw.call_id not in memory.reused and flaw.code not in unknowable:
            yield flaw


def _resolved(message: Message, memory: Memory) -> Message:
    if isinstance(message, Reference) and (kept := memory.items.get(message.item)) and kept.call_id:
        return Message(role="assistant", calls=(kept.call_id,))
    return message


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
