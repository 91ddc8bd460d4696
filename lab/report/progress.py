"""Progress on standard error: a live bar on a terminal, and now and then a plain line anywhere else."""

import time
from types import TracebackType

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from lab.report.terminal import console, label, text
from lab.report.text import duration, inert
from lab.verdicts.results import RunResult

_LEAST_GAP_S = 30  # between two plain lines
_LEAST_SHARE = 0.125  # of the work, between two of them


def say(doing: str) -> None:
    """For a command that plays nothing itself."""
    console(stderr=True).print(text(doing))


class ProgressDisplay:
    def __init__(self, total: int, *, verbose: bool = False) -> None:
        """With `verbose`, each run gets a line."""
        self._out, self._verbose = console(stderr=True), verbose
        self._bar = Progress(
            SpinnerColumn(),
            BarColumn(20),
            TextColumn("{task.fields[state]}", markup=False),
            TextColumn("{task.description}", markup=False),
            console=self._out,
            transient=True,
            redirect_stdout=False,
            disable=not self._out.is_terminal,
        )
        self._task = self._bar.add_task("", total=None, state="")
        self._reset(total)

    def _reset(self, total: int) -> None:
        self.total, self._done = total, 0
        self._began: float | None = None  # when the first run did, so that installing does not count
        self._limit_s: float | None = None
        self._last_line = 0.0, 0.0  # its time, and the share that was done

    def __enter__(self) -> "ProgressDisplay":
        if self._out.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._out.is_terminal:
            self._bar.stop()

    def start_again(self, total: int) -> "ProgressDisplay":
        self._reset(total)
        self._bar.update(self._task, total=None, description="", state="")
        return self

    def say(self, doing: str, *, lasting: bool = False) -> None:
        """On a terminal it is gone with the bar, unless it is `lasting`."""
        self._bar.update(self._task, description=inert(doing))
        if lasting or not self._out.is_terminal:
            self._out.print(text(doing))

    def plan(self, more: int, minutes: float | None = None) -> None:
        self.total = max(self.total, self._done) + more
        self._limit_s = minutes and 60 * minutes

    def running(self, scenario: str) -> None:
        self._began = self._began or time.monotonic()
        self._bar.update(self._task, description=inert(scenario))

    def finished(self, result: RunResult) -> None:
        self._done += 1
        elapsed_s = time.monotonic() - (self._began or time.monotonic())
        shares = [self._done / self.total] if self.total >= self._done else []
        if self._limit_s:
            shares.append(min(1, elapsed_s / self._limit_s))
        share = max(shares, default=0)
        count = f"[{self._done}/{self.total}]" if self.total >= self._done else f"[{self._done}]"
        left = f"{duration(elapsed_s * (1 - share) / share)} left" if 0 < share < 1 else ""
        self._bar.update(self._task, total=1 if share else None, completed=share, state=f"{count} {left}")
        last_s, last_share = self._last_line
        is_due = elapsed_s - last_s >= _LEAST_GAP_S and (not share or last_share + _LEAST_SHARE <= share < 1)
        if self._verbose:
            took = f"  {result.seconds:.1f} s" + (f"; {left}" if left else "")
            self._out.print(text((f"{count} ", "dim"), f"{result.scenario}  ", label(result), (took, "dim")))
        elif is_due and not self._out.is_terminal:
            self._last_line = elapsed_s, share
            self._out.print(text(f"{count} {left}".rstrip()))
