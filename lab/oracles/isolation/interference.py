"""One observer's or one conversation's trouble is nobody else's."""

from dataclasses import replace

from lab.history.facts import Request, Wait
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import describe_call, provider_failed, was_put_to_agent
from lab.oracles.shared.ownership import deposed
from lab.oracles.shared.stalls import (
    IDLE_SILENCE_S,
    Interference,
    hang,
    interference,
    server_held,
    stalled_calls,
    undecided_calls,
    was_idle,
)
from lab.oracles.shared.subagents import actor_of

_HEALTH_CPU_S = 1.5  # spent in one piece, with the health route waiting
_AFTERMATH_S = 1.0


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=_exercised(history))
    for stall in stalled_calls(history):
        call, cause = stall.call, interference(history, stall.call.conversation, stall.wait.seq)
        if cause and stall.lasted_through(cause.span):
            message = f"{describe_call(call)} had no answer after {stall.wait.seconds:.1f} s, while {cause.words}."
            circumstances = cause.circumstances | ({"of": None} if call.op in ("history", "read") else {})
            judgement.flag("call-stalled", message, cause.span, call, stall.wait, **circumstances)
    judgement.blocked += undecided_calls(history, interfered=True)
    for wait in history.waits:
        if wait.what == "health":
            _check_health(history, wait, judgement)
        elif wait.what == "caught_up":
            _check_observer(history, wait, judgement)
        elif (silence_s := hang(history, wait)) and (cause := interference(history, wait.conversation, wait.seq)):
            message = f"A run of {wait.conversation!r} got nowhere for {silence_s:.0f} s, while {cause.words}."
            judgement.flag("run-stalled", message, cause.span, wait, **cause.circumstances)
    return judgement


def _exercised(history: History) -> bool:
    probed = max((wait.seq for wait in history.waits if wait.what == "health"), default=0)
    return (
        any(provider_failed(request) and request.ended_before(probed) for request in history.requests)
        or any(was_put_to_agent(e) and interference(history, e.conversation, e.seq) for e in history.calls)
        or any(
            wait.what == "caught_up" and interference(history, wait.conversation, wait.seq, observer=wait.subject)
            for wait in history.waits
        )
    )


def _check_observer(history: History, wait: Wait, judgement: Judgement) -> None:
    socket = next((s for s in history.sockets if s.observer == wait.subject and s.open_at(wait.seq)), None)
    if wait.met or not socket or deposed(history, wait.conversation, socket.server, wait.seq):
        return
    cause = interference(history, wait.conversation, wait.seq, observer=wait.subject)
    late = any(frame.kind == "durable" and frame.seq > wait.seq for frame in history.frames_of(socket))
    if cause and (late or cause.kind.startswith("slow-")):
        message = f"Observer {wait.subject!r} was left behind for {wait.seconds:.0f} s, while {cause.words}."
        judgement.flag("observer-starved", message, cause.span, wait, by=cause.kind)


def _check_health(history: History, wait: Wait, judgement: Judgement) -> None:
    if cause := health_stall(history, wait):
        actor = actor_of(cause.span) if isinstance(cause.span, Request) else None
        server = "busy" if (cause.kind == "server-error" or actor) and is_passing_load(history, wait) else None
        message = f"The health route had no answer for {wait.seconds:.1f} s, {cause.words}."
        how = {"by": cause.kind, "actor": actor, "server": server, "calls": cause.calls}
        judgement.flag("health-stalled", message, cause.span, cause.span.end_seq, wait, **how)


def is_passing_load(history: History, wait: Wait) -> bool:
    """Return whether the server was at work during a stall of its health route, and answered again afterwards."""
    recovered = any(each.what == "health" and each.met and each.seq >= wait.seq for each in history.waits)
    return recovered and not was_idle(wait)


def health_stall(history: History, wait: Wait) -> Interference | None:
    """Return the trouble that kept the health route waiting too long, if any did.

    A server's first run loads much code, so CPU time counts only from the moment of a failure.
    """
    if server_held(history, wait.began_seq, wait.seq):
        return None
    began_t = wait.t - wait.seconds
    idle_too_long = was_idle(wait) and wait.seconds - wait.lag_s >= IDLE_SILENCE_S
    failures = [
        (request.end_t, Interference("provider-error", f"after the provider failed {request.conversation!r}", request))
        for request in filter(provider_failed, reversed(history.requests))
        if request.end_t is not None and request.end_t > began_t - _AFTERMATH_S
    ]
    # The server reports an error before it answers with it.
    failures[:0] = [
        (call.t, Interference("server-error", f"while a call ({call.op}) failed with {call.status}", call))
        for call in history.calls
        if (call.status or 0) >= 500 and (call.end_t or 0) > began_t - _AFTERMATH_S
    ]
    for t, cause in failures:
        if t < wait.t and (wait.server_cpu_s - max(0.0, t - began_t) >= _HEALTH_CPU_S or idle_too_long):
            return cause
    # What blocks a server may tell the lab of itself only after the question to the health route has gone out.
    during = (seq for seq in range(wait.began_seq, wait.seq) if idle_too_long)
    other = next(filter(None, (interference(history, None, seq) for seq in during)), None)
    return other and replace(other, words=f"while {other.words}")
