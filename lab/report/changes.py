"""What has changed between two verdicts on the same scenarios."""

from collections.abc import Mapping, Sequence

from rich.console import Console

from lab.report.terminal import label, text
from lab.verdicts.results import RunResult
from lab.verdicts.signatures import kind_of

_MOST_LINES = 10
_Runs = Mapping[str, Sequence[RunResult]]  # by scenario


def print_changes(out: Console, before: _Runs, now: _Runs) -> None:
    lines = []
    for name, runs in now.items():
        if name not in before:
            lines.append(f"{name} is new here: {_verdict(runs)}")
            continue
        old, new = _broken(before[name]), _broken(runs)
        parts = (
            [f"was {_verdict(before[name])}, now {_verdict(runs)}"] if _verdict(before[name]) != _verdict(runs) else []
        )
        if new - old:
            parts.append(f"now shows {', '.join(sorted(new - old))}")
        if old - new and not any(run.is_blocked for run in runs):
            parts.append(f"no longer shows {', '.join(sorted(old - new))}")
        if parts:
            lines.append(f"{name} {'; '.join(parts)}")
    for line in lines[:_MOST_LINES] or ["nothing; the verdicts are as they were"]:
        out.print(text(("Changed", "bold"), f": {line}"))
    if len(lines) > _MOST_LINES:
        out.print(text((f"and {len(lines) - _MOST_LINES} more", "dim")))


def _verdict(runs: Sequence[RunResult]) -> str:
    return " or ".join(sorted({label(run)[0] for run in runs}))


def _broken(runs: Sequence[RunResult]) -> set[str]:
    violations = (violation for run in runs for violation in run.violations)
    return {"/".join(kind_of(each.signature)) for each in violations if not each.advisory}
