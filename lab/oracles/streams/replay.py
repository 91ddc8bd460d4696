"""A stream with a cursor delivers exactly the stored events after its cursor, once each and in order."""

from lab.history.facts import Frame, Socket
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import END, catch_ups, damaged, describe
from lab.oracles.streams.sequence import compare

_PROGRESS = ("item_started", "delta", "item_aborted")
_ENVELOPE_BYTES = 1024  # what a frame may add to its event


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for socket in history.sockets:
        if socket.resumes_by == "cursor" and history.frames_of(socket) and history.last_read(socket.conversation):
            _Connection(history, socket, judgement).check()
    return judgement


class _Connection:
    def __init__(self, history: History, socket: Socket, judgement: Judgement) -> None:
        self._history, self._socket, self._judgement = history, socket, judgement
        self._frames = history.frames_of(socket)
        read = history.last_read(socket.conversation)
        assert read
        self._read = read
        self._stored = dict(zip(read.positions, read.ids, strict=True))
        self._damaged = damaged(history, socket.conversation)
        self._sync = next((frame for frame in self._frames if frame.kind == "sync"), None)
        self._replay_end = self._sync.position if self._sync and self._sync.position is not None else -1
        # A cursor past the end is accepted, and then everything new is delivered.
        self._start = self._replay_end if socket.after is None else min(max(socket.after, -1), self._replay_end)
        if not socket.syncs:  # then its replay is what was stored before it connected
            earlier = [self._history.event(socket.conversation, event_id) for event_id in read.ids]
            positions = (event.position or 0 for event in earlier if event and event.seq < socket.seq)
            self._replay_end = max(positions, default=-1)
            first = next((frame.position for frame in self._frames if frame.position is not None), END)
            # Nothing says what is owed after a cursor that the log had not reached.
            self._start = first - 1 if socket.after is None or socket.after > self._replay_end else socket.after

    def check(self) -> None:
        if self._sync is None and self._socket.syncs:
            if any(frame.kind == "durable" for frame in self._frames):
                self._flag("no-sync", "got events without being told where its replay ends", self._frames[0])
            return
        replays = self._socket.after is not None and (self._replay_end >= 0 or not self._socket.syncs)
        self._judgement.exercised |= replays and len(self._frames) > 1
        self._check_sequence()
        self._check_not_replayed()

    def _flag(self, code: str, what: str, *evidence: Frame | int | None, **circumstances: str | None) -> None:
        cursor = "live only" if self._socket.after is None else f"after {self._socket.after}"
        message = f"Observer {self._socket.observer!r}, connected {cursor}, {what}."
        self._judgement.flag(code, message, self._socket, *evidence, **circumstances)

    def _part(self, position: int) -> str | None:
        """Return `replay` or `live` for a position. Only a stream that says where its replay ends can tell."""
        if not self._socket.syncs:
            return None
        return "replay" if position <= self._replay_end else "live"

    def _check_sequence(self) -> None:
        """Flag gaps, repeats and disorder, up to the last position that it got, or that the lab waited for."""
        frames, waits = self._durable_frames(), catch_ups(self._history, self._socket)
        got = [position for position, _ in frames]
        first = dict(reversed(frames))
        due = max([*got, *(wait.ref for wait in waits if wait.ref is not None)], default=-1)
        found = compare(sorted({*got, *(each for each in self._stored if self._start < each <= due)}), got)
        repeats, trusted = set(found.repeats), 0 if self._damaged else self._read.seq
        for index, (position, frame) in enumerate(frames):
            if index in repeats:
                self._flag_repeat(position, first[position], frame, highest=max(got[:index]))
            elif position <= self._start and self._socket.after is not None:
                self._flag("before-cursor", f"got position {position}, which it already had", frame)
            elif (ahead := found.late.get(position)) is not None:
                what = f"got position {position} after {ahead}"
                self._flag("out-of-order", what, first[ahead], frame, part=self._part(position))
            elif frame.seq < trusted and self._stored.get(position, frame.event_id) != frame.event_id:
                what = f"got another event at position {position} than is stored there"
                self._flag("wrong-event", what, frame, self._read.seq)
        if gaps := found.gaps:
            event = self._history.event(self._socket.conversation, self._stored[gaps[0]])
            what = f"never got the {describe(event)}" + (f" and {len(gaps) - 1} more" if len(gaps) > 1 else "")
            proof = next((frame for position, frame in frames if position > gaps[0]), None) or waits[-1].seq
            self._flag("missing", what, self._sync, proof, self._read.seq, part=self._part(gaps[0]))
        self._check_survived(max(got, default=self._start))

    def _durable_frames(self) -> list[tuple[int, Frame]]:
        """Return the frames of stored events with their positions, and flag any other frame that has a position."""
        found = []
        for frame in self._frames:
            if (position := frame.position) is None or frame.kind == "sync":
                continue
            event = self._history.event(self._socket.conversation, frame.event_id)
            judged = frame.seq < self._read.seq and frame.event_id not in self._damaged
            if frame.kind != "durable" or (judged and event and event.kind == "other" and event.position is None):
                self._flag("cursor-on-transient", f"was given position {position} by a frame that is not stored", frame)
            else:
                found.append((position, frame))
        return found

    def _flag_repeat(self, position: int, first: Frame, frame: Frame, *, highest: int) -> None:
        """Flag a position that came twice. A socket is live from its first transient frame, and at the seam before."""
        event = self._history.event(self._socket.conversation, frame.event_id)
        raced = position <= self._replay_end and event and event.seq > self._socket.seq  # unseen till then
        is_live = any(each.kind == "transient" and each.seq < frame.seq for each in self._frames)
        how = {"part": self._part(position), "stored": "while-connecting" if raced else None}
        if raced and highest >= self._replay_end:
            how["again"] = "after-replay" if is_live else "at-seam"
        self._flag("duplicated", f"got position {position} twice", first, frame, **how)

    def _check_not_replayed(self) -> None:
        """Flag unstored frames in a replay. Live progress may overtake one, so only that of an ended item is wrong."""
        name, connected = self._socket.conversation, self._socket.seq
        over = {event.id for event in self._history.events if event.conversation == name and event.seq < connected}
        if frame := next((each for each in self._frames if each.kind in _PROGRESS and each.item in over), None):
            self._flag("progress-replayed", "got a progress frame of an item that had ended before it connected", frame)
        replayed = [
            each.seq
            for each in self._frames
            if each.kind == "durable" and each.position is not None and self._start < each.position <= self._replay_end
        ]
        early = next((each for each in self._frames if each.kind == "transient"), None)
        if self._socket.syncs and early and replayed and early.seq < replayed[0] and self._socket.after is not None:
            self._flag("transient-in-replay", "got a transient frame before its replay", early, replayed[0])

    def _check_survived(self, last: int) -> None:
        """Flag a socket that an event's size closed during its replay. Unlike a slow consumer, it cannot come back."""
        socket = self._socket
        too_large = socket.ending == "closed" and "too_large" in socket.reason
        if too_large and last < self._replay_end and socket.after is not None:
            what = f"was closed ({socket.code} {socket.reason}) during its replay, as every reconnect will be"
            due = self._history.event(socket.conversation, self._stored.get(last + 1))
            size = "over-4MiB" if due and due.size_bytes > 4 * 2**20 - _ENVELOPE_BYTES else None
            self._flag("replay-impossible", what, self._sync, socket.end_seq, reason=socket.reason, event=size)
