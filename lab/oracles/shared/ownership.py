"""Which server a conversation belonged to, and when."""

from lab.history.facts import Call, Idle, Ownership, ServerLife
from lab.history.history import History


def deposed(history: History, conversation: str | None, server: str | None, seq: int) -> Ownership | None:
    """Return the reading of the lease that showed another server in the place of this one, if it still stands."""
    life, owned, found = history.life(server, seq), False, None
    for reading in history.ownership:
        if life and reading.conversation == conversation and life.seq < reading.seq <= seq:
            if reading.server == server:
                owned, found = True, None
            elif owned and reading.server:
                found = found or reading
    return found


def creation(history: History, conversation: str) -> Call | None:
    """Return the acknowledged call that made a conversation."""
    declared = history.conversation(conversation)
    calls = history.calls_of(declared.forked_from, "fork") or history.calls_of(conversation, "create")
    return next((call for call in calls if call.seq > declared.seq and call.outcome == "ok"), None)


def reloaded(history: History, first: int, last: int) -> ServerLife | None:
    """Return a server that may have loaded from disk, by `last`, what another had in memory at `first`."""
    lives = [life for life in history.servers if life.seq < last and not life.ended_before(first)]
    return lives[-1] if len(lives) > 1 else None


def carried_across(history: History, conversation: str, first: int, last: int) -> str | None:
    """Return what something that was set at `first` had to survive until `last`: a fork, a restart or an eviction."""
    declared = history.conversation(conversation)
    if declared.forked_from and first <= declared.seq:
        return "fork"
    if reloaded(history, first, last):
        return "restart"
    return "eviction" if eviction(history, conversation, first, last) else None


def eviction(history: History, conversation: str, first: int, last: int) -> Idle | None:
    """Return a time between two records in which the server dropped the conversation from memory, or may have."""
    idles = (each for each in history.idles if each.conversation == conversation and each.evicted is not False)
    return next((each for each in idles if first <= each.seq < last), None)


def several_servers(history: History) -> bool:
    return len({life.server for life in history.servers}) > 1
