"""What a stored log shows by itself, with no witness: crashes, and what they left unfinished or out of sight."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from lab.history.facts import Event
from lab.history.history import History
from lab.history.kinds import CONTENT_KINDS, RESULT_KINDS
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.branches import off_branch
from lab.oracles.shared.context import describe
from lab.oracles.shared.tools import earlier_calls

_GRAVEST_FIRST = {"user_message": "message", "observation": "result", "agent_message": "answer", "action": "action"}


def statuses(events: Sequence[Event]) -> list[str]:
    return [event.text for event in events if event.kind == "status"]


def began_again(events: Sequence[Event]) -> Event | None:
    """Return where a run began although the one before it had never ended: its server was gone."""
    running = False
    for event in events:
        if event.kind == "status":
            if running and event.text == "running":
                return event
            running = event.text == "running"
    return None


def recovered(events: Sequence[Event]) -> Event | None:
    """Return where a run is said to have failed, with no error to tell of: a new server found it running."""
    failed = next((event for event in events if (event.kind, event.text) == ("status", "error")), None)
    return None if any(event.kind == "error" for event in events) else failed


def _dropped_stretches(history: History, conversation: str) -> Iterator[tuple[list[Event], Event | None]]:
    """Yield each stretch of events that is off the active branch, with the recovery that left it there, if one did."""
    log, off = history.log(conversation), {event.id for event in off_branch(history, conversation)}
    content = [(n, event) for n, event in enumerate(log) if event.kind in CONTENT_KINDS]
    groups = [(is_off, list(group)) for is_off, group in groupby(content, lambda each: each[1].id in off)]
    for number, (is_off, group) in enumerate(groups):
        if is_off:
            end = groups[number + 1][1][0][0] + 1 if number + 1 < len(groups) else len(log)
            yield [event for _, event in group], recovered(log[group[-1][0] + 1 : end])


def left_on_purpose(history: History, conversation: str) -> set[str]:
    """Return the ids of the events on branches that a user may have chosen to leave."""
    return {event.id for events, crash in _dropped_stretches(history, conversation) if not crash for event in events}


def check_branches(history: History, conversation: str, judgement: Judgement) -> None:
    log, off = history.log(conversation), {event.id for event in off_branch(history, conversation)}
    results = {event.call_id: event for event in log if event.kind in RESULT_KINDS and event.id not in off}
    for stretch, crash in _dropped_stretches(history, conversation):
        # An action whose result stayed on the branch is a matter of that result.
        events = [event for event in stretch if not (event.kind == "action" and event.call_id in results)]
        worst = next((event for kind in _GRAVEST_FIRST for event in events if event.kind == kind), None)
        if worst is None:
            continue
        more = f" and {len(events) - 1} more events are" if len(events) > 1 else " is"
        message = f"The {describe(worst)}, {quoted(worst.text)},{more} off the active branch, out of the model's sight."
        if crash:
            closed = any(call in results and results[call].cause for call in earlier_calls(history, worst.call_id))
            how = {"dropped": _GRAVEST_FIRST[worst.kind], "recovery": "earlier-call" if closed else None}
            judgement.flag("off-branch", message, worst, crash, after="kill", **how)
        else:
            judgement.flag("branch-left", message, worst)
