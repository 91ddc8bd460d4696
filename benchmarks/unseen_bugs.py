"""Plays each bug of unseen/ on the release before its fix and on the fixed one, and prints all that tells them apart.

Whether a violation or a difference is the bug's symptom takes a reader; unseen/README.md has the rule and the labels.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from harness import ROOT, faultlab_run

UNSEEN = ROOT / "benchmarks/unseen"


def required(run):
    violations = (each for contract in run["contracts"] for each in contract["violations"])
    return {each["signature"]: each["message"] for each in violations if not each["advisory"]}


def play(bug):
    with tempfile.TemporaryDirectory() as store:
        options = ("--adapter", bug["adapter"], "--target", bug["bad"], "--against", bug["good"])
        outcome, _ = faultlab_run(UNSEEN / f"{bug['name']}.yaml", *options, store=store)
        others = (json.loads(each.read_text()) for each in Path(store).glob("against/runs/*/result.json"))
        on_good = [run for run in others if run["target"] != outcome["runs"][0]["target"]]
    print(f"\n{bug['name']}, {bug['bad']} against {bug['good']}: {bug['symptom']}")
    for reason in outcome["blocked"]:
        print(f"  blocked: {reason}")
    for signature, message in (each for run in outcome["runs"] for each in required(run).items()):
        if on_good and not any(signature in required(run) for run in on_good):
            print(f"  violation {signature}: {message}")
    for each in outcome["differences"]:
        sides = (f"{str(change['before'])[:100]} -> {str(change['after'])[:100]}" for change in each["changes"][:2])
        print(f"  difference {each['what']} {each['place']}: {'; '.join(sides)}", flush=True)
    return not outcome["blocked"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    names = parser.parse_args().names
    bugs = [bug for bug in json.loads((UNSEEN / "bugs.json").read_text()) if not names or bug["name"] in names]
    played = [play(bug) for bug in bugs]
    return 0 if played and all(played) else 1


if __name__ == "__main__":
    sys.exit(main())
