"""Coverage of the target's code: as JSON has it, as a file, and in a few lines for a terminal."""

from pathlib import Path

from msgspec import Struct
from rich.console import Console

from lab.report.terminal import STYLES, near, text

_MOST_CHANGED = 30


class Split(Struct, frozen=True):
    entered: list[str]
    missed: list[str]

    def __str__(self) -> str:
        return f"{len(self.entered):,} of {len(self.entered) + len(self.missed):,}"


class CodeCoverage(Struct, frozen=True, kw_only=True):
    files: dict[str, Split]  # of functions
    routes: Split
    base: str | None  # the target from which the changed functions differ
    changed: Split

    @property
    def functions(self) -> Split:
        parts = self.files.values()
        return Split([name for e in parts for name in e.entered], [name for e in parts for name in e.missed])


def as_text(coverage: CodeCoverage) -> str:
    """`+` marks what ran, and `-` what did not."""
    sections = {f"Changed from {coverage.base}": coverage.changed} if coverage.base else {}
    lines = []
    for heading, split in (sections | {"Routes": coverage.routes} | coverage.files).items():
        lines.append(f"{heading}: {split}")
        lines += [f"  + {name}" for name in split.entered] + [f"  - {name}" for name in split.missed]
    return "\n".join(lines) + "\n"


def print_coverage(out: Console, coverage: CodeCoverage, file: Path) -> None:
    said = f": {coverage.functions} functions and {coverage.routes} routes; by file in "
    out.print(text(("coverage", "bold"), said, (near(str(file)), "cyan")))
    if coverage.base:
        out.print(text(("changed", "bold"), f": {coverage.changed} functions that differ from {coverage.base} ran"))
    for name in coverage.changed.missed[:_MOST_CHANGED]:
        out.print(text(("not entered", STYLES["known"]), f": {name}"))
    if len(coverage.changed.missed) > _MOST_CHANGED:
        out.print(text((f"and {len(coverage.changed.missed) - _MOST_CHANGED} more", "dim")))
