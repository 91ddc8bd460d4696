"""This checker and Porcupine side by side, by CPU time without parsing, on the histories of Porcupine's test suite."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import faultlab
from lab.history.formats import read_history
from lab.oracles.linearizability import MODELS

TARGETS = {"etcd": 10, "c50-ok": 2, "c50-bad": 0.5}
ROUNDS = 9
NEVER = 2**40


def for_porcupine(model, operations):
    """Reads that say nothing are left out, as this checker leaves them out."""
    rows = []
    for op in operations:
        if not MODELS[model]._counts(op) or (op.outcome == "unknown" and MODELS[model].only_reads(op)):
            continue
        row = {"Name": op.name, "Key": op.key, "Outcome": op.outcome, "Began": op.began, "Ended": op.ended or NEVER}
        if model == "kv":
            row["Text"] = op.value or op.result or ""
        else:
            seen, new = op.value if op.name == "cas" else (op.result, op.value)
            row |= {"Seen": -1 if seen is None else seen, "Set": new}
        rows.append(row)
    return json.dumps({"Model": model.removeprefix("strict-"), "Operations": rows})


def measure(program, model, files):
    histories = [each.operations for each in map(read_history, files) if each.operations]
    lines = "\n".join(for_porcupine(model, each) for each in histories)
    rounds = []
    for _ in range(ROUNDS):
        said = subprocess.check_output([program], input=lines, text=True, env={**os.environ, "GOMAXPROCS": "1"})
        theirs = list(map(json.loads, said.splitlines()))
        ours = [faultlab.linearize(each, model) for each in histories]
        if [ok for ok, _ in theirs] != [each.verdict == "pass" for each in ours]:
            sys.exit(f"the verdicts differ on {files[0]}")
        reasons = sum(each.reason_seconds for each in ours)
        rounds.append((sum(seconds for _, seconds in theirs), sum(each.seconds for each in ours), reasons))
    return [median(column) for column in zip(*rounds, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, help="Porcupine's test_data, with jepsen/ and kv/ (default: the module's)", nargs="?"
    )
    folder, module = parser.parse_args().folder, Path(__file__).with_name("porcupine")
    missed = []
    with tempfile.TemporaryDirectory() as built:
        program = f"{built}/porcupine"
        subprocess.run(["go", "build", "-o", program], cwd=module, check=True)
        where = ["go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine"]
        folder = folder or Path(subprocess.check_output(where, cwd=module, text=True).strip(), "test_data")
        # Porcupine's own model of these logs takes a failed cas for a comparison.
        sets = {"etcd": ("strict-register", sorted(folder.glob("jepsen/*.log")))}
        sets |= {file.stem: ("kv", [file]) for file in sorted(folder.glob("kv/*.txt"))}
        if not (sets["etcd"][1] and TARGETS.keys() <= sets.keys()):
            sys.exit(f"{folder} does not hold the histories")
        print(f"{'set':9}{'Porcupine ms':>13}{'faultlab ms':>13}{'ratio':>8}{'with reasons':>14}")
        for name, (model, files) in sets.items():
            theirs, ours, reasons = measure(program, model, files)
            target = f"  (target {TARGETS[name]})" if name in TARGETS else ""
            ratios = f"{theirs / ours:8.2f}{theirs / (ours + reasons):14.2f}"
            print(f"{name:9}{theirs * 1e3:13.2f}{ours * 1e3:13.2f}{ratios}{target}")
            missed += [name] * (theirs / ours < TARGETS.get(name, 0))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
