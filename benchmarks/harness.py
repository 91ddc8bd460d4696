"""Runs the faultlab of this checkout as a user would, in a store that is thrown away."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SPIN_WHILE_PARENT_LIVES = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: sum(range(10**5))"


@contextlib.contextmanager
def busy_machine(is_busy):
    """Keeps every core busy meanwhile, if asked to."""
    count = len(os.sched_getaffinity(0)) if is_busy else 0
    spinners = [subprocess.Popen([sys.executable, "-c", SPIN_WHILE_PARENT_LIVES]) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def faultlab_run(*arguments, store=None):
    """The JSON document, and the wall time of the whole command."""
    with tempfile.TemporaryDirectory() as thrown_away:
        store = store or thrown_away
        began = time.monotonic()
        argv = [sys.executable, ROOT / "faultlab.py", "run", *arguments, "--store", store, "--json"]
        done = subprocess.run(argv, capture_output=True, text=True)
        return json.loads(done.stdout), time.monotonic() - began


def verdicts(run):
    """All that must be the same from one run of a scenario to the next."""
    contracts = tuple(
        (each["id"], each["verdict"], tuple(sorted({violation["signature"] for violation in each["violations"]})))
        for each in run["contracts"]
    )
    return run["verdict"], tuple(run["blocked"]), contracts
