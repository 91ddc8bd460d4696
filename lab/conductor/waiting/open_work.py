"""What the provider and the sink have in hand, kept up to date from the records."""

from collections import Counter

from msgspec import Struct

from lab.oracles.shared.tools import route_kind
from peers.mcp.records import ToolsListed
from peers.provider.records import ProviderAsked, ProviderEnded
from witnesses.records import EffectArrived, EffectEnded, EffectHappened, EffectIssued


class OpenWork:
    def __init__(self) -> None:
        self.open: dict[int, tuple[str, str]] = {}  # by its first record: its conversation, and `provider` or `effect`
        self.effect_counts: Counter[str] = Counter()  # by name
        self.tool_lists = 0
        self._effect_names: dict[str, str] = {}  # by token
        self._arrivals: dict[int, tuple[str, str]] = {}  # each one's name and route
        self._by_route: Counter[tuple[str, str]] = Counter()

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
                self._arrivals[seq] = self._effect_names[token], route_kind(record.route)
            case EffectHappened(arrival):
                name, _ = arrived = self._arrivals[arrival]
                self._by_route[arrived] += 1  # a tool may make several requests, each of them once
                self.effect_counts[name] = max(self.effect_counts[name], self._by_route[arrived])
            case ToolsListed():
                self.tool_lists += 1
            case ProviderEnded(began) | EffectEnded(began):
                del self.open[began]
