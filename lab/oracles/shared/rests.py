"""Where a conversation came to rest."""

from collections.abc import Iterator
from itertools import pairwise

from lab.history.facts import Request, Status, Wait
from lab.history.history import History
from lab.history.kinds import RUN_OPS
from lab.oracles.shared.context import disturbance


def at_rest(history: History, conversation: str) -> bool:
    """Return whether the conversation had settled, with nothing asked of it since, when its log was last read."""
    settles, read = history.waits_of(conversation, "settle"), history.last_read(conversation)
    if not settles or not settles[-1].met or read is None or read.seq < settles[-1].seq:
        return False
    asked = history.calls_of(conversation, *RUN_OPS, "queue", "reject", "write")
    return all(call.seq < settles[-1].seq for call in asked)


def next_settle(history: History, conversation: str, seq: int) -> Wait | None:
    """Return the first `settle` after a record, unless it gave up."""
    wait = next((wait for wait in history.waits_of(conversation, "settle") if wait.seq > seq), None)
    return wait if wait and wait.met else None


def next_rest(history: History, conversation: str, seq: int) -> Wait | None:
    """Return where the conversation next came to rest, if nothing was done to it or to its server before that."""
    rest = next_settle(history, conversation, seq)
    if not rest or len([life for life in history.servers if life.overlaps(seq, rest.seq)]) > 1:
        return None
    began = max((call.seq for call in history.starters(conversation) if call.seq < seq), default=0)
    return None if disturbance(history, conversation, began, rest.seq).fact else rest


def last_requests(history: History, conversation: str) -> Iterator[tuple[Request, list[Status], Wait]]:
    """Yield the last request of each run that came to rest undisturbed, with the statuses after it and that rest."""
    for request, following in pairwise([*history.requests_of(conversation), None]):
        rest = request and next_rest(history, conversation, request.seq)
        if request and rest and not (following and following.seq < rest.seq):
            yield request, [e for e in history.statuses_of(conversation) if request.seq < e.seq < rest.seq], rest
