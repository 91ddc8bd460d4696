"""Work that a server starts by itself, and that no status tells of: a title, a goal, a first run, a sub-agent."""

from lab.agents.optional.details import Classified, Intent
from lab.agents.seen import SeenEvent
from lab.history import facts
from lab.schedule.model import Reply
from lab.translate.actors import Asker


class PendingWork:
    """One conversation's pending work. `settle` waits until there is none, or the server has fallen quiet."""

    def __init__(self) -> None:
        self.work: set[str] = set()  # title, goal, start, or the tool call that set a sub-agent its task
        self.wants_title = False
        self.delegated = False  # some sub-agent should have ended with its call

    def calling(self, operation: Classified) -> set[str]:
        """Note the work that a call is about to start. Return what is new, to take back if the call is refused."""
        added: set[str] = {operation.purpose} if operation.purpose in ("goal", "start") else set()
        if self.wants_title and (added or operation.op in ("send", "queue")):
            added.add("title")
        added -= self.work
        self.work |= added
        return added

    def called(self, call_id: str, intent: Intent) -> None:
        self.delegated |= intent.purpose == "delegate"
        if intent.tasks:
            self.work.add(call_id)

    def asked(self, asker: Asker, reply: Reply | None) -> None:
        goes_on = bool(reply and (reply.calls or reply.status))
        if asker.actor == "title":
            self.work.discard("title")
            self.wants_title = goes_on
        elif asker.actor == "agent":
            self.work.discard("start")
        elif asker.delegation and goes_on:
            self.work.add(asker.delegation)
        elif asker.delegation:
            self.work.discard(asker.delegation)

    def saw(self, event: SeenEvent) -> None:
        """Note the work that an event ends or begins. A tool's error ends none: its sub-agent may go on."""
        if event.kind in ("observation", "rejection") and event.call_id:
            self.work.discard(event.call_id)
        elif isinstance(goal := event.report(), facts.Goal):
            if goal.status == "running":
                self.work.add("goal")
            else:
                self.work.discard("goal")
