"""`linearize`."""

import gc
from argparse import Namespace
from collections import Counter
from pathlib import Path

import msgspec

from lab.cli.options import quantity
from lab.cli.output import print_json
from lab.errors import InputError
from lab.history.formats import read_operations
from lab.history.operations import Operation
from lab.oracles.linearizability import MODELS, misfit
from lab.oracles.linearizability.model import Model, listed
from lab.report.terminal import STYLES, console, text
from lab.runner import linearizing
from lab.schedule.shapes import DURATION, MEMORY


def linearize(arguments: Namespace) -> int:
    model, out = MODELS[arguments.model], console()
    timeout_s = quantity("--timeout", DURATION, arguments.timeout) or linearizing.DEFAULT_TIMEOUT_S
    memory_bytes = int(quantity("--memory", MEMORY, arguments.memory) or linearizing.DEFAULT_MEMORY_BYTES)
    gc.disable()  # a history holds no cycles, and the collector would walk all of it again and again
    try:
        histories = [(file, _read(file, model)) for file in arguments.files]
        gc.freeze()
    finally:
        gc.enable()
    results = []
    for file, operations in histories:
        found = linearizing.linearize(operations, model, timeout_s=timeout_s, memory_bytes=memory_bytes)
        results.append({"file": file, "operations": len(operations), **msgspec.structs.asdict(found)})
        if not arguments.json:
            facts = f"  {len(operations):,} operations, {found.seconds:.3f} s"
            out.print(text((file, "bold"), "  ", (found.verdict, STYLES[found.verdict]), (facts, "dim")))
            if found.reason:
                out.print(text(f"  {found.reason}"))
            if found.conflict:
                out.print(
                    text((f"  invoked on line{'s' * (len(found.conflict) > 1)} {listed(found.conflict, 20)}", "dim"))
                )
    counts = Counter(each["verdict"] for each in results)
    code = 1 if counts["fail"] else 3 if counts["blocked"] else 0
    if arguments.json:
        print_json(results)
    elif len(results) > 1:
        summary = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        out.print(text((f"{len(results)} histories: {summary}", "bold"), f" (exit code {code})"))
    return code


def _read(file: str, model: Model) -> list[Operation]:
    operations = read_operations(Path(file))
    if found := misfit(operations, model):
        operation, why = found
        # What is wrong with an operation that reads is most often in its answer.
        line = operation.ended if operation.result is not None and not why.startswith("unknown") else operation.number
        raise InputError(f"{file}:{line}: {why}")
    return operations
