"""Names each write to a conversation's storage as a point.

A count of markers or of saved states moves whenever a background thread's write comes first. So each such write is
also named after the event that it follows, as in `store/main/observation#2/marker`.
"""

from collections import Counter
from collections.abc import Callable

from lab.agents.optional.storage import Storage, replaced_file
from lab.agents.seen import SeenEvent
from lab.conductor.setup import Setup
from lab.conductor.waiting.points import Points
from peers.probe import Commit
from witnesses.storage import StorageWitness

_FOLLOWERS = ("marker", "base_state", "meta", "lease", "state", "other")


class Commits:
    def __init__(
        self, setup: Setup, conversation_of: Callable[[str], str | None], points: Points, witness: StorageWitness
    ) -> None:
        self._setup, self._conversation_of, self._points, self._witness = setup, conversation_of, points, witness
        self._counts: Counter[str] = Counter()
        self._last_event: dict[str, str] = {}  # by conversation, the point of the last event that has a fixed place
        self._raced: dict[str, bool] = {}  # whether the very last event had none

    def name(self, commit: Commit) -> tuple[str, str] | None:
        """Return a write's conversation and its kind, if it is a point at all."""
        folder, _, file = commit.path.partition("/")
        conversation, kinds = self._conversation_of(folder), self._read(commit)[0]
        if commit.stage == "emptied" and not replaced_file(self._setup.adapter_as(Storage), file):
            return None
        return (conversation, kinds[0]) if conversation and kinds else None

    def _read(self, commit: Commit) -> tuple[tuple[str, ...], SeenEvent | None]:
        """Return every KIND by which a point may name a write, and the event that it writes."""
        storage, file = self._setup.adapter_as(Storage), commit.path.partition("/")[2]
        if storage.event_files([file]):
            event = storage.read_stored(commit.content)
            return event.point_kinds() if event else ("event",), event
        return tuple(filter(None, [storage.file_kind(file)])), None

    async def reach(self, commit: Commit, conversation: str) -> None:
        storage, file = self._setup.adapter_as(Storage), commit.path.partition("/")[2]
        kinds, event = self._read(commit)
        names = tuple(f"store/{conversation}/{kind}" for kind in kinds)
        if replaced_file(storage, file):
            self._witness.look_at(conversation, file, self._setup.folder.storage / commit.path)
            midway = f"{names[0]}/midway"
            if commit.stage == "emptied":
                await self._points.at_asyncio((midway,), conversation=conversation)
                return
            if commit.stage == "renaming":
                names += (midway,)
        if storage.event_files([file]):
            self._raced[conversation] = bool(event and event.in_background)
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
