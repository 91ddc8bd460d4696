"""What was odd in a run, and no contract accounted for. None of it changes a verdict."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from lab.history.facts import Call
from lab.history.history import History
from lab.oracles.judgement import quoted
from lab.oracles.shared.context import END, describe_call, disturbance, provider_failed, reports_a_fault, was_refused
from lab.oracles.shared.stalls import link_broken

_MOST = 50
_COUNTED = ("/marker", "/state", "/other", "/event", "/base_state", "/lease", "Event")


def oddities(history: History, accounted: Collection[int], from_oracles: Iterable[str]) -> list[str]:
    """List what was odd in a run. `accounted` are the records that are evidence of some violation."""
    found = [
        *from_oracles,
        *_calls(history, accounted),
        *_sockets(history, accounted),
        *_points(history),
        *_asides(history),
        *_settles(history, accounted),
    ]
    counts = Counter(found)
    said = [reason if count == 1 else f"{reason} ({count} times)" for reason, count in counts.items()]
    return said if len(said) <= _MOST else [*said[:_MOST], f"and {len(said) - _MOST} more; see `faultlab show`"]


def _calls(history: History, accounted: Collection[int]) -> Iterator[str]:
    expected = {each.call for each in history.expectations}
    for call in history.calls:
        if call.seq in expected or call.end_seq is None:
            continue
        if call.is_turn and call.outcome == "unknown" and reports_a_fault(history, call):
            continue
        what = _named(history, re.sub(r"^A(?=n? )", "a", describe_call(call)))
        if (was_refused(call) or call.busy) and call.end_seq not in accounted:
            how = "failed" if call.outcome == "unknown" else "was refused"
            how += f" with {call.status}" if call.status else ""
            yield f"{what} {how}" + (f": {quoted(_named(history, call.answer))}" if call.answer else "")
        elif call.error == "late":
            if not _has_a_planted_cause(history, call):
                yield f"{what} was accepted, and then failed: {quoted(_named(history, call.answer))}"
        elif call.error == "declined":
            yield f"{what} was not sent: {call.answer}"
        elif not call.answered and call.outcome != "ok" and call.seq not in accounted:
            yield f"{what} got no answer ({call.error}){_because(history, call)}"
        elif call.op == "write" and call.conversation and call in history.unknown_writes(call.conversation):
            yield f"the lab does not know what {what} does, so the model need not be shown what came before it"


def _has_a_planted_cause(history: History, call: Call) -> bool:
    """Return whether the provider failed between a call and the next that may have begun a run."""
    name = call.conversation or ""
    until = next((each.seq for each in history.starters(name) if each.seq > call.seq), END)
    return any(provider_failed(each) for each in history.requests_of(name) if call.seq < each.seq < until)


def _asides(history: History) -> Iterator[str]:
    for route in dict.fromkeys(each.route for each in history.effects if each.answer == "aside"):
        yield f"{route} holds no call's ${{n}}, as other requests of the tool do, so it is not counted as an effect"


def _settles(history: History, accounted: Collection[int]) -> Iterator[str]:
    for wait in history.waits:
        if wait.what == "settle" and not wait.met and wait.seq not in accounted:
            yield f"a `settle` gave up on {wait.conversation!r}: {wait.seen}"


def _named(history: History, text: str) -> str:
    """Put each conversation's name in the place of its id, so that two runs say the same."""
    for conversation in history.conversations:
        if conversation.id:
            text = text.replace(conversation.id, f"<{conversation.name}>")
    return text


def _because(history: History, call: Call) -> str:
    if link_broken(history, call):
        return ", with its link broken"
    ends = (
        f for f in history.faults if f.kind in ("kill", "stop", "freeze") and f.overlaps(call.seq, call.end_seq or 0)
    )
    if fault := next(ends, None):
        return f", at a {fault.kind} of the server"
    if not history.life(call.server, call.seq):
        return ", with its server down"
    return ", while it may rightly have waited for a tool, the model or a barrier"


def _sockets(history: History, accounted: Collection[int]) -> Iterator[str]:
    for socket in history.sockets:
        end = socket.end_seq
        if socket.own or end is None or end in accounted or socket.ending == "left":
            continue
        if (socket.resumes_by, socket.ending) == ("last-id", "closed"):  # it ends with its run
            continue
        faulted = any(each.subject == socket.observer and each.overlaps(socket.seq, end) for each in history.faults)
        if not (faulted or disturbance(history, socket.conversation, socket.seq, end).fact):
            how = " ".join(str(part) for part in (socket.ending, socket.code, socket.reason) if part)
            yield f"the socket of observer {socket.observer!r} ended with nothing done to it ({how})"


def _points(history: History) -> Iterator[str]:
    for point in history.points:
        if not (point.parked or point.barrier):
            continue
        if point.racing:
            yield f"the point {point.name} landed on a write that a timer or another thread makes, so it can move"
        elif point.moment and point.name != point.moment and point.name.partition("#")[0].endswith(_COUNTED):
            yield f"the point {point.name} can move when a racing write comes first; here it was {point.moment}"
