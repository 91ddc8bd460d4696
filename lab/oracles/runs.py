"""With nothing held, a run ends within its configured timeouts and retries."""

from lab.history.facts import RUN_OPS, Conversation, Request, Span, Wait
from lab.history.history import History
from lab.oracles.context import disturbance
from lab.oracles.judgement import Judgement

_SLACK_S = 5.0  # beyond a configured timeout
_IDLE_SILENCE_S = 4.0  # from a server that used next to no CPU
_BUSY_SILENCE_S = 20.0  # from one that may merely be slow
_RETRIED = ("abort", "garbage", "error")


def judge(history: History) -> Judgement:
    judgement = Judgement()
    for conversation in history.conversations:
        name = conversation.name
        settles = history.waits_of(name, "settle")
        ran = [status.seq for status in history.statuses_of(name) if status.status == "running"]
        judgement.exercised |= bool(ran) and any(wait.met and wait.seq > ran[0] for wait in settles)
        for wait in settles:
            if (
                not wait.met
                and wait.reason in ("running", "starting")
                and _hung(history, conversation, wait, judgement)
            ):
                break
        _check_timeouts(history, conversation, judgement)
        _check_attempts(history, conversation, judgement)
    return judgement


def _holds(history: History, conversation: str) -> list[Span]:
    """Everything by which the lab may be keeping this conversation's run from ending."""
    points = [
        p
        for p in history.points
        if p.parked and (p.conversation in (None, conversation) or p.name.startswith("store/"))
    ]
    faults = [
        fault
        for fault in history.faults
        if fault.kind in ("freeze", "deafen") or (fault.kind in ("cut", "degrade") and fault.subject != "api")
    ]
    return [*points, *faults]


def _hung(history: History, conversation: Conversation, wait: Wait, judgement: Judgement) -> bool:
    name = conversation.name
    spans = [*_holds(history, name), *history.requests_of(name), *history.calls_of(name), *history.servers]
    moments = [span.end_t for span in spans if span.end_t is not None and span.ended_before(wait.seq)]
    moments += [event.t for event in history.events if event.conversation == name and event.seq < wait.seq]
    moments += [status.t for status in history.statuses_of(name) if status.seq < wait.seq]
    silence_s = wait.t - max(moments, default=wait.t - wait.seconds) - conversation.backoff_s - wait.lag_s
    needed_s = _IDLE_SILENCE_S if wait.server_cpu_s < 0.2 * wait.seconds else _BUSY_SILENCE_S
    if (
        silence_s < needed_s
        or any(hold.open_at(wait.seq) for hold in _holds(history, name))
        or _in_tool(history, name, wait)
    ):
        return False
    asked = [call for call in history.calls_of(name, *RUN_OPS) if call.seq < wait.seq]
    cause = disturbance(history, name, asked[-1].seq if asked else 0, wait.seq)
    code, what = (
        ("never-ends", "is still running")
        if wait.reason == "running"
        else ("never-starts", "was accepted and has not started")
    )
    message = f"A run of {name!r} {what} after {silence_s:.0f} s of silence, with nothing held."
    judgement.flag(code, message, *asked[-1:], cause.fact, wait, after=cause.kind)
    return True


def _in_tool(history: History, conversation: str, wait: Wait) -> bool:
    """A command of the schedule's own may take as long as it likes. An effect that is over may not."""
    born = max((life.seq for life in history.servers if life.seq < wait.seq), default=0)
    events = [event for event in history.events if event.conversation == conversation and event.seq < wait.seq]
    over = {event.call_id for event in events if event.kind != "action"}
    over |= {effect.call_id for effect in history.effects if effect.ended_before(wait.seq) and not effect.embedded}
    resumed = any(call.seq > born for call in history.calls_of(conversation, *RUN_OPS))
    return resumed and any(event.kind == "action" and event.call_id not in over for event in events)


def _check_timeouts(history: History, conversation: Conversation, judgement: Judgement) -> None:
    limit_s = conversation.timeout_s
    for request in history.requests_of(conversation.name):
        if limit_s is None or request.fault not in ("stall", "keepalive") or request.end_t is None:
            continue
        held = any(hold.overlaps(request.seq, request.end_seq or 0) for hold in _holds(history, conversation.name))
        open_s = request.end_t - request.t
        if open_s > limit_s + _SLACK_S and not held:
            message = (
                f"With a timeout of {limit_s:g} s, the server waited {open_s:.0f} s on a provider that had "
                "stopped answering."
            )
            judgement.flag("timeout-ignored", message, request, request.end_seq, fault=request.fault)
            return


def _check_attempts(history: History, conversation: Conversation, judgement: Judgement) -> None:
    """Failures in a row, with nothing asked of the conversation that could have begun another run."""
    asked = history.calls_of(conversation.name, *RUN_OPS, "write")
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
            judgement.flag("too-many-attempts", message, *failures, request)
            return
        failed = request.fault in _RETRIED or (request.status or 0) >= 500 or request.status == 429
        failures = [*failures, request] if failed else []
