"""Which of the target's functions and routes some runs entered."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from lab.agents.code import Code, Function
from lab.agents.optional.surface import Surface
from lab.history.store import RunFolder
from lab.hosts.processes.tracing import Notes, read_notes
from lab.report.coverage import CodeCoverage, Split
from lab.runner.batch import Runner
from lab.verdicts.results import RunResult


def notes_of(result: RunResult) -> Notes:
    return read_notes(RunFolder(Path(result.dir)).coverage)


def entered_by(runner: Runner) -> set[str]:
    return runner.entered_on_import.union(*(notes_of(result).entered for result in runner.results))


def measure(runner: Runner, target: str, base: str | None) -> CodeCoverage:
    """Return which of the target's functions and routes ran. `base` is the target to find changes against."""
    code, entered = runner.supplies.code(target), entered_by(runner)

    def split(named: Iterable[tuple[str, Function]]) -> Split:
        parts = Split([], [])
        for name, function in named:
            (parts.entered if function.place in entered else parts.missed).append(name)
        return parts

    packages = [runner.adapter.server_package] if isinstance(runner.adapter, Surface) else code.modules
    changed = changed_functions(runner.supplies.code(base), code) if base else []
    return CodeCoverage(
        files={
            file: split((function.name, function) for function in functions)
            for file, functions in groupby(code.functions, attrgetter("file"))
        },
        routes=split(route for package in packages for route in code.routes(package)),
        base=base,
        changed=split((f"{function.place} {function.name}", function) for function in changed),
    )


def changed_functions(before: Code, after: Code) -> list[Function]:
    """Return the functions that are changed or new. Comments and layout make no change."""
    same = {(function.file, function.name, function.digest) for function in before.functions}
    return [function for function in after.functions if (function.file, function.name, function.digest) not in same]
