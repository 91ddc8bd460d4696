"""With healthy storage, a request gets an answer, and not a server error."""

import re

from lab.history.facts import Call
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.ownership import deposed
from lab.oracles.stalls import IDLE_SILENCE_S, interference, stalled_calls, undecided_calls

_DELIBERATE = (501, 503)  # not implemented, and not available: both are answers
_GIST_WORDS = 4


def judge(history: History) -> Judgement:
    judgement = Judgement(exercised=any(call.outcome == "ok" for call in history.calls))
    for call in history.calls:
        if (call.status or 0) >= 500 and call.status not in _DELIBERATE and not _excused(history, call):
            what = call.route if call.op in ("read", "write") else f"A {call.op} call"
            message = f"{what} gave {call.status}: {quoted(call.answer)}."
            judgement.flag("server-error", message, call, call.end_seq, op=call.op, error=_gist(call.answer))
        elif call.op == "status" and call.outcome == "ok":
            _check_status(history, call, judgement)
    for stall in stalled_calls(history):
        call, wait = stall.call, stall.wait
        if interference(history, call.conversation, wait.seq):
            continue
        thinking = [r for r in history.requests_of(call.conversation or "") if r.seq < call.seq and r.open_at(wait.seq)]
        said = f"A {call.op} call for {call.conversation!r} had no answer after {wait.seconds:.1f} s"
        if thinking and stall.lasted_through(thinking[0]):
            judgement.flag("waits-for-model", f"{said}: it waited for the model.", thinking[0], call, wait, op=call.op)
        elif call.error == "timeout" and wait.seconds >= IDLE_SILENCE_S:
            judgement.flag("unanswered", f"{said}, with no tool running.", call, wait, op=call.op)
    judgement.blocked += undecided_calls(history, interfered=False)
    return judgement


def _excused(history: History, call: Call) -> bool:
    end = call.end_seq or call.seq
    return any(
        (fault.kind in ("disk", "damage") and fault.seq < end and call.conversation in (None, fault.conversation))
        or (fault.kind == "disk" and call.op == "fork" and call.open_at(fault.seq))
        or (fault.kind == "stop" and fault.subject == call.server and fault.overlaps(call.seq, end))
        for fault in history.faults
    )


def _gist(error: str) -> str:
    """The first words of an error, less its ids, paths and numbers: enough to tell two causes apart."""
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
