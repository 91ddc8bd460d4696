"""A webhook gets every stored event, in order, and a receiver's trouble piles up nothing without bound."""

from lab.history.facts import Event, Post, ServerLife
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import END, describe, own_events
from lab.oracles.shared.ownership import several_servers
from lab.oracles.shared.upsets import last_damage
from lab.oracles.streams.sequence import compare

_MOST_WAITING = 1  # the receiver may not yet have seen that the server gave up on a post
_UNSTORED_PER_RUN = 4  # snapshots, which share the queue


def judge(history: History) -> Judgement:
    judgement = Judgement()
    lives = [life for life in history.servers if life.webhook_queue]
    if lives and several_servers(history):
        judgement.unjudged.append("with several servers, the lab cannot tell which of them owed the webhook an event")
        return judgement
    for life in lives:
        for conversation in history.conversations:
            if last_damage(history, conversation.name) < life.seq:
                _Posts(history, conversation.name, life, judgement).check()
    return judgement


class _Posts:
    """The events that one server process stored for one conversation, and what it posted."""

    def __init__(self, history: History, conversation: str, life: ServerLife, judgement: Judgement) -> None:
        self._history, self._name, self._life, self._judgement = history, conversation, life, judgement
        during = range(life.seq, min((each.seq for each in history.servers if each.seq > life.seq), default=END))
        own = {event.id for event in own_events(history, conversation)}
        self._stored = [event for event in history.log(conversation) if event.seq in during and event.id in own]
        self._posts = [post for post in history.posts if post.conversation == conversation and post.seq in during]
        self._taken: dict[str, Post] = {}
        for post in self._posts:
            if post.kind == "durable" and post.status < 300:
                self._taken.setdefault(post.event_id or "", post)
        self._troubles = [fault for fault in history.faults if fault.kind == "webhook"]

    def check(self) -> None:
        self._judgement.exercised |= bool(self._taken)
        self._check_order()
        self._check_complete()
        self._check_bounded()

    def _check_order(self) -> None:
        """Flag the first event that came late. A state update may, since a thread of its own stores and posts it."""
        stored = {event.id: event for event in self._stored if event.kind != "state"}
        if disorder := compare(stored, self._taken).late:
            late, ahead = next(iter(disorder.items()))
            message = f"The webhook got the {describe(stored[ahead])} before the {describe(stored[late])}."
            self._judgement.flag("out-of-order", message, self._taken[ahead], self._taken[late])

    def _check_complete(self) -> None:
        """Flag events that never came. After a clean stop all are due, and otherwise those before the last it took."""
        history, life = self._history, self._life
        stop = next((f for f in history.faults if f.kind == "stop" and f.seq > life.seq and life.open_at(f.seq)), None)
        is_clean = stop and life.end_seq and life.ending in ("code 0", "signal 15")
        if stop and (not is_clean or any(each.overlaps(stop.seq, life.end_seq or END) for each in self._troubles)):
            stop = None
        taken = [n for n, event in enumerate(self._stored) if event.id in self._taken and event.kind != "state"]
        due = self._stored if stop else self._stored[: max(taken, default=0)]
        owed = {event.id: event for event in due if stop or event.kind != "state"}
        missing = [owed[each] for each in compare(owed, self._taken).gaps]
        if missing and self._may_have_overflowed():
            self._judgement.unjudged.append(f"the webhook lacks {len(missing)} events that its queue may have dropped")
            return
        at_load = [event for event in missing if self._stored_at_load(event)]
        if at_load:
            message = f"The webhook never got the {describe(at_load[0])}, stored while {self._name!r} was being loaded."
            self._judgement.flag("missed-at-load", message, life, at_load[0])
        if missing := [event for event in missing if event not in at_load]:
            when = "by the time of a clean stop" if stop else "though it got later ones"
            message = f"The webhook lacks {len(missing)} events {when}; the first is the {describe(missing[0])}."
            at = "stop" if stop else "gap"
            self._judgement.flag("missing", message, missing[0], stop, stop and life.end_seq, at=at)

    def _may_have_overflowed(self) -> bool:
        runs = len(self._history.calls_of(self._name))
        return len(self._stored) + _UNSTORED_PER_RUN * runs > self._life.webhook_queue

    def _stored_at_load(self, event: Event) -> bool:
        """Return whether an event came before the server's first word on the conversation, when nothing subscribes."""
        if self._history.conversation(self._name).seq > self._life.seq:
            return False
        published = {e.event_id for e in self._history.frames if e.seq > self._life.seq and e.position is None}
        first = next((each for each in self._stored if each.id in self._taken or each.id in published), None)
        recovers = event.cause == "restart" or event.kind in ("status", "state")
        return recovers and (first is None or (event.position or 0) < (first.position or 0))

    def _check_bounded(self) -> None:
        if post := next((e for e in self._posts if e.kind != "conversation" and e.waiting > _MOST_WAITING), None):
            what = f"more events of {self._name!r} with {post.waiting} posts still unanswered"
            self._judgement.flag("piled-up", f"The webhook was posted {what}.", post)
        for fault in self._troubles:
            over = fault.end_seq or END
            kept = [e for e in self._stored if e.seq < over and e.id in self._taken and self._taken[e.id].seq > over]
            # A batch that is on its way has left the queue, and is no larger than the queue.
            if len(kept) > 2 * (queue := self._life.webhook_queue):
                message = f"The server kept {len(kept)} events for a webhook whose queue holds {queue}."
                self._judgement.flag("over-bound", message, fault, over, self._taken[kept[-1].id])
