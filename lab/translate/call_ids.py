"""Which of the provider's calls an id means. Some dialects have no ids, and the server makes up its own."""

from collections import Counter, defaultdict

from lab.agents.seen import SeenEvent
from peers.provider.dialect import object_of
from peers.provider.gemini import name_for
from peers.provider.script import ToolCall


class CallIds:
    def __init__(self) -> None:
        self._ours: dict[str, str] = {}  # by every name that a call goes by
        self._unclaimed: dict[str, list[ToolCall]] = defaultdict(list)  # by conversation
        self._seen: dict[str, Counter[str]] = defaultdict(Counter)

    def issue(self, conversation: str, call: ToolCall) -> None:
        self._ours[call.id] = call.id
        self._ours.setdefault(name_for(call.tool, object_of(call), self._seen[conversation]), call.id)
        self._unclaimed[conversation].append(call)

    def pass_on(self, conversation: str, old: str, new: str) -> None:
        """Let the names of a call that never ran stand for the call that repeats it, which looks the same."""
        waiting = self._unclaimed[conversation]
        if any(call.id == old for call in waiting):  # or else the agent has shown it, under a name that it keeps
            waiting[:] = [call for call in waiting if call.id != old]
            self._ours |= {name: new for name, call_id in self._ours.items() if call_id == old != name}

    def in_prompt(self, call_id: str) -> str:
        return self._ours.get(call_id) or self._ours.get(call_id.partition("__")[0], call_id)

    def in_event(self, conversation: str, event: SeenEvent) -> str | None:
        if event.call_id is None or event.kind != "action":
            return event.call_id and self.in_prompt(event.call_id)
        waiting, known = self._unclaimed[conversation], self.in_prompt(event.call_id)
        fits = [call for call in waiting if call.id == known]
        if waiting and known not in self._ours:
            named = [call for call in waiting if event.tool in (None, call.tool)]
            fits = [call for call in named if _describes(event.text, call)] or named[-1:]
        if fits:
            waiting.remove(fits[0])
            known = self._ours[event.call_id] = fits[0].id
        return known


def _describes(text: str, call: ToolCall) -> bool:
    """Return whether a text is of a call. An agent may show a part of its arguments, or add words to its command."""
    arguments = object_of(call)
    values = arguments.values() if isinstance(arguments, dict) else ()
    return text in str(arguments) or any("/effect/" in str(each) and str(each) in text for each in values)
