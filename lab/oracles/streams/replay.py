"""A stream with a cursor delivers exactly the stored events after its cursor, once each and in order."""

from lab.history.facts import Frame, Socket
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import END, catch_ups, damaged, describe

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
        delivered = self._check_durable()
        self._check_complete(delivered)
        self._check_not_replayed()
        self._check_survived(delivered)

    def _flag(self, code: str, what: str, *evidence: Frame | int | None, **circumstances: str | None) -> None:
        cursor = "live only" if self._socket.after is None else f"after {self._socket.after}"
        message = f"Observer {self._socket.observer!r}, connected {cursor}, {what}."
        self._judgement.flag(code, message, self._socket, *evidence, **circumstances)

    def _part(self, position: int) -> str | None:
        """Only a stream that says where its replay ends can tell. For another, it would be a matter of timing."""
        if not self._socket.syncs:
            return None
        return "replay" if position <= self._replay_end else "live"

    def _check_durable(self) -> dict[int, Frame]:
        delivered: dict[int, Frame] = {}
        highest = -1
        for frame in self._frames:
            position = frame.position
            if position is None or frame.kind == "sync":
                continue
            event = self._history.event(self._socket.conversation, frame.event_id)
            judged = frame.seq < self._read.seq and frame.event_id not in self._damaged
            if frame.kind != "durable" or (judged and event and event.kind == "other" and event.position is None):
                self._flag("cursor-on-transient", f"was given position {position} by a frame that is not stored", frame)
                continue
            if position in delivered:
                raced = position <= self._replay_end and event and event.seq > self._socket.seq  # unseen till then
                self._flag(
                    "duplicated",
                    f"got position {position} twice",
                    delivered[position],
                    frame,
                    part=self._part(position),
                    stored="while-connecting" if raced else None,
                    again=self._when_repeated(frame) if raced and highest >= self._replay_end else None,
                )
            elif position <= self._start and self._socket.after is not None:
                self._flag("before-cursor", f"got position {position}, which it already had", frame)
            elif position < highest:
                self._flag(
                    "out-of-order",
                    f"got position {position} after {highest}",
                    delivered[highest],
                    frame,
                    part=self._part(position),
                )
            elif judged and self._stored.get(position, frame.event_id) != frame.event_id and not self._damaged:
                self._flag(
                    "wrong-event",
                    f"got another event at position {position} than is stored there",
                    frame,
                    self._read.seq,
                )
            delivered.setdefault(position, frame)
            highest = max(highest, position)
        return delivered

    def _when_repeated(self, frame: Frame) -> str:
        """Say whether an event that was replayed came again at the seam, or on a socket that was already live.

        A socket is live from its first transient frame. What comes before that was kept back during the replay.
        """
        is_live = any(each.kind == "transient" and each.seq < frame.seq for each in self._frames)
        return "after-replay" if is_live else "at-seam"

    def _check_complete(self, delivered: dict[int, Frame]) -> None:
        """Up to the last position that it got, or that the lab waited for it to get."""
        waits = catch_ups(self._history, self._socket)
        due = max([*delivered, *(wait.ref for wait in waits if wait.ref is not None)], default=-1)
        missing = [position for position in self._stored if self._start < position <= due and position not in delivered]
        if missing:
            event = self._history.event(self._socket.conversation, self._stored[missing[0]])
            more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
            following = next((frame for position, frame in delivered.items() if position > missing[0]), None)
            proof = following or waits[-1].seq
            self._flag(
                "missing",
                f"never got the {describe(event)}{more}",
                self._sync,
                proof,
                self._read.seq,
                part=self._part(missing[0]),
            )

    def _check_not_replayed(self) -> None:
        """Live progress may overtake a replay, so only progress of an item that was already over is wrong."""
        over = {
            event.id
            for event in self._history.events
            if event.conversation == self._socket.conversation and event.seq < self._socket.seq
        }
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

    def _check_survived(self, delivered: dict[int, Frame]) -> None:
        """A slow consumer may be dropped, since it can come back. One that is dropped by an event cannot."""
        socket = self._socket
        unfinished = max(delivered, default=self._start) < self._replay_end
        if unfinished and socket.after is not None and socket.ending == "closed" and "too_large" in socket.reason:
            what = f"was closed ({socket.code} {socket.reason}) during its replay, as every reconnect will be"
            due = self._history.event(socket.conversation, self._stored.get(max(delivered, default=self._start) + 1))
            size = "over-4MiB" if due and due.size_bytes > 4 * 2**20 - _ENVELOPE_BYTES else None
            self._flag("replay-impossible", what, self._sync, socket.end_seq, reason=socket.reason, event=size)
