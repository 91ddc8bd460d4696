"""The tree of a conversation's events. The model is shown only the branch that leads to the newest."""

from lab.history.facts import Event
from lab.history.history import History
from lab.history.kinds import CONTENT_KINDS


def path_to_root(history: History, event: Event) -> dict[str, Event]:
    """Return the event and all those above it, by id."""
    found: dict[str, Event] = {}
    above: Event | None = event
    while above and above.id not in found:
        found[above.id] = above
        above = history.event(above.conversation, above.parent)
    return found


def off_branch(history: History, conversation: str) -> list[Event]:
    """Return the stored events that are off the active branch. None is, if the log has no tree or a part is missing."""
    log = history.log(conversation)
    content = [event for event in log if event.kind in CONTENT_KINDS]
    # A server that recovers says that the run failed, and stores that below the event that it takes for the newest.
    newest = next(
        (e for e in reversed(log) if e.kind in CONTENT_KINDS or (e.kind, e.text) == ("status", "error")), None
    )
    if not (newest and newest.parent):
        return []
    active = path_to_root(history, newest)
    root = list(active.values())[-1]
    if root.parent:
        return []
    # Events from a release that stored no parents come before the root, and all belong to the branch.
    return [event for event in content if event.id not in active and (event.position or 0) > (root.position or 0)]
