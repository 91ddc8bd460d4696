"""What happened to the agent's machine: its power losses, and the jumps of its clocks."""

from dataclasses import replace

from lab.history.facts import Fault
from lab.history.history import History
from lab.oracles.judgement import Judgement

CIRCUMSTANCES = {"power": "power-loss", "clock": "clock"}
"""Those that `with_machine_faults` adds, each with the step that causes it."""


def power_loss(history: History, first: int, last: int) -> Fault | None:
    """Return the last power loss between two records that undid a write. One that undid none is only a kill."""
    return next((e for e in reversed(history.faults) if e.kind == "unsynced" and first < e.seq < last), None)


def with_machine_faults(history: History, judgement: Judgement) -> Judgement:
    """Give each violation after a power loss `power=lost`, and each after a jump `clock=forward` or `clock=back`."""
    for place, violation in enumerate(judgement.violations):
        last, circumstances = max(violation.evidence, default=0), dict(violation.circumstances)
        if power_loss(history, 0, last):
            circumstances["power"] = "lost"
        if jumped := [each for each in history.faults if each.kind == "clock" and each.seq < last]:
            circumstances["clock"] = "back" if any(each.seconds < 0 for each in jumped) else "forward"
        judgement.violations[place] = replace(violation, circumstances=circumstances)
    return judgement


def wiped(history: History, conversation: str, seq: int) -> Fault | None:
    """Return a power loss before a record, unless the conversation was seen on disk after it."""
    loss = power_loss(history, 0, seq)
    if loss and not any(read.seq > loss.seq for read in history.reads_of(conversation, "disk")):
        return loss
    return None


def jumps(history: History, server: str) -> list[Fault]:
    return [each for each in history.faults if each.kind == "clock" and each.subject == server]


def ahead_s(history: History, server: str, first: int, last: int) -> float:
    """Return the most that a server's wall clock was ahead of the lab's between two records. It may be below zero."""
    ahead = [sum(each.seconds for each in jumps(history, server) if each.seq <= first)]
    for jump in jumps(history, server):
        if first < jump.seq <= last:
            ahead.append(ahead[-1] + jump.seconds)
    return max(ahead)
