"""How many generated schedules run in a minute, against stock starts, and what share of the CPU is the lab's own."""

import argparse
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil

from lab.agents.openhands.generators.walk import schedules
from lab.explore.scenarios import scenario_of
from lab.history.store import Store
from lab.runner.batch import NoProgress, Options, Runner, Wanted
from lab.runner.pool import default_jobs

LEAST_PER_MINUTE, LEAST_RATIO, MOST_SHARE = 40, 11, 0.10


def machine_cpu_s():
    """The whole machine's, since a server's tools are nobody's children in the end. So keep it otherwise idle."""
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def lab_cpu_s():
    """This process, the spawner and its workers. Keepers that are forked from the fork server count as the server's."""
    workers = [
        each for each in psutil.Process().children(recursive=True) if "lab.runner.spawner" in " ".join(each.cmdline())
    ]
    return sum(sum(each.cpu_times()[:2]) for each in (psutil.Process(), *workers))


def measure(seed, runs, *, stock):
    """Seconds in all, with loading the fork server; the lab's share; and each run's verdict."""
    with tempfile.TemporaryDirectory() as store:
        runner = Runner(
            Options(store=Store(Path(store)), stock=stock, jobs=default_jobs(often_waits=not stock)), NoProgress()
        )
        try:
            runner.supplies.install(runner.adapter.default_target)
            began, machine, lab = time.monotonic(), machine_cpu_s(), lab_cpu_s()
            drafts = islice(schedules(seed), runs)
            results = runner.play((Wanted(scenario=scenario_of("generated", each)) for each in drafts), trial=True)
            share = (lab_cpu_s() - lab) / (machine_cpu_s() - machine)
            return time.monotonic() - began, share, [each.verdict for each in results]
        finally:
            runner.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--stock-runs", type=int, default=8, help="how many of the first schedules also start stock")
    options = parser.parse_args()
    forked_s, share, forked = measure(options.seed, options.runs, stock=False)
    rate = 60 * options.runs / forked_s
    print(f"forked: {rate:.1f} runs a minute (at least {LEAST_PER_MINUTE})")
    print(f"the lab's CPU is {share:.1%} (at most {MOST_SHARE:.0%})", flush=True)
    stock_s, _, stock = measure(options.seed, min(options.runs, options.stock_runs), stock=True)
    stock_rate, same = 60 * len(stock) / stock_s, sum(a == b for a, b in zip(forked, stock, strict=False))
    print(f"stock: {stock_rate:.1f} a minute; ratio {rate / stock_rate:.1f} (target {LEAST_RATIO})")
    print(f"{same} of {len(stock)} verdicts are the same")
    return 0 if rate >= LEAST_PER_MINUTE and rate / stock_rate >= LEAST_RATIO and share <= MOST_SHARE else 1


if __name__ == "__main__":
    sys.exit(main())
