"""Ties the processes of each census to the actions that started them."""

from collections.abc import Sequence
from typing import cast

from lab.history import facts, records
from lab.history.facts import CLOCK_TICK_S
from lab.history.history import History
from lab.history.kinds import Occasion, ProcessRole
from lab.history.text import clean
from witnesses.records import EffectIssued, ProcessesSeen, SeenProcess


def attribute_processes(entries: Sequence[records.Entry], history: History) -> None:
    issued: dict[str, EffectIssued] = {}  # by token, which passes to a call that the model makes again
    for entry in entries:
        if isinstance(entry.record, EffectIssued):
            issued[entry.record.token] = entry.record
        elif isinstance(seen := entry.record, ProcessesSeen):
            census = facts.Census(
                seq=entry.seq,
                t=entry.t,
                occasion=cast(Occasion, seen.occasion),
                server=seen.server,
                conversation=seen.conversation,
                call=seen.call,
            )
            history.add(census)
            for each in seen.processes:
                token = next((token for token in issued if token in each.command), None)
                started_t = round(entry.t - each.age_s, 3)
                process = facts.Process(
                    seq=entry.seq,
                    t=entry.t,
                    pid=each.pid,
                    role=cast(ProcessRole, each.role),
                    command=clean(each.command),
                    conversation=each.conversation,
                    call_id=issued[token].call_id if token else _latest_call(history, each, started_t),
                    started_t=started_t,
                )
                history.add(process)
                for effect in history.effects:
                    if effect.token == token and effect.seq == seen.call:
                        effect.server = seen.server


def _latest_call(history: History, process: SeenProcess, started_t: float) -> str | None:
    """Return the last tool call that a process's conversation made before it started, for a command with no token."""
    related = {each.name for each in history.conversations if process.conversation in (each.name, each.forked_from)}
    before = [
        call for call in history.tool_calls if call.conversation in related and call.t <= started_t + CLOCK_TICK_S
    ]
    return before[-1].call_id if before and process.role == "command" and process.conversation else None
