"""What was acknowledged or published stays, in its place, and every surface tells the same history."""

from bisect import bisect_left

from lab.history.facts import Event, Frame, Read
from lab.history.history import History
from lab.history.kinds import CONTENT_KINDS
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, damaged, describe, disturbance, quoted_event, recovery, was_taken
from lab.oracles.shared.logs import check_branches
from lab.oracles.shared.machine import power_loss, wiped
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.ownership import creation, deposed
from lab.oracles.shared.rests import at_rest


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        _Log(history, conversation.name, judgement).check()
    return judgement


class _Log:
    def __init__(self, history: History, conversation: str, judgement: Judgement) -> None:
        self._history, self._name, self._judgement = history, conversation, judgement
        self._damaged = damaged(history, conversation)
        deleted = min((e.seq for e in history.calls_of(conversation, "delete") if e.outcome != "fail"), default=END)
        self._deleted = deleted
        self._disk, served = (
            [e for e in history.reads_of(conversation, via) if e.ended_before(deleted)] for via in ("disk", "rest")
        )
        # A deposed owner's stale answers are a matter of the lease.
        self._rest = [read for read in served if not deposed(history, conversation, read.server, read.end_seq or 0)]
        self._last = [reads[-1] for reads in (self._rest, self._disk) if reads]

    def check(self) -> None:
        has_all_reads = self._disk or not self._history.can("storage")
        self._judgement.exercised |= bool(self._rest and self._rest[-1].ids and has_all_reads)
        if (declared := self._history.conversation(self._name)).imported:
            self._check_parents(whole=declared.whole)
            if declared.whole:
                check_branches(self._history, self._name, self._judgement)
            return
        self._check_acknowledged()
        self._check_still_there()
        self._check_published()
        self._check_reads()
        self._check_rest_is_whole()
        self._check_readable()
        self._check_posts()
        self._check_replaced_files()

    def _flag(self, code: str, message: str, since: int, read: Read, **more: str | None) -> None:
        cause = disturbance(self._history, self._name, since, read.seq)
        more["recovery"] = recovery(self._history, cause)
        self._judgement.flag(code, message, since, cause.fact, read.end_seq, after=cause.kind, via=read.via, **more)

    def _check_parents(self, *, whole: bool) -> None:
        """Flag an event whose parent is not in the log. That is all that a log can say of itself."""
        children = [each for each in self._history.log(self._name) if each.parent and whole]
        self._judgement.exercised |= bool(children)
        if orphan := next((each for each in children if not self._history.event(self._name, each.parent)), None):
            message = f"The {describe(orphan)} follows an event that is not in the log."
            self._judgement.flag("lost", message, orphan, after="nothing", via="disk")

    def _check_acknowledged(self) -> None:
        sends = [call for call in self._history.calls_of(self._name, "send", "queue") if call.outcome == "ok"]
        sends = [call for call in sends if was_taken(self._history, call)]
        for read in self._last if self._history.target.stores_on_ack or at_rest(self._history, self._name) else ():
            events = (self._history.event(self._name, event_id) for event_id in (*read.ids, *self._damaged))
            texts = {event.text for event in events if event and event.kind == "user_message"}
            if lost := [call for call in sends if call.ended_before(read.seq) and call.text not in texts]:
                for overlap, send in Overlaps(self._history).firsts(self._name, lost).items():
                    message = f"The message {quoted(send.text)} was acknowledged, and {_surface(read)} lacks it."
                    self._flag("acknowledged-lost", message, send.seq, read, overlap=overlap)
                return

    def _check_still_there(self) -> None:
        """Flag a conversation that a power loss took whole, so that there is no read to compare."""
        history = self._history
        sends = [call for call in history.calls_of(self._name, "send", "queue") if call.outcome == "ok"]
        for call in history.calls_of(self._name, "history"):
            is_gone = call.status == 404 and call.ended_before(self._deleted)
            loss = wiped(history, self._name, call.seq) if is_gone else None
            if send := next((e for e in sends if loss and e.ended_before(loss.seq) and was_taken(history, e)), None):
                message = f"The message {quoted(send.text)} was acknowledged, and its conversation is gone."
                self._judgement.flag("acknowledged-lost", message, send, loss, call.end_seq, after="kill", via="rest")
                return

    def _check_published(self) -> None:
        """Flag a published event that is lost or changed. A state update is owed only if it came with a position."""
        sockets = [socket for socket in self._history.sockets if socket.conversation == self._name]
        frames = [frame for socket in sockets for frame in self._history.frames_of(socket) if frame.kind == "durable"]
        orphans: dict[bool, tuple[Frame, Event, Read]] = {}
        for read in self._last:
            digests = dict(zip(read.ids, read.digests, strict=True))
            for frame in frames:
                event = self._history.event(self._name, frame.event_id)
                if not event or frame.seq > read.seq or event.id in self._damaged:
                    continue
                promised = event.kind in CONTENT_KINDS or (frame.position is not None and event.kind != "other")
                if event.id not in digests and promised:
                    message = f"A socket was sent the {quoted_event(event)}, and {_surface(read)} lacks it."
                    self._flag("published-lost", message, frame.seq, read)
                    return
                stored = digests.get(event.id, frame.digest) or ""
                if stored == frame.digest:
                    continue
                # After a slash, a digest may have the id of the event's parent.
                if frame.digest != stored.partition("/")[0] + "/":
                    message = f"The {describe(event)} differs between a socket and {_surface(read)}."
                    self._flag("changed", message, frame.seq, read)
                    return
                orphans.setdefault(self._is_from_a_hook(event), (frame, event, read))
        for by_hook, (frame, event, read) in orphans.items():
            message = f"The {describe(event)} has a parent in {_surface(read)}, and had none on a socket."
            self._flag("changed", message, frame.seq, read, parent="missing", by="hook" if by_hook else None)

    def _is_from_a_hook(self, event: Event) -> bool:
        """Return whether an event is a hook's report, or a message that a hook may have added to."""
        hooks = [hook for hook in self._history.hooks if hook.conversation == self._name]
        is_message = event.kind == "user_message" or event.note == "prompt"
        return any(hook.event_id == event.id or (is_message and hook.moment in ("start", "message")) for hook in hooks)

    def _check_reads(self) -> None:
        """Flag a read that does not begin with the longest one that had ended before it began."""
        reads = sorted((*self._rest, *self._disk), key=lambda read: read.end_seq or 0)
        # The lab also reads files that are not synced yet, and that nobody was told of. A power loss may take those.
        owed = [read for read in reads if read.via == "rest" or not power_loss(self._history, read.seq, END)]
        ends = [read.end_seq or 0 for read in owed]
        longest: list[Read] = []
        for read in owed:
            longest.append(read if not longest or len(read.ids) >= len(longest[-1].ids) else longest[-1])
        for later in reads:
            before = bisect_left(ends, later.seq)
            if before and self._differs(longest[before - 1], later):
                return

    def _differs(self, earlier: Read, later: Read) -> bool:
        old, new = self._entries(earlier), self._entries(later)
        restarted = any(earlier.seq < life.seq < later.seq for life in self._history.servers)
        if earlier.via == "disk" and later.via == "rest" and not restarted:
            old = old[: len(new)]  # a file is on disk a moment before the server serves it
        if old == new[: len(old)]:
            return False
        # The history route promises the order of timestamps. In old releases that is not always the log's order.
        served = [read for read in (earlier, later) if read.via == "rest"]
        if served and all(read.by_time for read in served) and set(old) <= set(new):
            return False
        index = next(n for n, entry in enumerate(old) if new[n : n + 1] != [entry])
        event_id = old[index][0]
        code, what = "lost", "is missing from"
        if event_id in later.ids:
            is_in_place = new[index][0] == event_id
            code, what = ("changed", "has other content in") if is_in_place else ("moved", "has another place in")
        event = self._history.event(self._name, event_id)
        message = f"The {describe(event)}, seen in {_surface(earlier)}, {what} {_surface(later)} afterwards."
        self._flag(code, message, earlier.seq, later)
        return True

    def _entries(self, read: Read) -> list[tuple[str, str]]:
        entries = list(zip(read.ids, read.digests, strict=True))
        if read.via == "disk" and read is not self._disk[-1] and not self._damaged:
            # A folder that is listed while files are added to it may show a newer one without an older.
            gap = next((n for n, position in enumerate(read.positions) if position > n), len(entries))
            entries = entries[:gap]
        return [entry for entry in entries if entry[0] not in self._damaged]

    def _check_rest_is_whole(self) -> None:
        if len(self._last) < 2 or not at_rest(self._history, self._name):
            return
        rest, disk = self._last
        if rest.seq > self._history.waits_of(self._name, "settle")[-1].seq:
            served, log = {*rest.ids, *self._damaged}, self._history.log(self._name)
            if event := next((each for each in log if each.id not in served and each.kind != "state"), None):
                self._flag("not-served", f"The {describe(event)} is on disk, and not in the REST history.", 0, rest)
        if disk.unreadable and not self._damaged:
            self._flag("torn-file", f"The event file at position {disk.unreadable[0]} cannot be read.", 0, disk)

    def _check_readable(self) -> None:
        """Flag a history that gives a 5xx after a fault. Damage to another file than an event's excuses it."""
        only_events = all(self._history.event(self._name, subject) for subject in self._damaged)
        for call in self._history.calls_of(self._name, "history"):
            cause = disturbance(self._history, self._name, 0, call.seq)
            if (call.status or 0) >= 500 and only_events and cause.kind in ("kill", "stop", "damage"):
                message = f"The history cannot be read any more: {call.status} {quoted(call.answer)}."
                after = "damage" if self._damaged else cause.kind
                self._judgement.flag("unreadable", message, cause.fact, call.end_seq, after=after)
                return

    def _check_posts(self) -> None:
        posts = [post for post in self._history.posts if post.conversation == self._name]
        if delta := next((post for post in posts if post.kind == "delta"), None):
            message = "A webhook was posted a token delta, which is never stored."
            self._judgement.flag("webhook-transient", message, delta)
        for read in self._disk[-1:]:
            excused = {*read.ids, *self._damaged}
            for post in posts:
                event = self._history.event(self._name, post.event_id)
                if event and event.kind in CONTENT_KINDS and post.seq < read.seq and event.id not in excused:
                    message = f"A webhook was posted the {quoted_event(event)}, and the log lacks it."
                    self._flag("posted-lost", message, post.seq, read)
                    return

    def _check_replaced_files(self) -> None:
        """Flag a file that was once whole and is then seen torn or missing, as a crash would have left it."""
        whole: set[str] = set()
        made = creation(self._history, self._name)
        tried = self._history.conversation(self._name).forked_from or self._history.calls_of(self._name, "create")
        made_at = made.seq if made else END if tried else 0
        for file in self._history.stored_files:
            if file.conversation != self._name or file.kind in self._damaged:
                continue
            if file.seq < made_at:
                continue  # what a failed attempt to make the conversation wrote may be removed again
            if file.kind == "lease" and not file.writing and power_loss(self._history, 0, file.seq):
                continue  # every owner died with it
            if file.state == "whole":
                whole.add(file.kind)
                self._judgement.exercised |= file.writing
            elif file.kind in whole and (file.state, file.kind) != ("missing", "lease"):  # a lease may be given up
                when = "while it was being replaced" if file.writing else "when it was read"
                message = f"The {file.kind} file of {self._name!r} was {file.state} {when}."
                self._judgement.flag("torn-write", message, file, file=file.kind)
                return


def _surface(read: Read) -> str:
    return "the REST history" if read.via == "rest" else "the log on disk"
