"""With nothing held, a run ends within its configured timeouts and retries."""

from lab.history.facts import Conversation, Request
from lab.history.history import History
from lab.history.kinds import RUN_OPS
from lab.oracles.judgement import Judgement
from lab.oracles.shared.context import END, STOPS, disturbance, last_status, provider_failed, recovery
from lab.oracles.shared.overlaps import Overlaps
from lab.oracles.shared.rests import next_settle
from lab.oracles.shared.stalls import hang, holds, interference

_SLACK_S = 5.0  # beyond a configured timeout
_HANGS = {
    "running": ("never-ends", "is still running"),
    "starting": ("never-starts", "was accepted and has not started"),
}
_RETRIED = ("abort", "garbage", "error")


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        name = conversation.name
        ran = [status.seq for status in history.statuses_of(name) if status.status == "running"]
        judgement.exercised |= bool(ran) and any(w.met and w.seq > ran[0] for w in history.waits_of(name, "settle"))
        _check_hangs(history, name, judgement)
        _check_recovery(history, name, judgement)
        _check_timeouts(history, conversation, judgement)
        _check_attempts(history, conversation, judgement)
    return judgement


def _check_hangs(history: History, name: str, judgement: Judgement) -> None:
    for wait in history.waits_of(name, "settle"):
        if (silence_s := hang(history, wait)) and not interference(history, name, wait.seq):
            asked = [call for call in history.calls_of(name, *RUN_OPS) if call.seq < wait.seq]
            cause = disturbance(history, name, asked[-1].seq if asked else 0, wait.seq)
            code, what = _HANGS[wait.reason]
            message = f"A run of {name!r} {what} after {silence_s:.0f} s of silence, with nothing held."
            how = {"recovery": recovery(history, cause), "overlap": Overlaps(history).during(name, wait.seq, wait.seq)}
            judgement.flag(code, message, *asked[-1:], cause.fact, wait, after=cause.kind, **how)
            return


def _check_recovery(history: History, name: str, judgement: Judgement) -> None:
    """Flag a run that nobody cancelled, and that a server which takes up runs left stopped."""
    for fault in history.faults:
        life = history.life(fault.subject, fault.seq) if fault.kind in ("kill", "stop") else None
        rest = next_settle(history, name, fault.seq)
        if not (life and life.recovers and rest and last_status(history, name, fault.seq) == "running"):
            continue
        began = max((call.seq for call in history.starters(name) if call.seq < fault.seq), default=0)
        stopped = any(began < call.seq < rest.seq for call in history.calls_of(name, *STOPS))
        served = any(
            each.ready_seq and each.ready_seq < rest.seq and each.open_at(rest.seq) for each in history.servers
        )
        if served and not stopped and last_status(history, name, rest.seq) == "paused":
            message = f"A run of {name!r} was ended by a {fault.kind} of its server, and no other took it up."
            judgement.flag("never-resumed", message, began, fault, rest, after=fault.kind)


def _check_timeouts(history: History, conversation: Conversation, judgement: Judgement) -> None:
    limit_s = conversation.timeout_s
    for request in history.requests_of(conversation.name):
        if limit_s is None or request.fault not in ("stall", "keepalive") or request.end_t is None:
            continue
        held = any(hold.overlaps(request.seq, request.end_seq or 0) for hold in holds(history, conversation.name))
        open_s = request.end_t - request.t
        if open_s > limit_s + _SLACK_S and not held:
            message = (
                f"With a timeout of {limit_s:g} s, the server waited {open_s:.0f} s on a provider that had "
                "stopped answering."
            )
            judgement.flag("timeout-ignored", message, request, request.end_seq, fault=request.fault)
            return


def _check_attempts(history: History, conversation: Conversation, judgement: Judgement) -> None:
    """Flag more failed requests in a row than the configured attempts, with no call that began another run."""
    if not conversation.attempts:
        return
    asked = history.starters(conversation.name)
    failures: list[Request] = []
    for request in history.requests_of(conversation.name):
        if failures and any(
            call.overlaps(failures[0].seq, request.seq) and call.seq > failures[0].seq for call in asked
        ):
            failures = []
        if len(failures) == conversation.attempts:
            message = (
                f"With {conversation.attempts} attempt(s) configured, the provider was asked again after as many "
                "failures."
            )
            until = next((call.seq for call in asked if call.seq > request.seq), END)
            more = any(request.seq < each.seq < until for each in history.requests_of(conversation.name))
            as_retries = conversation.attempts > 1 and not (more and provider_failed(request))
            judgement.flag("too-many-attempts", message, *failures, request, over="one" if as_retries else None)
            return
        failed = request.fault in _RETRIED or (request.status or 0) >= 500 or request.status == 429
        failures = [*failures, request] if failed else []
