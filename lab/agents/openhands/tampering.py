"""Negative controls that tamper with the real server's frames on their way to an observer.

Each is given one connection's frames in turn. It returns what to forward in a frame's place, or None to leave
it alone, and is used up once it has changed something.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from faultlab import SeenFrame, Tamper
from lab.agents.openhands.wire import read_frame


@dataclass
class Connection:
    """What one connection has carried so far."""

    transport: str
    replay_end: int = -1
    last_durable: str | None = None
    last_position: int = -1
    seam: bool = False  # the frame in hand is the first after a replay that held something

    def tamper(self, control: "FrameTamper", text: str) -> list[str] | None:
        frame = read_frame(text, self.transport)
        self.seam = self.last_position == self.replay_end >= 0 and frame.kind in ("durable", "transient")
        changed = control(self, frame, text)
        if frame.kind == "sync" and frame.position is not None:
            self.replay_end = frame.position
        if frame.kind == "durable" and frame.position is not None:
            self.last_durable, self.last_position = text, frame.position
        return changed


FrameTamper = Callable[[Connection, SeenFrame, str], list[str] | None]


def _omit_replayed_event(seen: Connection, frame: SeenFrame, text: str) -> list[str] | None:
    replayed = frame.kind == "durable" and frame.position is not None and frame.position < seen.replay_end
    return [] if replayed else None


def _cursor_on_transient(seen: Connection, frame: SeenFrame, text: str) -> list[str] | None:
    if frame.kind != "transient" or seen.replay_end < 0:
        return None
    return [json.dumps(json.loads(text) | {"type": "durable", "seq": max(seen.replay_end, seen.last_position) + 1})]


def _duplicate_at_seam(seen: Connection, frame: SeenFrame, text: str) -> list[str] | None:
    return [seen.last_durable, text] if seen.seam and seen.last_durable else None


def _drop_abort(seen: Connection, frame: SeenFrame, text: str) -> list[str] | None:
    return [] if frame.kind == "item_aborted" else None


def _abort_after_answer(seen: Connection, frame: SeenFrame, text: str) -> list[str] | None:
    if seen.transport != "session" or not frame.event or frame.event.kind != "agent_message":
        return None
    return [text, json.dumps({"type": "item_aborted", "item_id": frame.event.id, "reason": "planted"})]


def _omit_legacy_event(seen: Connection, frame: SeenFrame, text: str) -> list[str] | None:
    return [] if seen.transport == "legacy" and frame.event and frame.event.kind == "user_message" else None


def _alter_event(seen: Connection, frame: SeenFrame, text: str) -> list[str] | None:
    if frame.kind != "durable" or not frame.event or frame.event.kind != "user_message" or not frame.event.text:
        return None
    return [text.replace('"text":"', '"text":"not ', 1)]


FRAME_TAMPERS: Mapping[str, FrameTamper] = {
    "omit-replayed-event": _omit_replayed_event,
    "cursor-on-transient": _cursor_on_transient,
    "duplicate-at-seam": _duplicate_at_seam,
    "drop-abort": _drop_abort,
    "abort-after-answer": _abort_after_answer,
    "omit-legacy-event": _omit_legacy_event,
    "alter-event": _alter_event,
}


def _on_a_connection(control: FrameTamper, transport: str) -> Tamper:
    return partial(Connection(transport).tamper, control)


TAMPERS = {name: partial(_on_a_connection, control) for name, control in FRAME_TAMPERS.items()}
