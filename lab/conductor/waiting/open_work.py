"""What the provider and the sink have in hand, kept up to date from the records."""

from collections import Counter

from msgspec import Struct

from peers.mcp.records import ToolsListed
from peers.provider.records import ProviderAsked, ProviderEnded
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued


class OpenWork:
    def __init__(self) -> None:
        self.open: dict[int, tuple[str, str]] = {}  # by its first record: its conversation, and `provider` or `effect`
        self.effect_counts: Counter[str] = Counter()  # by name
        self.tool_lists = 0
        self._effect_names: dict[str | int, str] = {}  # by token, and by arrival

    def kinds_of(self, conversation: str) -> set[str]:
        return {kind for name, kind in self.open.values() if name == conversation}

    def note(self, seq: int, record: Struct) -> None:
        match record:
            case ProviderAsked(conversation):
                self.open[seq] = (conversation, "provider")
            case EffectIssued(token, name):
                self._effect_names[token] = name
            case EffectArrived(token, conversation):
                self.open[seq] = (conversation, "effect")
                self._effect_names[seq] = self._effect_names[token]
            case EffectHappened(arrival):
                self.effect_counts[self._effect_names[arrival]] += 1
            case ToolsListed():
                self.tool_lists += 1
            case ProviderEnded(began) | EffectEnded(began):
                del self.open[began]
