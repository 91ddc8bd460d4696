"""One observer's or one conversation's trouble is nobody else's."""

from lab.history.facts import Request, Wait
from lab.history.history import History
from lab.oracles.judgement import Judgement
from lab.oracles.ownership import deposed
from lab.oracles.stalls import IDLE_SILENCE_S, hang, interference, server_held, stalled_calls, undecided_calls, was_idle

_HEALTH_CPU_S = 1.5  # spent in one piece, with the health route waiting
_AFTERMATH_S = 1.0


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=_exercised(history))
    for stall in stalled_calls(history):
        call, cause = stall.call, interference(history, stall.call.conversation, stall.wait.seq)
        if cause and stall.lasted_through(cause.span):
            message = (
                f"A {call.op} call for {call.conversation!r} had no answer after {stall.wait.seconds:.1f} s, while "
                f"{cause.words}."
            )
            judgement.flag("call-stalled", message, cause.span, call, stall.wait, by=cause.kind)
    judgement.blocked += undecided_calls(history, interfered=True)
    for wait in history.waits:
        if wait.what == "health":
            _check_health(history, wait, judgement)
        elif wait.what == "caught_up":
            _check_observer(history, wait, judgement)
        elif (silence_s := hang(history, wait)) and (cause := interference(history, wait.conversation, wait.seq)):
            message = f"A run of {wait.conversation!r} got nowhere for {silence_s:.0f} s, while {cause.words}."
            judgement.flag("run-stalled", message, cause.span, wait, by=cause.kind)
    return judgement


def _failed(request: Request) -> bool:
    return (request.status or 0) >= 400 or request.fault in ("abort", "garbage", "error")


def _exercised(history: History) -> bool:
    probed = max((wait.seq for wait in history.waits if wait.what == "health"), default=0)
    return (
        any(_failed(request) and request.ended_before(probed) for request in history.requests)
        or any(call.status and interference(history, call.conversation, call.seq) for call in history.calls)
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
    """A server's first run loads much code, so CPU time counts only from the moment that a provider failed it."""
    if server_held(history, wait.began_seq, wait.seq):
        return
    began_t, stalled_s = wait.t - wait.seconds, wait.seconds - wait.lag_s
    said = f"The health route had no answer for {wait.seconds:.1f} s"
    for request in filter(_failed, history.requests):
        if request.end_t is not None and began_t - _AFTERMATH_S < request.end_t < wait.t:
            before_s = max(0.0, request.end_t - began_t)
            if wait.server_cpu_s - before_s >= _HEALTH_CPU_S or (was_idle(wait) and stalled_s >= IDLE_SILENCE_S):
                message = f"{said} after the provider failed {request.conversation!r}."
                judgement.flag("health-stalled", message, request.end_seq, wait, by="provider-error")
                return
    cause = interference(history, None, wait.began_seq)
    if cause and was_idle(wait) and stalled_s >= IDLE_SILENCE_S:
        judgement.flag("health-stalled", f"{said}, while {cause.words}.", cause.span, wait, by=cause.kind)
