"""Silences that count against the server, and what else was going on during them.

A silence counts only while the lab holds nothing that could explain it, and a short one only if the server was
idle: one that is using its CPU may merely be on a slow machine.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from lab.history.facts import Call, Effect, Fact, Span, Wait
from lab.history.history import History
from lab.oracles.shared.context import END, all_requests, database_faults, running_actions
from lab.oracles.shared.tools import tool_call

IDLE_SILENCE_S = 4.0
BUSY_SILENCE_S = 20.0
_BRIEF_SILENCE_S = 1.2
IDLE_CPU_SHARE = 0.1
_AT_ONCE = ("history", "status", "pause", "interrupt", "confirm")  # these start no process and load no tool
_MANY_SOCKETS = 5  # the smallest pool of threads that Python gives a server


@dataclass(frozen=True)
class Interference:
    """Someone else's trouble, which must not become this conversation's."""

    kind: str
    words: str
    span: Span
    own: bool = False  # it is the conversation's own observer or webhook, which the conversation may wait for
    many: bool = False  # of reconnects
    calls: str | None = None  # `several-interrupted`, if the tool was one of several calls, and was interrupted

    @property
    def circumstances(self) -> dict[str, str | None]:
        sockets = "many" if self.many else None
        return {"by": self.kind, "of": "own" if self.own else None, "sockets": sockets, "calls": self.calls}


@dataclass(frozen=True)
class Stall:
    call: Call
    wait: Wait

    def lasted_through(self, cause: Span) -> bool:
        """Return whether the answer never came, or came only once the cause had gone."""
        return self.call.error == "timeout" or cause.ended_before(self.call.end_seq or 0)


def was_idle(wait: Wait) -> bool:
    return wait.server_cpu_s < IDLE_CPU_SHARE * wait.seconds


def server_held(history: History, first: int, last: int) -> bool:
    """Return whether the lab froze, parked or ended a server, or cut it off from its database, between two records."""
    spans: list[Span] = [each for each in history.faults if each.kind in ("freeze", "kill", "stop")]
    spans += [each for each in history.points if each.holds_server]
    spans += database_faults(history)
    return any(span.overlaps(first, last) for span in spans)


def holds(history: History, conversation: str | None) -> list[Span]:
    """Return everything of its own by which the lab may be keeping a conversation's run from ending."""
    points = [
        point
        for point in history.points
        if point.parked and not point.name.startswith("frame/")
        if point.conversation in (None, conversation) or point.holds_server
    ]
    faults = [each for each in history.faults if each.kind in ("freeze", "mcp") or each.subject == "provider"]
    return [*points, *faults, *database_faults(history)]


def interference(history: History, conversation: str | None, seq: int, *, observer: str = "") -> Interference | None:
    """Return what others were doing to the server at a record. `observer` is the one on whose behalf this is asked."""
    sockets = {each.observer: each for each in history.sockets if each.open_at(seq) and not each.own}
    sockets.pop(observer, None)
    slowed: list[tuple[str, Span]] = [
        (each.subject, each) for each in history.faults if each.kind in ("deafen", "degrade")
    ]
    slowed += [(p.name.split("/")[1], p) for p in history.points if p.parked and p.name.startswith("frame/")]
    for name, span in slowed:
        if name in sockets and span.open_at(seq):
            kind, own = f"slow-{sockets[name].transport}-observer", sockets[name].conversation == conversation
            return Interference(kind, f"observer {name!r} was not reading", span, own=own)
    for fault in history.faults:
        if fault.kind == "webhook" and fault.open_at(seq):
            words = "the webhook's receiver was " + ("slow" if fault.detail == "slow" else "refusing")
            return Interference("webhook", words, fault, own=conversation is not None)
    for effect in history.effects:
        if effect.conversation != conversation and effect.open_at(seq):
            knocked = sum(s.conversation == effect.conversation and effect.seq < s.seq < seq for s in history.sockets)
            words = f"a tool of {effect.conversation!r} was running" + " and sockets to it were opened" * bool(knocked)
            kind = "reconnects" if knocked else "neighbours-tool"
            if effect.via == "hook":
                words, kind = f"a hook of {effect.conversation!r} was running", "neighbours-hook"
            calls = "several-interrupted" if _interrupted_among_several(history, effect, seq) else None
            return Interference(kind, words, effect, many=knocked >= _MANY_SOCKETS, calls=calls)
    for request in history.requests:
        if request.conversation != conversation and request.open_at(seq):
            return Interference("neighbours-model", f"{request.conversation!r} was waiting for its model", request)
    return None


def _interrupted_among_several(history: History, effect: Effect, seq: int) -> bool:
    made = tool_call(history, effect.call_id)
    several = made and sum(call.request == made.request for call in history.tool_calls) > 1
    stops = history.calls_of(effect.conversation, "interrupt", "delete")
    return bool(several) and any(effect.seq < call.seq <= seq for call in stops)


def stalled_calls(history: History) -> Iterator[Stall]:
    """Yield each call that went unanswered for too long, with the longest wait that shows it."""
    return (each for each in _silences(history) if _conclusive(each.wait))


def undecided_calls(history: History, *, interfered: bool) -> Iterator[str]:
    """Yield a reason to block the run for each call that was given up on too soon to blame a busy server."""
    for call, wait in ((each.call, each.wait) for each in _silences(history) if not _conclusive(each.wait)):
        if call.error == "timeout" and bool(interference(history, call.conversation, wait.seq)) == interfered:
            yield (
                f"a {call.op} call was given up after {wait.seconds:.1f} s, while the server was using its CPU; "
                f"to tell a stall from a slow machine, its step needs a `within` of more than {BUSY_SILENCE_S:g}s"
            )


def _conclusive(wait: Wait) -> bool:
    return was_idle(wait) or wait.seconds - wait.lag_s >= BUSY_SILENCE_S


def _silences(history: History) -> Iterator[Stall]:
    """Yield the silences that would be too long for an idle server."""
    marks = {wait.ref: wait for wait in history.waits if wait.what == "answer" and _counts(history, wait)}
    for call in history.calls:
        if (wait := marks.get(call.seq)) and call.op != "bash" and not _may_take_long(history, call):
            needed_s = _BRIEF_SILENCE_S if call.op in _AT_ONCE else IDLE_SILENCE_S - 1.1
            if wait.seconds - wait.lag_s >= needed_s:
                yield Stall(call, wait)


def _may_take_long(history: History, call: Call) -> bool:
    """Return whether a call may be slow. An unknown route may do slow work or ask the model, but must answer."""
    if _may_wait_for_tools(history, call):
        return True
    if call.op != "write" or call.setting:
        return False
    asked = any(call.open_at(request.seq) for request in history.requests)
    return asked or call.error != "timeout"


def _may_wait_for_tools(history: History, call: Call) -> bool:
    """Return whether a message may be starting its tools' servers, as the first to a loaded conversation does."""
    if not (call.conversation and call.op in ("send", "queue")):
        return False
    born = max((life.seq for life in history.servers if life.seq < call.seq), default=0)
    signs: list[Fact] = [*all_requests(history, call.conversation), *history.tool_lists]
    waited_s = (call.end_t or call.t) - call.t
    setup_s = history.conversation(call.conversation).setup_s
    started = any(born < each.seq < call.seq for each in signs)
    return bool(setup_s) and waited_s < setup_s + IDLE_SILENCE_S and not started


def link_broken(history: History, call: Call) -> bool:
    """Return whether the lab may have lost the call or its answer. A client's calls share its link."""
    faults = (each for each in history.faults if each.subject in ("api", call.client) and each.kind != "inject")
    return any(each.overlaps(call.seq, call.end_seq or END) for each in faults)


def silence_after_excuses(history: History, call: Call, wait: Wait) -> float | None:
    """Return how long a call went unanswered once its tool and all that the lab held were over, if too long."""
    name = call.conversation
    if call.op == "bash" or _may_take_long(history, call) or link_broken(history, call):
        return None
    excuses: list[Span] = [*holds(history, name), *history.effects, *history.requests]
    excuses += [each for each in history.faults if each.kind != "control"]
    excuses += [each for each in history.calls_of(name, "delete", "write") if each is not call]
    if any(each.open_at(wait.seq) for each in excuses) or (name and running_actions(history, name, wait.seq)):
        return None
    moments = [each.end_t or 0.0 for each in excuses if each.seq < wait.seq]
    moments += [each.t for each in history.events if each.conversation == name and each.seq < wait.seq]
    silence_s = wait.t - max([call.t, *moments]) - wait.lag_s
    return silence_s if silence_s >= (IDLE_SILENCE_S if was_idle(wait) else BUSY_SILENCE_S) else None


def _counts(history: History, wait: Wait) -> bool:
    first, name = wait.began_seq, wait.conversation
    own: list[Span] = [each for each in history.faults if each.subject == "api"]
    own += [p for p in history.points if p.parked and p.name.startswith("webhook/") and p.conversation in (None, name)]
    own += [each for each in history.faults if each.kind == "mcp"]  # a first call waits for the list of tools
    own += [p for p in history.points if p.parked and p.name.startswith("mcp/") and p.conversation == name]
    callers = {each.client for each in history.calls if each.seq == wait.ref}  # a client's calls share its link
    own += [each for each in history.faults if each.subject in callers and each.kind != "inject"]
    if history.target.tool_blocks_calls:
        own += [each for each in history.effects if each.conversation == name]
    own += [each for each in history.calls_of(name, "delete", "write") if each.seq != wait.ref]
    moments = first, wait.seq
    in_tool = name and history.target.tool_blocks_calls and any(running_actions(history, name, n) for n in moments)
    return not (in_tool or server_held(history, first, wait.seq) or any(s.overlaps(first, wait.seq) for s in own))


def hang(history: History, wait: Wait) -> float | None:
    """Return how long a run had been silent with nothing of its own held, if that was too long."""
    name = wait.conversation
    if wait.met or not name or wait.reason not in ("running", "starting"):
        return None
    held = holds(history, name)
    spans = [*held, *all_requests(history, name), *history.calls_of(name), *history.servers]
    moments = [span.end_t for span in spans if span.end_t is not None and span.ended_before(wait.seq)]
    signs: list[Fact] = [*history.statuses_of(name), *(each for each in history.events if each.conversation == name)]
    moments += [each.t for each in signs if each.seq < wait.seq]
    began_t = max(moments, default=wait.t - wait.seconds)
    silence_s = wait.t - began_t - history.conversation(name).backoff_s - wait.lag_s
    # A command of the schedule's own may take as long as it likes. An effect that is over may not, nor a switch.
    over = {effect.call_id for effect in history.effects if effect.ended_before(wait.seq) and not effect.embedded}
    over |= {call.call_id for call in history.tool_calls if call.purpose == "set-model"}
    if any(each.open_at(wait.seq) for each in held) or running_actions(history, name, wait.seq) - over:
        return None
    return silence_s if silence_s >= (IDLE_SILENCE_S if was_idle(wait) else BUSY_SILENCE_S) else None
