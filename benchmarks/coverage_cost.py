"""What `--coverage` costs a run: the same scenarios with and without it, by turns. Keep the machine otherwise idle."""

import contextlib
import statistics
import sys
import tempfile
from pathlib import Path

from lab.history.store import Store
from lab.runner.batch import NoProgress, Options, Runner, Wanted
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts

SCENARIOS = ("delivery/one-turn", "crash/approved-action", "replay/from-start", "interrupt/mid-stream")
ROUNDS, MOST_COST = 5, 0.15


def main():
    wanted = [Wanted(scenario=each) for each in select(SCENARIOS, contracts())]
    with tempfile.TemporaryDirectory() as store, contextlib.ExitStack() as stack:
        plain, covered = (
            stack.enter_context(
                contextlib.closing(Runner(Options(store=Store(Path(store)), coverage=each), NoProgress()))
            )
            for each in (None, "functions")
        )
        ratios = []
        for _ in range(ROUNDS):
            without, under = (sum(result.seconds for result in runner.play(wanted)) for runner in (plain, covered))
            ratios.append(under / without)
    cost = statistics.median(ratios) - 1
    print(
        f"coverage costs {cost:.1%} (target {MOST_COST:.0%}); by round: {', '.join(f'{each:.2f}' for each in ratios)}"
    )
    return 0 if cost <= MOST_COST else 1


if __name__ == "__main__":
    sys.exit(main())
