"""What an adapter reads from its agent's bytes, in the lab's words."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from lab.errors import unknown
from lab.history.facts import Report
from lab.history.kinds import FRAME_KINDS, RESULT_KINDS, STATUSES, EventKind, FrameKind, Note, StatusName

SeenKind = Literal[EventKind, "delta", "snapshot", "socket_error"]
_SORTED_JSON = json.JSONEncoder(sort_keys=True, check_circular=False)
_SEEN_KINDS, _NOTES = get_args(SeenKind), get_args(Note)
_NEVER_STORED: Mapping[str, FrameKind] = {"delta": "delta", "snapshot": "transient", "socket_error": "error"}


def check_word(what: str, value: str | None, allowed: Collection[str]) -> None:
    if value is not None and value not in allowed:
        raise ValueError(unknown(what, str(value), allowed))


def short_digest(value: object) -> str:
    return hashlib.sha256(_SORTED_JSON.encode(value).encode()).hexdigest()[:12]


@dataclass(frozen=True, kw_only=True)
class SeenEvent:
    """One event of a conversation, in its final form. Wherever it is read, it must come out the same."""

    id: str
    kind: SeenKind
    text: str = ""  # a message, an action's command, a tool's output, or a status
    tool: str | None = None
    call_id: str | None = None  # of an action and its result: the id that the provider gave the call
    parent: str | None = None  # the event that it follows, where the log is a tree
    note: Note | None = None
    ok: bool | None = None  # whether a result tells the model that its tool succeeded; None if it does not say
    native_kind: str = ""  # the agent's own name for it
    timestamp: str = ""
    exit_code: int | None = None  # of a command; -1 if it has not ended
    aside: str = ""  # beside a message's text: the model's reasoning, and what the server added for the model
    cause: str | None = None  # the restart or interrupt that a tool's error tells of
    turn: str | None = None  # the same for all actions of one answer of the model
    unreachable: bool = False  # a result that says that the tool's own server could not be reached
    in_background: bool = False  # another thread stores it, so it has no fixed place among the others

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not isinstance(self.text, str):
            raise TypeError(f"an event's id and text are strings, and not {self.id!r:.40} and {self.text!r:.40}")
        check_word("kind of event", self.kind, _SEEN_KINDS)
        check_word("note", self.note, _NOTES)
        if not isinstance(self.ok, bool | None):
            raise TypeError(f"an event's `ok` is True, False or None, and not {self.ok!r:.40}")
        self._check_status()

    # A subclass may tell more, by overriding what follows.

    def _check_status(self) -> None:
        if self.kind in ("status", "snapshot"):
            check_word("status", self.text, STATUSES)

    @property
    def storable(self) -> bool:
        return self.kind not in _NEVER_STORED

    @property
    def frame_kind(self) -> FrameKind:
        return _NEVER_STORED.get(self.kind, "durable")

    @property
    def source(self) -> str:
        return {"user_message": "user", "agent_message": "agent", "action": "agent"}.get(self.kind, "environment")

    @property
    def size_bytes(self) -> int:
        return len(self.text.encode(errors="replace"))

    @property
    def gist(self) -> str | None:
        """Return a digest that is equal for two actions, two results or two answers that say the same."""
        if self.kind in ("agent_message", "action", *RESULT_KINDS) or self.note == "prompt":
            return short_digest([self.tool, self.text])
        return None

    def report(self) -> Report | None:
        """Return what it tells of a hook, a goal or a condensation. The caller says where and when."""
        return None

    def settings(self) -> dict[str, str]:
        """Return the conversation's settings, as far as it shows them."""
        return {}

    def digest(self, *, whole: bool) -> str:
        """Return a digest of the event; without `whole`, only of what two releases must agree on."""
        return short_digest([self.kind, self.text, self.tool, self.call_id, self.parent])

    def point_kinds(self) -> tuple[str, ...]:
        """Return every KIND by which a point may name this event."""
        if not self.storable:
            return (self.frame_kind, self.native_kind)
        group = ("message",) if self.kind.endswith("_message") else ("result",) if self.kind in RESULT_KINDS else ()
        return tuple(filter(None, (self.kind, *group, "event", self.native_kind)))


@dataclass(frozen=True)
class RawFrame:
    """One message of a stream. A server-sent event has its `data` in `text`."""

    transport: str
    text: str
    event: str = ""
    id: str = ""


@dataclass(frozen=True, kw_only=True)
class SeenFrame:
    """What a frame means. `durable` carries a stored event, and `transient` one that is not, such as a status."""

    kind: FrameKind
    event: SeenEvent | None = None
    position: int | None = None  # the event's place in the log, from 0; for `sync`, the last place of the replay
    text: str = ""  # what a `delta` adds
    item: str | None = None  # the id of the event that a delta will become
    attempt: int | None = None

    def __post_init__(self) -> None:
        check_word("kind of frame", self.kind, FRAME_KINDS)

    def point_kinds(self) -> tuple[str, ...]:
        own = self.event.point_kinds() if self.event and self.kind == "durable" else ()
        return tuple(dict.fromkeys((*own, self.kind)))


@dataclass(frozen=True, kw_only=True)
class SeenAnswer:
    conversation_id: str | None = None  # of a create or a fork, if the server chose it
    events: Sequence[SeenEvent] | None = None  # of a history: one page, oldest first
    more: bool = False  # another page follows
    status: StatusName | None = None  # of a status call
