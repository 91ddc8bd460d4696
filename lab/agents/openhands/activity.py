"""Whether a conversation's run is over, worked out from what one server publishes.

A status is not enough. For a moment after it logs `finished` or `waiting_for_confirmation`, the server still
holds the old run, and drops an approval that arrives then. The snapshot that it publishes once it has let go is
the evidence that the next step needs.
"""

from faultlab import Op, RunTracker, SeenEvent, kinds


class Activity(RunTracker):
    def __init__(self) -> None:
        super().__init__()
        self._tick = 0
        self._run_began = 0
        self._run_ended = 0
        self._run_due = 0
        self._last_stop = 0
        self._messages: dict[str, int] = {}
        self._own_snapshots = 0
        self._snapshot_status: str | None = None
        self._due_for_message = False

    @property
    def starting(self) -> bool:
        return self._is_due and not self.in_run

    @property
    def queued(self) -> bool:
        return self._is_due and self.in_run and self.status == "idle"

    def give_up_doubt(self) -> None:
        self._doubt = False
        self.status = self._snapshot_status or self.status

    def give_up_run(self) -> None:
        self._tick += 1
        self.in_run, self._run_ended, self.ends_silently = False, self._tick, True

    def asking(self, op: Op) -> int:
        self._tick += 1
        if op in ("pause", "interrupt"):
            self._last_stop = self._tick
        if op == "pause":  # it publishes a snapshot of its own, which says nothing of the run
            self._own_snapshots += 1
        return self._tick

    def answered(self, op: Op, text: str, asked: int, accepted: bool | None) -> None:
        """Note that a call has ended, once all that was published before its answer has been seen."""
        self._tick += 1
        if op == "pause":
            self._own_snapshots = 0
        stored = self._messages.pop(text, 0)
        if op not in kinds.RUN_OPS or accepted is False:
            return
        since = max(asked, stored)
        # A stop that overlaps a send cancels its run without a word.
        if accepted and self._last_stop < asked:
            self._run_due = max(self._run_due, since)
            self._due_for_message = op == "send"
            self._doubt |= op == "send" and self._run_ended > since and self.status == "idle"
            self._doubt |= self._run_ended > since and self._still_waits(since)
        elif self._run_ended < since:
            self._doubt = True

    def saw(self, event: SeenEvent) -> None:
        if event.kind == "snapshot":
            self._saw_snapshot(event.text)
        elif event.kind == "status":
            self._saw_status(event.text)
        elif event.kind == "user_message":
            self._tick += 1
            self._messages[event.text] = self._tick

    def _saw_status(self, status: str) -> None:
        self._tick += 1
        self.status, self._snapshot_status = status, None
        self.reached.add(status)
        if status == "running":
            self.in_run, self._doubt, self._run_began = True, False, self._tick

    def _saw_snapshot(self, status: str) -> None:
        if self.status is None:
            self._saw_status(status)
            return
        self._tick += 1
        if self._own_snapshots:
            self._own_snapshots -= 1
        elif status != "running":
            # One that disagrees is stale or reports a status that could not be written. One that says idle has a
            # message behind it, and the server may yet start another run, even for a send that it answered long ago.
            may_go_on = status == "idle" and (self.in_run or (self._due_for_message and self._is_due))
            self._doubt = status != self.status or may_go_on
            self._doubt |= self._is_due and self._still_waits(self._run_due)
            self._snapshot_status = status
            self.in_run, self._run_ended = False, self._tick
        if status == self.status:
            self.reached.add(status)

    def _still_waits(self, since: int) -> bool:
        """Return whether no run has ended the wait for an approval, so that a snapshot may be an older one."""
        return self.status == "waiting_for_confirmation" and self._run_began < since

    @property
    def _is_due(self) -> bool:
        return self._run_due > self._run_ended
