"""Each Python library, forked against --stock: the time of one start, and of its whole suite."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from lab.history.store import RunFolder
from lab.runner.judging import load
from tests.agent_file.apps import states
from tests.support import faultlab_json

LIBRARIES, LEAST_RATIO = ("langgraph", "pydantic-ai", "openai-agents", "strands"), 6


def start_s(*options):
    """From the start of the process to its first request to the model, at the median of five runs, one at a time."""
    with tempfile.TemporaryDirectory() as folder:
        runs = faultlab_json("run", "portable/long-answer", "--repeat", 5, "--jobs", 1, *options, cwd=folder)[1]["runs"]
        histories = [load(RunFolder(Path(run["dir"])))[1] for run in runs]
    return statistics.median(each.requests[0].t - each.servers[0].t for each in histories)


def suite(*options):
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        outcome = faultlab_json("run", *options, cwd=folder)[1]
        return time.monotonic() - began, states(outcome)


def main(names):
    missed = False
    for name in names:
        warm, stock = start_s("--adapter", name), start_s("--adapter", name, "--stock")
        print(f"{name}: a start takes {warm:.2f} s warm and {stock:.2f} s stock: {stock / warm:.1f}", flush=True)
        (warm_s, verdicts), (stock_s, others) = suite("--adapter", name), suite("--adapter", name, "--stock")
        same = "the same" if verdicts == others else "other"
        print(
            f"  its suite {warm_s:.0f} s and {stock_s:.0f} s: {stock_s / warm_s:.1f}, with {same} verdicts", flush=True
        )
        missed |= stock / warm < LEAST_RATIO or verdicts != others
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or LIBRARIES))
