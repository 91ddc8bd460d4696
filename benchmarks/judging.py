"""For each byte of journal, `check` of 600 turns costs at most 1.5 times what 60 turns do.

Both are less the cost of a run of one turn. Each prompt holds all earlier turns, so the journal grows with the square.
Turns with an effect are held to the same ratio from 200 to 600, where the cost of starting no longer blurs it.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT

ROUNDS, MOST_RATIO = 7, 1.5
FAULTLAB = [sys.executable, ROOT / "faultlab.py"]
TINY = ["--adapter", ROOT / "examples/tiny/adapter.py"]


def play(turns, folder, calls):
    """Return the folder of a run of so many turns. With `calls`, each turn has an effect."""
    steps = [step for turn in range(turns) for step in ({"send": f"Question {turn}"}, "settle")]
    tool = [{"calls": [{"effect": "deploy"}]}] if calls else []
    replies = [reply for turn in range(turns) for reply in (*tool, {"text": f"Answer {turn}."})]
    (file := folder / f"{turns}.json").write_text(
        json.dumps({"conversations": {"main": {"replies": replies}}, "steps": steps})
    )
    argv = [*FAULTLAB, "run", file, *TINY, "--store", folder / "store", "--json"]
    return Path(json.loads(subprocess.check_output(argv, stderr=subprocess.DEVNULL))["runs"][0]["dir"])


def check_cpu_s(run):
    with subprocess.Popen([*FAULTLAB, "check", run, *TINY], stdout=subprocess.PIPE) as lab:
        assert b"1 run: 1 pass" in lab.stdout.read()
        usage = os.wait4(lab.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def growth(lengths, *, calls):
    with tempfile.TemporaryDirectory() as folder:
        runs = [play(turns, Path(folder), calls) for turns in lengths]
        sizes = [(run / "journal.jsonl").stat().st_size for run in runs]
        rounds = [[check_cpu_s(run) for run in runs] for _ in range(ROUNDS)]
    seconds = [statistics.median(each) for each in zip(*rounds, strict=True)]
    for turns, size, cpu_s in zip(lengths, sizes, seconds, strict=True):
        print(f"{turns} turns{' with an effect' * calls}: {size / 1e6:.2f} MB, {cpu_s:.2f} s of CPU")
    small, large = ((seconds[n] - seconds[0]) / (sizes[n] - sizes[0]) for n in (1, 2))
    print(
        f"for each byte, {lengths[2]} turns cost {large / small:.2f} times what {lengths[1]} do (at most {MOST_RATIO})"
    )
    return large / small


def main():
    ratios = [growth((1, 60, 600), calls=False), growth((1, 200, 600), calls=True)]
    return 0 if all(0 < ratio <= MOST_RATIO for ratio in ratios) else 1


if __name__ == "__main__":
    sys.exit(main())
