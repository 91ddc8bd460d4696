"""Whether a conversation's run is over, worked out from the calls that were made and the statuses that followed."""

from abc import ABC, abstractmethod

from lab.agents.seen import SeenEvent
from lab.history.kinds import RUN_OPS, Op, SendWhileRunning


class RunTracker(ABC):
    """For one conversation on one life of one server."""

    def __init__(self) -> None:
        self.status: str | None = None
        self.reached: set[str] = set()  # since the last API step began
        self.in_run = False
        self.ends_silently = False  # this server has been seen to end a run without saying so
        self._doubt = False

    @property
    @abstractmethod
    def starting(self) -> bool:
        """A run was accepted, and has shown no sign of itself yet."""

    @property
    def queued(self) -> bool:
        """A message came after its run had finished, and waits for the server to let go of that run."""
        return False

    @property
    def busy(self) -> bool:
        return self.in_run or self.starting

    @property
    def doubtful(self) -> bool:
        """A run may be about to start, and only waiting will tell."""
        return self._doubt and not self.busy

    def give_up_doubt(self) -> None:
        self._doubt = False

    def give_up_run(self) -> None:
        self.in_run, self.ends_silently = False, True

    @abstractmethod
    def asking(self, op: Op) -> int:
        """Before a call. Returns the moment to give to `answered`."""

    @abstractmethod
    def answered(self, op: Op, text: str, asked: int, accepted: bool | None) -> None:
        """After a call. `accepted` is None if no answer came."""

    @abstractmethod
    def saw(self, event: SeenEvent) -> None: ...


class StatusTracker(RunTracker):
    """A run begins with the status `running`, and is over at any other. Statuses may come before or after an answer."""

    def __init__(self, send_while_running: SendWhileRunning) -> None:
        super().__init__()
        self._send_while_running = send_while_running
        self._begun = self._due = 0  # counts of runs
        self._calls: list[tuple[int, bool]] = []  # for each, how many runs had begun, and whether it was busy
        self._messages: dict[str, bool] = {}  # by text, whether it was stored during a run
        self._joining: set[str] = set()  # messages that were sent during a run, and have not been seen yet
        self._rejecting = False  # some agents go on after a rejection, and only the next status tells

    @property
    def starting(self) -> bool:
        return self._due > self._begun and not self.in_run

    @property
    def doubtful(self) -> bool:
        return bool(self._doubt or self._joining or self._rejecting) and not self.busy

    def give_up_doubt(self) -> None:
        self._doubt = self._rejecting = False
        self._joining.clear()

    def asking(self, op: Op) -> int:
        self._calls.append((self._begun, self.busy))
        return len(self._calls) - 1

    def answered(self, op: Op, text: str, asked: int, accepted: bool | None) -> None:
        begun, was_busy = self._calls[asked]
        if op in ("interrupt", "pause") and accepted is not False and self._due > self._begun:
            self._due, self._doubt = self._begun, True  # a run that had yet to start may have been dropped
        if op == "reject" and accepted is not False:
            self._rejecting = self.status == "waiting_for_confirmation" and self._begun == begun
        if op not in RUN_OPS or accepted is False:
            return
        if accepted and op == "send" and self._send_while_running == "enqueue":
            self._due = max(self._due, begun) + 1
        elif accepted and (not was_busy or self._send_while_running == "reject"):
            self._due = max(self._due, begun + 1)
        elif accepted and op == "send" and self._send_while_running == "join":
            if text not in self._messages:
                self._joining.add(text)
            elif not self._messages[text] and self._begun == begun:
                self._due = max(self._due, begun + 1)
        elif self._begun == begun:
            self._doubt = True

    def saw(self, event: SeenEvent) -> None:
        if event.kind == "user_message":
            self._messages[event.text] = self.in_run
            if event.text in self._joining and not self.in_run:  # it came too late for that run, and starts another
                self._due = max(self._due, self._begun + 1)
            self._joining.discard(event.text)
        elif event.kind in ("status", "snapshot"):
            if event.text == "running" and not self.in_run:
                self._begun, self._doubt = self._begun + 1, False
            self.status, self.in_run, self._rejecting = event.text, event.text == "running", False
            self.reached.add(event.text)


class ToldTracker(StatusTracker):
    """For statuses that an adapter tells. Those are up to date when a call returns, so nothing is left in doubt."""

    def answered(self, op: Op, text: str, asked: int, accepted: bool | None) -> None:
        return
