"""What the model is shown when its caller leaves the earlier turns with the provider, as the Responses API allows."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from peers.provider.memory import ANSWER_ID, StatefulPrompt
from peers.provider.records import ProviderSent
from peers.provider.script import Message, Prompt


@dataclass
class _Exchange:
    prompt: StatefulPrompt
    answer_id: str | None = None
    text: str = ""
    calls: list[str] = field(default_factory=list)


class Chains:
    def __init__(self) -> None:
        self._open: dict[int, _Exchange] = {}  # by request
        self._kept: dict[str | None, tuple[Message, ...]] = {}  # by the id of an answer, or of a conversation

    def whole(self, prompt: Prompt) -> Prompt:
        """Return the prompt with the messages of the answer or the conversation that it names before its own."""
        if isinstance(prompt, StatefulPrompt) and (earlier := self._kept.get(prompt.follows or prompt.conversation)):
            return replace(prompt, messages=(*earlier, *prompt.messages))
        return prompt

    def asked(self, request: int, whole: Prompt) -> None:
        if isinstance(whole, StatefulPrompt):
            self._open[request] = _Exchange(whole)

    def sent(self, chunks: Iterable[ProviderSent]) -> None:
        for chunk in chunks:
            if not (exchange := self._open.get(chunk.request)):
                continue
            if not exchange.answer_id and (match := ANSWER_ID.search(chunk.data)):
                exchange.answer_id = match[1]
            exchange.text += chunk.text
            exchange.calls += [call.id for call in chunk.calls]
            if chunk.finishes:
                answer = Message(role="assistant", texts=(exchange.text,), calls=tuple(exchange.calls))
                for name in filter(None, (exchange.answer_id, exchange.prompt.conversation)):
                    self._kept[name] = (*exchange.prompt.messages, answer)
                del self._open[chunk.request]
