"""The default sweep beside the full one: does it find every signature, and in what share of the runs."""

import argparse
import json
import subprocess
import sys
import tempfile
import time

from harness import ROOT

HEALTHY = ("portable/approve", "portable/two-turns", "benchmarks/three-effects.yaml")
MOST_SHARE = 1 / 3


def sweep(scenario, store, *options):
    """Its signatures, advisories' too; its runs, less the clean one; and its seconds."""
    began = time.monotonic()
    argv = [sys.executable, "faultlab.py", "sweep", scenario, *options, "--no-shrink", "--store", store, "--json"]
    document = json.loads(subprocess.run(argv, cwd=ROOT, stdout=subprocess.PIPE).stdout)
    return {each["signature"] for each in document["findings"]}, len(document["runs"]) - 1, time.monotonic() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=HEALTHY)
    parser.add_argument("--store", help="keep the runs here")
    options, met, compared = parser.parse_args(), True, 0
    with tempfile.TemporaryDirectory() as scratch:
        for scenario in options.scenarios:
            everything, all_runs, all_s = sweep(scenario, options.store or scratch, "--all")
            found, runs, seconds = sweep(scenario, options.store or scratch)
            print(
                f"{scenario}: {len(found & everything)} of {len(everything)} signatures, in {runs} of {all_runs} runs "
                f"({runs / all_runs:.0%}) and {seconds:.0f} of {all_s:.0f} s",
                *(f"\n  missed {signature}" for signature in sorted(everything - found)),
                flush=True,
            )
            met &= everything <= found and runs / all_runs <= MOST_SHARE
            compared += len(everything)
    if not compared:
        print("the full sweeps found no signature, so nothing was compared")
    return 0 if met and compared else 1


if __name__ == "__main__":
    sys.exit(main())
