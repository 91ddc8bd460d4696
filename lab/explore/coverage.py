"""Which operations met which situations in the runs themselves, whatever their schedules planned."""

from collections.abc import Collection, Iterator

from lab.history.history import History
from lab.history.kinds import WAITING
from lab.oracles.shared.context import last_status
from lab.schedule.operations import CALLS, OPERATIONS, SITUATIONS, Pair, applies

MILESTONES = ("streaming", "an effect", "a confirmation", "a replay", "a restart")
_NEEDS = {"reconnect": "stream", "stop": "restart", "takeover": "leases"}
_NEEDS |= {"a confirmation": "approve", "a replay": "state-model", "a restart": "restart"}
_FAULTS = {"kill": "restart", "stop": "stop", "freeze": "takeover"}


def operations_of(features: Collection[str]) -> list[str]:
    return [op for op in OPERATIONS if _NEEDS.get(op, op) in features]


def milestones_of(features: Collection[str]) -> list[str]:
    """Return the milestones that these features allow. Only a model of the states plans a replay."""
    needs = dict(_NEEDS)
    if "answers" in features:  # the agent of a file may ask for no stream, and may have no tool
        needs |= {"streaming": "stream", "an effect": "service"}
    return [name for name in MILESTONES if needs.get(name, "send") in features]


def pairs(history: History) -> Iterator[Pair]:
    began = min((step.seq for step in history.steps if step.line), default=0)
    ending = min((step.seq for step in history.steps if step.lane == "ending"), default=2**62)
    declared = {each.name for each in history.conversations}
    done: list[tuple[int, str, str | None]] = [
        (call.seq, call.op, None if call.op == "create" else call.conversation)
        for call in history.calls
        if call.op in CALLS
    ]
    done += [(socket.seq, "reconnect", socket.conversation) for socket in history.sockets if not socket.own]
    done += [(fault.seq, _FAULTS[fault.kind], None) for fault in history.faults if fault.kind in _FAULTS]
    again = {call.seq for call in history.calls if call.op == "create" and f"{call.conversation} (deleted)" in declared}
    for seq, op, name in done:
        if seq in again:
            yield "missing", op
        names = (
            [name] if name else [each.name for each in history.conversations if each.seq < seq - 2 and seq not in again]
        )
        for each in names if began < seq < ending else ():
            if (situation := _situation(history, each, seq)) in SITUATIONS and applies(situation, op):
                yield situation, op


def _situation(history: History, name: str, seq: int) -> str:
    made = [
        call.op
        for call in history.calls_of(name, "create", "delete")
        if call.outcome == "ok" and call.ended_before(seq)
    ]
    if made[-1:] == ["delete"]:
        return "missing"
    if any(effect.conversation == name and effect.open_at(seq) for effect in history.effects):
        return "tool"
    if request := next((each for each in history.requests_of(name) if each.open_at(seq)), None):
        return (
            "streaming"
            if any(each.request == request.seq and each.seq < seq for each in history.chunks)
            else "thinking"
        )
    return last_status(history, name, seq)


def milestones(history: History) -> set[str]:
    observed = [socket for socket in history.sockets if not socket.own and socket.replay]
    replayed = (
        (event := history.event(socket.conversation, frame.event_id)) and event.seq < socket.seq
        for socket in observed
        for frame in history.frames_of(socket)
    )
    reached = (
        any(request.streamed and request.text for request in history.requests),
        any(effect.happened_seq for effect in history.effects),
        any(each.status == WAITING for each in history.statuses),
        any(replayed),
        any(
            life.ready_seq and any(each.ended_before(life.seq) for each in history.servers) for life in history.servers
        ),
    )
    return {name for name, met in zip(MILESTONES, reached, strict=True) if met}
