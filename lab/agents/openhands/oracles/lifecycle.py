"""A small model of one conversation, written from the server's documentation and sharing none of its code.

`after` gives every state that an input may lead to, the usual one first. The generator of schedules follows that
one, and the oracle of MODEL-001 follows them all. No states at all means that the model has no opinion.
"""

from dataclasses import dataclass, replace

from faultlab import kinds


@dataclass(frozen=True)
class State:
    status: str = "idle"  # or missing, before a create and after a delete
    confirms: bool = False
    unseen: bool = False  # a message came while the model was thinking
    pausing: bool = False  # a pause was asked for, and the run has not stopped yet


def answer(state: State, op: str) -> str:
    """Return what a call should get: `ok`, `conflict` (409) or `refused` (any other 4xx)."""
    if state.status == "missing":
        return "ok" if op == "create" else "refused"
    return "conflict" if op == "run" and state.status == "running" else "ok"


def after(state: State, happening: str) -> tuple[State, ...]:
    """Return the states that a happening may lead to.

    It is a call, a `kill` or `stop` of the server, or the provider's `asked`, then `text`, `calls` or `failure`.
    """
    if happening == "delete":
        return (State("missing"),)
    if state.status == "missing":
        return (replace(state, status="idle") if happening == "create" else state,)
    return _while_running(state, happening) if state.status == "running" else _at_rest(state, happening)


def _to(state: State, *statuses: str) -> tuple[State, ...]:
    return tuple(state if each == "running" else State(each, state.confirms) for each in statuses)


def _at_rest(state: State, happening: str) -> tuple[State, ...]:
    status = state.status
    if happening == "send" or (happening in ("run", "approve") and status != "finished"):
        status = "running"
    elif (happening, status) in (("queue", "finished"), ("queue", "stuck"), ("reject", kinds.WAITING)):
        status = "idle"
    elif happening in ("pause", "interrupt") and status == "idle":
        status = "paused"
    return (replace(state, status=status),)


def _while_running(state: State, happening: str) -> tuple[State, ...]:
    goes_on = ("running",) if state.unseen else ()
    halts = ("paused",) if state.pausing else ()
    match happening:
        case "send" | "queue":
            return () if state.pausing else (replace(state, unseen=True),)
        case "pause":
            return (replace(state, pausing=True),)
        case "interrupt" | "stop":
            return _to(state, "paused")
        case "kill":
            return _to(state, "error", *halts)
        case "asked":
            return (state, replace(state, unseen=False)) if state.unseen else (state,)  # a retry lacks the message
        case "text":
            return _to(state, *goes_on, "finished", *halts)
        case "calls" if state.confirms:
            return _to(state, *goes_on, kinds.WAITING, *halts)
        case "calls":
            return _to(state, *(halts or ("running",)))
        case "failure":
            return _to(state, "error", "running", *halts)  # it may be tried again
    return (state,)
