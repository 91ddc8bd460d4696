"""With healthy storage, a request gets an answer, and not a server error."""

import re

from lab.history.facts import Call, Wait
from lab.history.history import History
from lab.history.kinds import WAITING
from lab.oracles.isolation.interference import health_stall, is_passing_load
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import (
    END,
    all_requests,
    database_faults,
    describe_call,
    last_status,
    mistaken_setting,
    provider_failed,
    reports_a_fault,
    was_put_to_agent,
)
from lab.oracles.shared.ownership import deposed
from lab.oracles.shared.stalls import (
    IDLE_SILENCE_S,
    interference,
    link_broken,
    server_held,
    silence_after_excuses,
    stalled_calls,
    undecided_calls,
    was_idle,
)
from lab.oracles.shared.subagents import actor_of

_DELIBERATE = (501, 503)  # not implemented, and not available: both are answers
_GIST_WORDS = 4
_HEALTH_CPU_S = 10.0  # several times what a server's first run spends on loading code


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=any(call.outcome == "ok" and was_put_to_agent(call) for call in history.calls))
    expected = {each.call for each in history.expectations if each.wanted == each.seen}
    for call in history.calls:
        if (call.status or 0) >= 500 and call.status not in _DELIBERATE:
            sets_up = call.op in ("create", "send", "queue") and call.seq not in expected
            if sets_up and (reason := mistaken_setting(history, call.conversation, call.end_seq or 0, call.answer)):
                judgement.blocked.append(reason)
            elif call.seq not in expected and not _excused(history, call):
                message = f"{describe_call(call)} gave {call.status}: {quoted(call.answer)}."
                how = {
                    "error": _gist(call.answer),
                    "cause": call.cause,
                    "of": "deleted" if _was_deleted(history, call) else None,
                    "status": "504" if call.status == 504 else None,
                }
                judgement.flag(
                    "server-error", message, call, call.end_seq, op=call.op, run=_run_stage(history, call), **how
                )
        elif call.op == "status" and call.outcome == "ok":
            _check_status(history, call, judgement)
        elif call.error == "reset":
            _check_dropped(history, call, judgement)
    _check_silences(history, judgement)
    for wait in history.waits:
        if wait.what == "health":
            _check_health(history, wait, judgement)
    judgement.blocked += undecided_calls(history, interfered=False)
    return judgement


def _was_deleted(history: History, call: Call) -> bool:
    ends = [each for each in history.calls_of(call.conversation, "create", "delete") if each.ended_before(call.seq)]
    return [each.op for each in ends if each.outcome == "ok"][-1:] == ["delete"]


def _check_silences(history: History, judgement: Judgement) -> None:
    stalls = list(stalled_calls(history))
    for stall in stalls:
        call, wait = stall.call, stall.wait
        if interference(history, call.conversation, wait.seq):
            continue
        thinking = [r for r in all_requests(history, call.conversation) if r.seq < call.seq and r.open_at(wait.seq)]
        said = f"{describe_call(call)} had no answer after {wait.seconds:.1f} s"
        if thinking and stall.lasted_through(thinking[0]):
            message = f"{said}: it waited for the model."
            judgement.flag("waits-for-model", message, thinking[0], call, wait, op=call.op, actor=actor_of(thinking[0]))
        elif call.error == "timeout" and wait.seconds >= IDLE_SILENCE_S:
            judgement.flag("unanswered", f"{said}, with no tool running.", call, wait, op=call.op)
    last_waits = {wait.ref: wait for wait in history.waits if wait.what == "answer"}
    judged = {stall.call.seq for stall in stalls if stall.wait is last_waits[stall.call.seq]}
    for call in history.calls:
        if call.error == "timeout" and call.seq in last_waits.keys() - judged:
            wait = last_waits[call.seq]
            if silence_s := silence_after_excuses(history, call, wait):
                message = (
                    f"{describe_call(call)} still had no answer {silence_s:.1f} s after all that held it was over."
                )
                judgement.flag("unanswered", message, call, wait, op=call.op)


def _check_dropped(history: History, call: Call, judgement: Judgement) -> None:
    """Flag a connection that a living server closed with no answer. A server that ends by itself blocks the run."""
    life = history.life(call.server, call.seq)
    if not (life and life.ready_seq and life.ready_seq < call.seq):  # a proxy in front of no server hangs up
        return
    if not (history.obstacles or link_broken(history, call) or server_held(history, call.seq, call.end_seq or 0)):
        message = f"{describe_call(call)} had its connection closed, with no answer."
        judgement.flag("unanswered", message, call, call.end_seq, op=call.op, connection="closed")


def _check_health(history: History, wait: Wait, judgement: Judgement) -> None:
    """Flag a silent health route. A stall that someone's trouble explains is a matter of isolation."""
    if server_held(history, wait.began_seq, wait.seq) or health_stall(history, wait):
        return
    said, silence_s = f"had no answer for {wait.seconds:.1f} s", wait.seconds - wait.lag_s
    if not wait.met or wait.server_cpu_s >= _HEALTH_CPU_S or (was_idle(wait) and silence_s >= IDLE_SILENCE_S):
        lost = any(deposed(history, each.name, wait.subject, wait.seq) for each in history.conversations)
        server = "deposed-and-busy" if lost and is_passing_load(history, wait) else None
        judgement.flag("unanswered", f"The health route {said}.", wait, op="health", server=server)
    elif silence_s >= IDLE_SILENCE_S:
        judgement.unjudged.append(f"the health route {said}, while the server used {wait.server_cpu_s:.1f} s of CPU")


def _run_stage(history: History, call: Call) -> str | None:
    """Return `ending` if the run came to its own end during the call, or `starting` if it had yet to begin.

    A server that has lost the conversation fails each run at its first write, and cannot say so.
    """
    name = call.conversation or ""
    ends = (each for each in history.statuses_of(name) if each.status in ("finished", "error", WAITING))
    if any(call.open_at(each.seq) and not each.snapshot for each in ends):
        return "ending"
    started = [each for each in history.starters(name) if each.server == call.server and each.ended_before(call.seq)]
    if not started:
        return None
    deletes = (each for each in history.calls_of(name, "delete") if each.outcome == "ok" and each.server != call.server)
    lost = any(each.seq < started[-1].seq for each in deletes) or deposed(history, name, call.server, started[-1].seq)
    if lost:
        return "ending"
    since = (each for each in history.statuses_of(name) if started[-1].seq < each.seq < (call.end_seq or END))
    at_rest = last_status(history, name, started[-1].seq) != "running"
    return "starting" if at_rest and all(each.snapshot for each in since) else None


def _excused(history: History, call: Call) -> bool:
    """Return whether a fault explains a 5xx. A call that asks the model may pass its failure on."""
    end = call.end_seq or call.seq
    failed = (request for request in all_requests(history, call.conversation) if provider_failed(request))
    if call.purpose in ("condense", "question") and any(call.open_at(request.seq) for request in failed):
        return True
    if any(fault.overlaps(call.seq, end) for fault in database_faults(history)):
        return True
    if call.is_turn and reports_a_fault(history, call):
        return True
    return any(
        (fault.kind in ("disk", "damage") and fault.seq < end and call.conversation in (None, fault.conversation))
        or (fault.kind == "disk" and call.op == "fork" and call.open_at(fault.seq))
        or (fault.kind == "stop" and fault.subject == call.server and fault.overlaps(call.seq, end))
        for fault in history.faults
    )


def _gist(error: str) -> str:
    """Return the first words of an error, less its ids, paths and numbers: enough to tell two causes apart."""
    words = [word.strip(".,:;'\"()") for word in error.lower().split()]
    return "-".join([word for word in words if re.fullmatch("[a-z_]{2,}", word)][:_GIST_WORDS]) or "unknown"


def _check_status(history: History, call: Call, judgement: Judgement) -> None:
    name, life = call.conversation or "", history.life(call.server, call.seq)
    logged = [each for each in history.statuses_of(name) if each.server == call.server and life and each.seq > life.seq]
    before = [each for each in logged if each.seq < call.seq and not each.snapshot]
    soon = {each.status for each in logged if each.seq > call.seq and each.t <= (call.end_t or 0) + 0.1}
    if before and call.answer not in (before[-1].status, *soon) and not deposed(history, name, call.server, call.seq):
        message = f"The status route says that {name!r} is {call.answer}, after its log said {before[-1].status}."
        judgement.flag("stale-status", message, before[-1], call.end_seq, logged=before[-1].status, says=call.answer)
