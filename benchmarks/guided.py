"""How many functions guided and unguided exploration enter in the same time, and what each finds."""

import argparse
import contextlib
import sys
import tempfile
from pathlib import Path

from lab.explore.code_coverage import entered_by
from lab.explore.exploration import explore
from lab.explore.findings import group
from lab.history.store import Store
from lab.runner.batch import NoProgress, Options, Runner
from lab.runner.pool import default_jobs


def measure(store, seed, minutes, *, guided):
    options = Options(store=Store(store), jobs=default_jobs(), coverage="functions")
    with contextlib.closing(Runner(options, NoProgress())) as runner:
        target = runner.adapter.default_target
        explore(runner, target, seed, runs=None, minutes=minutes, guided=guided)
    entered = entered_by(runner) & {function.place for function in runner.supplies.code(target).functions}
    found = sorted({each.exception or each.signature for each in group(runner.results) if not each.advisory})
    kind, blocked = "guided" if guided else "unguided", sum(result.is_blocked for result in runner.results)
    print(
        f"seed {seed} {kind}: {len(entered)} functions in {len(runner.results)} runs, {blocked} blocked:",
        *found,
        flush=True,
    )
    return len(entered)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2, help="for each seed and each kind")
    parser.add_argument("--store", help="keep the runs here")
    options, wins = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch:
        store = Path(options.store or scratch)
        for seed in (1, 2, 3):
            unguided, guided = (measure(store, seed, options.minutes, guided=each) for each in (False, True))
            wins.append(guided > unguided)
    return 0 if all(wins) else 1


if __name__ == "__main__":
    sys.exit(main())
