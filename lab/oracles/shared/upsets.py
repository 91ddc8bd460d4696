"""What may rightly change all that a conversation held before it, and nothing that comes after it."""

from lab.history.facts import Call, Fact, Fault
from lab.history.history import History
from lab.oracles.shared.context import END, lineage


def damage(history: History, conversation: str) -> list[Fault]:
    return [each for each in history.faults if (each.kind, each.conversation) == ("damage", conversation)]


def last_damage(history: History, conversation: str) -> int:
    """Return the record after which all that is stored is as the agent wrote it."""
    return max((each.seq for each in damage(history, conversation)), default=0)


def upsets(history: History, conversation: str, *, navigation: bool = True) -> list[Fact]:
    """Return the calls to routes that the lab does not know, the files that it damaged, and the moves to a branch.

    A fork has those of its source from before it was made.
    """
    found: list[Fact] = []
    until = END
    for name in lineage(history, conversation):
        moves = history.calls_for(name, "navigate") if navigation else []
        found += [each for each in (*history.unknown_writes(name), *moves, *damage(history, name)) if each.seq < until]
        until = history.conversation(name).seq
    return sorted(found, key=lambda each: each.seq)


def first_unknown_write(history: History, *conversations: str) -> int:
    """Return the first call to a route that the lab does not know."""
    return min((call.seq for name in conversations for call in history.unknown_writes(name)), default=END)


def first_upset(history: History, conversation: str) -> int:
    """Return the first upset that may change how a conversation goes on. A move to a branch cannot."""
    return min((each.seq for each in upsets(history, conversation, navigation=False)), default=END)


def end_of(upset: Fact) -> int:
    return (upset.end_seq or END) if isinstance(upset, Call) else upset.seq


def next_upset(history: History, conversation: str, seq: int) -> int:
    """Return the record up to which what happened at `seq` can be judged."""
    return min((each.seq for each in upsets(history, conversation) if end_of(each) >= seq), default=END)


def is_upset(history: History, conversation: str, first: int, last: int) -> bool:
    return next_upset(history, conversation, first) <= last
