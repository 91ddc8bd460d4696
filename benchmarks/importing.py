"""Importing and judging 100,000 events costs at most 15 times what 10,000 do, in time and in memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT

SIZES, MOST_GROWTH = (10, 10_000, 100_000), 15
WRITE = """
import sys
from pathlib import Path
from tests.postmortem.incidents import crashed
log = crashed()
while len(log.events) < int(sys.argv[2]):
    log.say("user", "Go on")
    for _ in range(20):
        log.turn(f"pytest tests/test_{len(log.events)}.py", f"{len(log.events)} passed " + "." * 500)
    log.say("agent", "Done.")
log.save(Path(sys.argv[1]))
"""


def measure(size):
    """CPU seconds and peak megabytes of the whole command. The events are made in a process of their own."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", WRITE, Path(folder, "c"), str(size)], cwd=ROOT, check=True)
        with subprocess.Popen(
            [sys.executable, ROOT / "faultlab.py", "import", "c"], cwd=folder, stdout=subprocess.PIPE
        ) as lab:
            assert b"result-misparented" in lab.stdout.read()
            usage = os.wait4(lab.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    idle, small, large = map(measure, SIZES)
    growths = []
    for unit, base, less, more in zip(("s", "MB"), idle, small, large, strict=True):
        growths.append(more / less)
        net = (more - base) / (less - base)
        print(f"{less:.1f} {unit}, then {more:.1f} {unit}: x{more / less:.1f}, or x{net:.1f} less the cost of starting")
    return 0 if max(growths) <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
