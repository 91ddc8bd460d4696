"""Whether the real server did what a model's trace says."""

from pathlib import Path

from msgspec import Struct

from lab.history.store import RunFolder
from lab.packs.formal.alloy import Command, Trace
from lab.packs.formal.models import Model
from lab.runner.judging import load
from lab.verdicts.results import RunResult
from lab.verdicts.signatures import covers


class Checked(Struct, frozen=True, kw_only=True):
    """One command of a model. Its fields are public."""

    model: str
    command: str
    kind: str  # check or run
    bounds: str
    found: bool  # a counterexample, or a trace
    repaired: bool  # what was found is a trace of the repaired design, which no server has
    steps: tuple[str, ...]
    breaks: list[str]
    run: str | None
    problems: list[str]


def checked(model: Model, command: Command, result: RunResult | None) -> Checked:
    trace, problems = command.trace, []
    if trace is None and command.kind == "run":
        problems.append("the model has no such trace, so its checks may hold only because nothing can happen")
    elif trace and trace.repaired and command.kind == "check":
        problems.append("the repaired design has a counterexample")
    elif trace and result:
        problems += disagreements(model, trace, result)
    return Checked(
        model=model.name,
        command=command.name,
        kind=command.kind,
        bounds=command.bounds,
        found=trace is not None,
        repaired=bool(trace and trace.repaired),
        steps=trace.steps if trace else (),
        breaks=sorted(trace.broken) if trace else [],
        run=result.id if result else None,
        problems=problems,
    )


def disagreements(model: Model, trace: Trace, result: RunResult) -> list[str]:
    if result.is_blocked:
        return [f"the server could not follow the trace: {result.reasons[0]}"]
    found = [f"no contract is named for the property {name}" for name in trace.broken - model.playing.properties.keys()]
    for name, signature in model.playing.properties.items():
        shown = any(covers(signature, violation.signature) for violation in result.violations)
        if shown and name not in trace.broken:
            found.append(f"the model and the server disagree: only the server breaks {name} ({signature})")
        elif name in trace.broken and not shown:
            found.append(f"the model and the server disagree: only the model breaks {name} ({signature})")
    if trace.effects is not None:
        happened = sum(bool(effect.happened_seq) for effect in load(RunFolder(Path(result.dir)))[1].effects)
        if happened != trace.effects:
            found.append(f"the model and the server disagree on the effects: {trace.effects} against {happened}")
    return found
