"""Names each write to a conversation's storage as a point.

A count of markers or of saved states moves whenever a background thread's write comes first. So each such write is
also named after the event that it follows, as in `store/main/observation#2/marker`.
"""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from lab.conductor.points import Points
from lab.targets.openhands import storage
from peers.probe import Commit
from witnesses.storage import StorageWitness

_FOLLOWERS = ("marker", "base_state", "meta", "lease", "state", "other")


class Commits:
    def __init__(
        self, root: Path, conversation_of: Callable[[str], str | None], points: Points, witness: StorageWitness
    ) -> None:
        self._root, self._conversation_of, self._points, self._witness = root, conversation_of, points, witness
        self._counts: Counter[str] = Counter()
        self._last_event: dict[str, str] = {}  # by conversation, the point of the last event that has a fixed place
        self._raced: dict[str, bool] = {}  # whether the very last event had none

    def name(self, commit: Commit) -> tuple[str, str] | None:
        """Its conversation and its kind, if it is a point at all."""
        hex_id, _, file = commit.path.partition("/")
        conversation, kinds = self._conversation_of(hex_id), storage.commit_kinds(file, commit.content)
        if commit.stage == "emptied" and not storage.replaced_file(file):
            return None
        return (conversation, kinds[0]) if conversation and kinds else None

    async def reach(self, commit: Commit, conversation: str) -> None:
        file = commit.path.partition("/")[2]
        kinds = storage.commit_kinds(file, commit.content)
        names = tuple(f"store/{conversation}/{kind}" for kind in kinds)
        if storage.replaced_file(file):
            self._witness.look_at(conversation, file, self._root / commit.path)
            midway = f"{names[0]}/midway"
            if commit.stage == "emptied":
                await self._points.at_asyncio((midway,), conversation=conversation)
                return
            if commit.stage == "renaming":
                names += (midway,)
        if storage.event_files([file]):
            self._raced[conversation] = storage.is_background(file, commit.content)
        racing = self._raced.get(conversation, False) and kinds[0] in ("marker", "state", "other")
        racing |= kinds[0] == "lease" and conversation in self._last_event  # it is renewed by a timer
        moment = None if racing else self._moment(conversation, kinds[0], names[0])
        await self._points.at_asyncio(names, conversation=conversation, moment=moment, racing=racing)

    def _moment(self, conversation: str, kind: str, name: str) -> str:
        if kind not in _FOLLOWERS:
            self._counts[name] += 1
            self._last_event[conversation] = f"{name}#{self._counts[name]}".removesuffix("#1")
        elif conversation in self._last_event:
            return f"{self._last_event[conversation]}/{kind}"
        return name
