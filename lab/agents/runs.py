"""Whether a conversation's run is over, worked out from the calls that were made and the statuses that followed."""

from lab.agents.seen import SeenEvent
from lab.history.kinds import Op


class RunTracker:
    """The state of one conversation's run on one server. It believes each status, as it may once in sync."""

    stops_later = True  # a run may go on for a while after an interrupt was accepted

    def __init__(self) -> None:
        self.status: str | None = None
        self.reached: set[str] = set()  # since the last API step began
        self.in_run = False
        self.ends_silently = False  # this server has been seen to end a run without saying so
        self._doubt = False

    @property
    def starting(self) -> bool:
        """Return whether a run was accepted, and has shown no sign of itself yet."""
        return False

    @property
    def queued(self) -> bool:
        """Return whether a message came after its run had finished, and waits for the server to let go of it."""
        return False

    @property
    def busy(self) -> bool:
        return self.in_run or self.starting

    @property
    def doubtful(self) -> bool:
        """Return whether a run may be about to start, and only waiting will tell."""
        return self._doubt and not self.busy

    def give_up_doubt(self) -> None:
        self._doubt = False

    def give_up_run(self) -> None:
        self.in_run, self.ends_silently = False, True

    def asking(self, op: Op) -> int:
        """Note that a call is about to be made. Return the moment to give to `answered`."""
        return 0

    def answered(self, op: Op, text: str, asked: int, accepted: bool | None) -> None:
        """Note that a call has ended. `accepted` is None if no answer came."""

    def saw(self, event: SeenEvent) -> None:
        if event.kind in ("status", "snapshot"):
            self.status, self.in_run = event.text, event.text == "running"
            self.reached.add(event.text)
