"""Each headline scenario gives one verdict and one fingerprint, on an idle machine and on a busy one."""

import argparse
import sys
from collections import Counter, defaultdict

from harness import busy_machine, faultlab_run, verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=["replay/disruption", "crash/approved-action"])
    parser.add_argument("--repeat", default="100")
    options = parser.parse_args()
    seen = defaultdict(Counter)
    for load in ("idle", "busy"):
        with busy_machine(load == "busy"):
            outcome, wall = faultlab_run(*options.scenarios, "--repeat", options.repeat)
        for run in outcome["runs"]:
            seen[run["scenario"]][verdicts(run), run["fingerprint"]] += 1
        print(f"{load}: {len(outcome['runs'])} runs in {wall:.0f} s, exit code {outcome['exit_code']}", flush=True)
    for scenario, counts in seen.items():
        for (verdict, fingerprint), count in counts.items():
            print(f"{scenario}: {count} runs, {verdict[0]}, {fingerprint}", verdict if len(counts) > 1 else "")
    return 0 if seen and all(len(counts) == 1 for counts in seen.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
