"""Runs the faultlab of this checkout as a user would, in a store that is thrown away."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def faultlab_run(*arguments):
    """The JSON document, and the wall time of the whole command."""
    with tempfile.TemporaryDirectory() as store:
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
