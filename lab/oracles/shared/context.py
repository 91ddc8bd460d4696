"""What was going on around a violation: the circumstances that several oracles name."""

from dataclasses import dataclass

from lab.history.facts import Call, Event, Fact, Fault, Request, Socket, ToolCall, Wait
from lab.history.history import History
from lab.history.kinds import ACTORS, RESULT_KINDS, RUN_OPS, Op
from lab.oracles.judgement import quoted
from lab.oracles.shared.ownership import deposed
from lab.oracles.shared.subagents import requests_beside
from lab.oracles.shared.tools import tool_call, was_shown

END = 2**62
"""Later than every record."""

_SERVER_FAULTS = ("kill", "stop", "freeze", "disk", "damage")
CANCELS: tuple[Op, ...] = ("interrupt", "hangup")
STOPS: tuple[Op, ...] = (*CANCELS, "pause", "delete")


@dataclass(frozen=True)
class Disturbance:
    kind: str = "nothing"
    fact: Fact | None = None


def disturbance(
    history: History, conversation: str | None, first: int, last: int, *, faults_first: bool = False
) -> Disturbance:
    """Return the first thing done to the server or the conversation's run between two records."""
    found = [
        Disturbance(fault.kind, fault)
        for fault in history.faults
        if fault.kind in _SERVER_FAULTS and fault.conversation in (None, conversation) and first <= fault.seq <= last
    ]
    found += [
        Disturbance(call.op, call)
        for call in history.calls_of(conversation, *STOPS)
        if call.outcome != "fail" and call.overlaps(first, last) and not (faults_first and found)
    ]
    return min(found, key=lambda each: each.fact.seq if each.fact else END, default=Disturbance())


def approval(history: History, conversation: str, call_id: str | None) -> Call | None:
    """Return the call that set a tool call going after the server had stopped to ask about it."""
    asked = tool_call(history, call_id)
    waiting = stopped_to_ask(history, asked) if asked else END
    calls = history.calls_of(conversation, *RUN_OPS) if waiting < END else []
    return next((call for call in calls if call.outcome != "fail" and (call.end_seq or END) > waiting), None)


def stopped_to_ask(history: History, asked: ToolCall) -> int:
    """Return where the server said that a tool call waits for confirmation, or END if it never did."""
    moved_on = next((each.seq for each in requests_beside(history, asked) if each.seq > asked.seq), END)
    waiting = (each for each in history.statuses_of(asked.conversation) if each.status == "waiting_for_confirmation")
    return next((status.seq for status in waiting if asked.seq < status.seq < moved_on), END)


def damaged(history: History, conversation: str) -> set[str]:
    """Return the ids of the events whose files the lab damaged, and the kinds of any other such files."""
    return {f.subject for f in history.faults if f.kind == "damage" and f.conversation == conversation}


def catch_ups(history: History, socket: Socket) -> list[Wait]:
    """Return the moments at which the lab had given this socket every chance to deliver all that it owed."""
    return [
        wait
        for wait in history.waits_of(socket.conversation, "caught_up")
        if wait.subject == socket.observer and socket.seq <= wait.began_seq and socket.open_at(wait.seq)
        if wait.met
        or not (deposed(history, socket.conversation, socket.server, wait.seq) or _late(history, socket, wait))
    ]


def _late(history: History, socket: Socket, wait: Wait) -> bool:
    """Return whether it was only held up by another observer that was not reading, which is a matter of isolation."""
    deaf = (each for each in history.faults if each.kind == "deafen" and each.subject != socket.observer)
    return any(each.open_at(wait.seq) for each in deaf)


def last_status(history: History, conversation: str, seq: int) -> str:
    return next((each.status for each in reversed(history.statuses_of(conversation)) if each.seq < seq), "idle")


def answered(history: History, request: Request, seq: int) -> bool:
    """Return whether a request had its finish reason by a record. The server may act on it before the last chunks."""
    return any(each.request == request.seq and each.finishes and each.seq < seq for each in history.chunks)


def running_actions(history: History, conversation: str, seq: int) -> set[str | None]:
    """Return the ids of the tool calls that may have been running at a record."""
    born = max((life.seq for life in history.servers if life.seq < seq), default=0)
    calls = [*history.calls_of(conversation, *RUN_OPS), *history.calls_for(conversation, "goal", "start", "condense")]
    asked = sorted(call.seq for call in calls if born < call.seq < seq)
    statuses = [each for each in history.statuses_of(conversation) if each.seq < seq]
    alone = sum(life.open_at(seq) for life in history.servers) == 1
    if alone and any(
        each.seq > born and each.open_at(seq) and not answered(history, each, seq)
        for each in history.requests_of(conversation)
    ):
        return set()  # the model is thinking, though the last result may not have been seen yet
    if not asked or (statuses and statuses[-1].status == "waiting_for_confirmation" and statuses[-1].seq > asked[-1]):
        return set()
    events = [event for event in history.events if event.conversation == conversation and event.seq < seq]
    made = {
        call.call_id
        for call in history.tool_calls
        if call.conversation == conversation and born < call.seq < seq and call.actor in ("agent", "subagent")
        if call.actor == "agent" or not any(call.seq < each.seq < seq for each in requests_beside(history, call))
    }
    begun: set[str | None] = {*made, *(event.call_id for event in events if event.kind == "action")}
    if not history.can("history"):  # then only a request shows that a call is over
        begun = {call_id for call_id in begun if not was_shown(history, conversation, call_id, born, seq)}
    return begun - {event.call_id for event in events if event.kind in RESULT_KINDS}


def lineage(history: History, conversation: str) -> list[str]:
    """Return the conversation, the one that it was forked from, and so on."""
    names = [conversation]
    while (source := history.conversation(names[-1]).forked_from) and source not in names:
        names.append(source)
    return names


def provider_failed(request: Request) -> bool:
    return (request.status or 0) >= 400 or request.fault in ("abort", "garbage", "error")


def broke_off(history: History, request: Request) -> bool:
    """Return whether the agent did not get the end of an answer, because of the provider or of its link."""
    cuts = (fault for fault in history.faults if (fault.kind, fault.subject) == ("cut", "provider"))
    return (not request.finished and bool(request.fault)) or any(request.open_at(cut.seq) for cut in cuts)


def was_refused(call: Call) -> bool:
    """Return whether the agent itself answered a call, and did not accept it. It may have failed half-way."""
    return call.answered and call.outcome != "ok" and not call.error


def was_put_to_agent(call: Call) -> bool:
    """Return whether the agent surely answered a call. The lab itself accepts a create if there is no route for it."""
    return call.answered and (call.op != "create" or call.status is not None)


def describe(event: Event | None) -> str:
    return f"{event.kind.replace('_', ' ')} at position {event.position}" if event else "an unknown event"


def quoted_event(event: Event) -> str:
    return f"{event.kind.replace('_', ' ')} {quoted(event.text)}"


def describe_call(call: Call) -> str:
    if call.op in ("read", "write"):
        return call.route
    article = "An" if call.op[0] in "aeiou" else "A"
    return f"{article} {call.op} call" + (f" for {call.conversation!r}" if call.conversation else "")


def all_requests(history: History, conversation: str | None) -> list[Request]:
    return history.requests_of(conversation or "", *ACTORS)


def unreadable_requests(history: History) -> set[int]:
    """Return the records of the requests whose prompts and tools the provider could not read."""
    return {flaw.seq for flaw in history.prompt_flaws if flaw.code == "unreadable-request"}


def follows_events(history: History) -> bool:
    """Return whether the lab hears events as they happen. If not, an event's record is only that of a later read."""
    return any(frame.event_id for socket in history.sockets if socket.own for frame in history.frames_of(socket))


def own_events(history: History, conversation: str) -> list[Event]:
    """Return a conversation's events, without those that a fork has from its source."""
    sources = lineage(history, conversation)[1:]
    events = (event for event in history.events if event.conversation == conversation)
    return [event for event in events if not any(history.event(source, event.id) for source in sources)]


def mistaken_setting(history: History, conversation: str | None, seq: int, said: str) -> str | None:
    """Return a reason to block the run, if the schedule's own settings may have caused a failure before any request."""
    declared = next((each for each in history.conversations if each.name == conversation), None)
    if not (declared and declared.custom) or declared.forked_from or any(each.seq < seq for each in history.faults):
        return None
    if any(request.seq < seq for request in all_requests(history, conversation)):
        return None
    return f"the server could not set up {conversation!r} with its `with`: {said}"


def was_taken(history: History, send: Call) -> bool:
    """Return whether an acknowledged message is owed a place in the conversation.

    Where a send only starts a run, a run that is stopped or fails before its model is asked may rightly leave nothing.
    So may one that the provider failed, if it had no effect and the user was told.
    """
    if history.target.stores_on_ack:
        return True
    name = send.conversation or ""
    rest = next((wait.seq for wait in history.waits_of(name, "settle") if wait.seq > send.seq and wait.met), None)
    for request in history.requests_of(name):
        if request.seq > send.seq and any(send.text in each.text for each in history.prompt_of(request)):
            return not (rest and request.seq < rest and _came_to_nothing(history, name, send.seq, rest))
    if rest is None or disturbance(history, name, send.seq, rest).fact:
        return False
    failed = any(each.status == "error" and send.seq < each.seq < rest for each in history.statuses_of(name))
    failed |= any(turn.ending != "finished" and send.open_at(turn.seq) for turn in history.turns_of(name))
    return not failed and not any(each.overlaps(send.seq, rest) for each in database_faults(history))


def _came_to_nothing(history: History, conversation: str, first: int, last: int) -> bool:
    """Return whether all requests between two records failed, and the agent said so."""
    requests = (each for each in history.requests_of(conversation) if first < each.seq < last)
    told = any(each.status == "error" and first < each.seq < last for each in history.statuses_of(conversation))
    acted = any(each.conversation == conversation and first < each.seq < last for each in history.effects)
    return told and not acted and all(map(provider_failed, requests))


def recovery(history: History, cause: Disturbance) -> str | None:
    """Return `none` after the end of a server whose successor is known not to take up its runs."""
    return "none" if cause.kind in ("kill", "stop") and history.servers[-1].recovers is False else None


def reports_a_fault(history: History, turn: Call) -> bool:
    """Return whether the lab broke something during a turn, so that to fail is an honest answer."""
    name, end = turn.conversation, turn.end_seq or END
    asked = (each for each in all_requests(history, name) if turn.open_at(each.seq))
    faults = (each for each in history.faults if each.kind != "control" and each.conversation in (None, name))
    return (
        any(provider_failed(each) or each.fault or each.quirk for each in asked)
        or any(each.overlaps(turn.seq, end) for each in faults)
        or any(each.overlaps(turn.seq, end) for each in history.calls_of(name, *CANCELS))
    )


def is_out_of_turn(history: History, call: Call) -> bool:
    """Return whether an agent may rightly turn a call away: it is at another turn, or waits for something else."""
    name = call.conversation or ""
    others = (each for each in history.calls_of(name) if each.is_turn and each is not call)
    if any(each.overlaps(call.seq, call.end_seq or END) for each in others):
        return True
    asks = last_status(history, name, call.seq) == "waiting_for_confirmation"
    return bool(call.purpose) or call.op == "run" or asks == (call.op == "send")


def database_faults(history: History) -> list[Fault]:
    """Return the faults on links to the agent's databases, and to whatever else the user has allowed."""
    has_database = "database" in (history.target.features or ())
    has_database |= "answers" in (history.target.features or ())
    return [each for each in history.faults if (each.subject == "database" and has_database) or ":" in each.subject]
