"""A target does not differ from itself, and finding that out costs at most 2.5 plain runs, or less with stored ones."""

import argparse
import sys
import tempfile

from harness import busy_machine, faultlab_run

MOST_TIMES = 2.5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="1.58.2")
    parser.add_argument("--no-busy", action="store_true", help="leave out the third comparison")
    parser.add_argument("--store", help="keep the comparisons' runs here")
    options, more = parser.parse_known_args()
    plain = ("--target", options.target, *more)
    outcome, plain_s = faultlab_run(*plain)
    print(f"plain: {len(outcome['runs'])} runs in {plain_s:.0f} s, exit code {outcome['exit_code']}", flush=True)
    times, is_clean = {}, True
    with tempfile.TemporaryDirectory() as store:
        for name in ("fresh", "stored", "busy")[: 2 if options.no_busy else 3]:
            with busy_machine(name == "busy"):
                outcome, seconds = faultlab_run(*plain, "--against", options.target, store=options.store or store)
            times[name] = seconds / plain_s
            found = [f"{each['what']} {each['place']}" for each in outcome["differences"]] + outcome["blocked"]
            is_clean &= not found
            print(f"{name}: {seconds:.0f} s, {times[name]:.2f} times; {len(outcome['left_out'])} places left out")
            print(f"  differences: {found or 'none'}; exit code {outcome['exit_code']}", flush=True)
    return 0 if is_clean and times["stored"] < times["fresh"] <= MOST_TIMES else 1


if __name__ == "__main__":
    sys.exit(main())
