"""What a fault at a point would leave behind, so that a sweep can play one of the points that leave the same.

It is worked out from the clean run, and only as far as the lab can see. Two turns that go the same way count as the
same, but for the first. So this is a good guess and no proof, and a sweep lists the points that it leaves out.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from lab.history.facts import Point
from lab.history.history import History

_BOOKKEEPING = ("marker", "state", "lease", "meta", "base_state")  # the writes that hold no event of the conversation
_WAIT_FOR_A_TOOL = ("pause", "message", "reject")


@dataclass(frozen=True)
class _Progress:
    """How far the conversation has got since the model was last asked."""

    turn: Hashable  # which call and which request it belongs to
    calls: int  # of tools, in that request's answer
    effects: int  # that have happened
    stored: tuple[str, ...]  # the kinds of the events that have been written
    saved: bool  # its state has been written after the last of them


def _kind(point: Point) -> str:
    """Return the file that is written, or the frame that is held."""
    return point.name.split("/")[-1].partition("#")[0]


def _place(point: Point) -> str:
    """Return a point's name without counts, and without the name of an effect or a conversation."""
    family, *rest = re.sub(r"#\d+", "", point.name).split("/")
    if family == "provider":
        return "streaming" if "chunk" in rest else "thinking"
    return family if family == "store" else f"{family}/{rest[-1]}"


def _progress(history: History, point: Point) -> _Progress:
    name, now = point.conversation, point.seq
    requests = [request for request in history.requests if request.conversation == name and request.seq < now]
    since = requests[-1].seq if requests else 0
    calls = [call for call in history.calls if call.seq < now and call.op not in ("history", "status")]
    writes = [each for each in history.points if each.conversation == name and since < each.seq < now]
    kinds = [_kind(write) for write in writes if _place(write) == "store" and not write.racing]
    kinds = [kind for kind in kinds if kind == "base_state" or kind not in _BOOKKEEPING]
    is_asking = _place(point) in ("thinking", "streaming")
    return _Progress(
        turn=(name, len(calls), min(len(requests), 2), requests[-1].actor if requests else None),
        calls=0 if is_asking else sum(call.request == since for call in history.tool_calls),
        effects=sum(since < (effect.happened_seq or 0) < now for effect in history.effects),
        stored=tuple(kind for kind in kinds if kind != "base_state"),
        saved=kinds[-1:] == ["base_state"],
    )


def state_left(history: History, point: Point, fault: str) -> Hashable:
    """Return a key that is equal for the points at which this fault leaves the same state."""
    progress, place = _progress(history, point), _place(point)
    if fault == "reconnect":  # the server's own progress matters to a client only through the frames
        return place
    if fault == "write":
        kind = _kind(point)
        if kind not in _BOOKKEEPING:
            return kind, progress
        # A failure goes to the caller who is waiting for that write, or else to the run.
        return kind, kind == "base_state" and tuple(call.op for call in history.calls if call.open_at(point.seq))
    if fault in ("restart", "takeover"):  # only what is on disk or in the world outlasts the server
        return progress.turn, progress.stored, progress.saved, progress.effects, place == "effect/before"
    results = any(kind not in ("system", "user_message", "status", "action") for kind in progress.stored)
    if fault in _WAIT_FOR_A_TOOL and history.target.tool_blocks_calls:  # it is taken up only between two steps
        in_tool = progress.calls and not results and place != "thinking"
        return progress.turn, progress.calls, "tool" if in_tool else place.replace("streaming", "thinking")
    if place == "streaming" and not any(not socket.own for socket in history.sockets):
        return place  # with no client to have seen it, half an answer is the same whichever it is
    return progress.turn, progress.calls, place, results, progress.effects


def likelihood(history: History, point: Point) -> int:
    """Rank a point. Most defects show between an effect and the saving of its result, and then around an action."""
    progress = _progress(history, point)
    if progress.effects and not progress.saved:
        return 3
    if progress.calls:
        return 2
    return 1 if _place(point) in ("thinking", "streaming") else 0
