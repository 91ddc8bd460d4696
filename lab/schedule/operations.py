"""The operations that generated schedules are made of, and the situations in which they meet a conversation."""

from lab.history.kinds import WAITING

Pair = tuple[str, str]

AT_REST = ("idle", "finished", "paused", "error", WAITING)
SITUATIONS = (*AT_REST, "thinking", "streaming", "tool", "missing")
CALLS = (
    "create",
    "send",
    "queue",
    "run",
    "interrupt",
    "pause",
    "approve",
    "reject",
    "confirm",
    "history",
    "fork",
    "delete",
)
OPERATIONS = (*CALLS, "reconnect", "restart", "stop", "takeover")


def applies(situation: str, op: str) -> bool:
    return situation != "missing" or op not in ("reconnect", "takeover")
