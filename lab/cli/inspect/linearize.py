"""`linearize`."""

import gc
from argparse import Namespace
from collections import Counter
from pathlib import Path

import msgspec

from lab.cli.options import quantity
from lab.cli.output import print_bare_json
from lab.errors import InputError
from lab.history.formats import HistoryFile, keys, place, read_history
from lab.oracles.linearizability import MODELS, misfit
from lab.oracles.linearizability.model import Model, listed
from lab.oracles.linearizability.register import may_have_compared
from lab.report.terminal import STYLES, console, text
from lab.runner import linearizing
from lab.schedule.shapes import DURATION, MEMORY
from lab.verdicts.results import EXIT_CODES, verdict_of

_FAILED_CAS = (
    "a failed cas was read as not having taken place; if it found another value, use `--model strict-register`"
)


def linearize(arguments: Namespace) -> int:
    model = MODELS[arguments.model]
    timeout_s = quantity("--timeout", DURATION, arguments.timeout) or linearizing.DEFAULT_TIMEOUT_S
    memory_bytes = int(quantity("--memory", MEMORY, arguments.memory) or linearizing.DEFAULT_MEMORY_BYTES)
    gc.disable()  # a history holds no cycles, and the collector would walk all of it again and again
    try:
        histories = [(file, _read(file, model, arguments.keys)) for file in arguments.files]
        gc.freeze()
    finally:
        gc.enable()
    results = []
    for file, history in histories:
        found = linearizing.linearize(history.operations, model, timeout_s=timeout_s, memory_bytes=memory_bytes)
        notes = history.notes
        passed_as_register = arguments.model == "register" and found.verdict == "pass"
        if passed_as_register and any(map(may_have_compared, history.operations)):
            notes = [*notes, _FAILED_CAS]
        result = {"file": file, "operations": len(history.operations), **msgspec.structs.asdict(found)}
        results.append(result | {"unit": history.unit, "notes": notes})
        if not arguments.json:
            _show(file, history, found, notes)
    counts = Counter(each["verdict"] for each in results)
    code = EXIT_CODES[verdict_of(failed="fail" in counts, blocked="blocked" in counts)]
    if arguments.json:
        print_bare_json(results)
    elif len(results) > 1:
        summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        console().print(text((f"{len(results)} histories: {summary}", "bold"), f" (exit code {code})"))
    return code


def _show(file: str, history: HistoryFile, found: linearizing.Linearized, notes: list[str]) -> None:
    out, facts = console(), f"  {len(history.operations):,} operations, {found.seconds:.3f} s"
    out.print(text((file, "bold"), "  ", (found.verdict, STYLES[found.verdict]), (facts, "dim")))
    if found.reason:
        out.print(text(f"  {found.reason}"))
    if found.conflict:
        one, many = ("on line", "on lines") if history.unit == "line" else ("by entry", "by entries")
        out.print(text((f"  invoked {many if len(found.conflict) > 1 else one} {listed(found.conflict, 20)}", "dim")))
    for note in notes:
        out.print(text((f"  note: {note}", "dim")))


def _read(file: str, model: Model, keyed: keys.Choice | None) -> HistoryFile:
    history = read_history(Path(file), keyed)
    if found := misfit(history.operations, model):
        operation, why = found
        # What is wrong with an operation that reads is most often in its answer.
        line = operation.ended if operation.result is not None and not why.startswith("unknown") else operation.number
        raise InputError("; ".join([f"{place(file, history.unit, line)}: {why}", *history.notes]))
    return history
