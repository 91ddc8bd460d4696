"""Forked servers against stock starts: the same verdicts, at least 5 times as fast."""

import sys

from harness import faultlab_run, verdicts

REPEATS, TARGET = 10, 5


def main():
    faultlab_run("crash/approved-action")  # install, outside the timing
    seconds, seen = {}, set()
    for mode, flags in (("forked", []), ("stock", ["--stock"])):
        outcome, wall = faultlab_run("crash/approved-action", "--repeat", str(REPEATS), "--jobs", "1", *flags)
        seconds[mode] = wall / REPEATS
        seen |= {(verdicts(run), run["fingerprint"]) for run in outcome["runs"]}
        inside = sum(run["seconds"] for run in outcome["runs"]) / REPEATS
        print(f"{mode:7} {seconds[mode]:5.2f} s a run for the whole command, {inside:5.2f} s in the run itself")
    ratio = seconds["stock"] / seconds["forked"]
    print(f"ratio {ratio:.1f} (target {TARGET}); {len(seen)} distinct verdict and fingerprint")
    return 0 if ratio >= TARGET and len(seen) == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
