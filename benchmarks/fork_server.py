"""Forked servers against stock starts: the same verdicts, at least 5 times as fast.

And contained forks against those that are not: at most 10% slower. An argument sets the runs in each command.
"""

import statistics
import sys

from harness import faultlab_run, verdicts

REPEATS, ROUNDS = 10, 3
LEAST_SPEEDUP, MOST_COST = 5, 1.1
MODES = {"forked": [], "uncontained": ["--no-containment"], "stock": ["--stock"]}


def main(repeats):
    faultlab_run("crash/approved-action")  # install, outside the timing
    whole, inside, seen = {mode: [] for mode in MODES}, {mode: [] for mode in MODES}, set()
    # The two that are close take turns, so that a machine that slows down favours neither.
    for mode in [*["forked", "uncontained"] * ROUNDS, "stock"]:
        outcome, wall = faultlab_run("crash/approved-action", "--repeat", str(repeats), "--jobs", "1", *MODES[mode])
        whole[mode].append(wall / repeats)
        inside[mode] += [run["seconds"] for run in outcome["runs"]]
        seen |= {(verdicts(run), run["fingerprint"]) for run in outcome["runs"]}
    whole, inside = ({mode: statistics.median(each[mode]) for mode in MODES} for each in (whole, inside))
    for mode in MODES:
        print(f"{mode:11} {whole[mode]:5.2f} s a run for the whole command, {inside[mode]:5.2f} s in the run itself")
    speedup, cost = whole["stock"] / whole["forked"], inside["forked"] / inside["uncontained"]
    print(f"stock to forked {speedup:.1f} (target at least {LEAST_SPEEDUP})")
    print(f"contained to uncontained, in the run itself {cost:.3f} (target at most {MOST_COST})")
    print(f"{len(seen)} distinct verdict and fingerprint")
    return 0 if speedup >= LEAST_SPEEDUP and cost <= MOST_COST and len(seen) == 1 else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else REPEATS))
