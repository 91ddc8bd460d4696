"""Progress on standard error: a live bar on a terminal, and plain lines anywhere else."""

from types import TracebackType

from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from lab.report.terminal import console, label, text
from lab.report.text import inert
from lab.verdicts.results import RunResult


def say(doing: str) -> None:
    """For a command that plays nothing itself."""
    console(stderr=True).print(text(doing))


class ProgressDisplay:
    def __init__(self, total: int) -> None:
        self._out, self.total, self._done = console(stderr=True), total, 0
        columns = (SpinnerColumn(), BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn())
        self._bar = Progress(
            *columns,
            TextColumn("{task.description}", markup=False),
            console=self._out,
            transient=True,
            redirect_stdout=False,
            disable=not self._out.is_terminal,
        )
        self._task = self._bar.add_task("", total=total or None)

    def __enter__(self) -> "ProgressDisplay":
        if self._out.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._out.is_terminal:
            self._bar.stop()

    def say(self, doing: str) -> None:
        self.running(doing)
        if not self._out.is_terminal:
            self._out.print(text(doing))

    def plan(self, more: int) -> None:
        self.total = max(self.total, self._done) + more
        self._bar.update(self._task, total=self.total)

    def running(self, scenario: str) -> None:
        self._bar.update(self._task, description=inert(scenario))

    def finished(self, result: RunResult) -> None:
        self._done += 1
        self._bar.advance(self._task)
        self._out.print(
            text(
                (f"[{self._done}{f'/{self.total}' * (self.total >= self._done)}] ", "dim"),
                f"{result.scenario}  ",
                label(result),
                (f"  {result.seconds:.1f} s", "dim"),
            )
        )
