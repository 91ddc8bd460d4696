"""A running Python whose wall clock jumps."""

import json
import subprocess
import sys
import time

import pytest

from lab.errors import Blocked
from lab.hosts.processes.wall_clock import WallClock

PROGRAM = """
import _multiprocessing, json, os, subprocess, sys, threading, time
semaphore = _multiprocessing.SemLock(1, 0, 1, f"/faultlab-{os.getpid()}", True)  # its deadline is on the wall clock
for _ in sys.stdin:
    began = time.monotonic()
    time.sleep(0.02), threading.Event().wait(0.02), semaphore.acquire(True, 0.02)
    print(json.dumps([began, time.monotonic(), time.time(), int(subprocess.check_output(["date", "+%s"]))]), flush=True)
"""


def test_only_the_wall_clock_jumps_and_waits_keep_their_length(tmp_path):
    clock, ahead_s = WallClock(tmp_path / "clock"), 0
    argv, env = ["timeout", "60", sys.executable, "-ISc", PROGRAM], clock.added_to({"PATH": "/usr/bin:/bin"})
    with subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for seconds in (0, 3600.5, -86400):
            clock.jump(seconds)
            ahead_s += seconds
            before, wall_before = time.monotonic(), time.time()
            print(file=process.stdin, flush=True)
            began, ended, wall, of_a_child = json.loads(process.stdout.readline())
            assert before <= began <= ended - 0.059 <= time.monotonic()
            assert wall_before <= wall - ahead_s <= time.time()
            assert wall_before - 1 <= of_a_child - ahead_s <= time.time()
        assert (clock.is_loaded_by([process.pid]), clock.is_loaded_by(["self"])) == (True, False)
    with pytest.raises(Blocked, match="add up to"):
        clock.jump(-3650 * 86400)


def test_a_missing_compiler_blocks(tmp_path):
    code = "import sys, pathlib; from lab.hosts.processes.wall_clock import *; WallClock(pathlib.Path(sys.argv[1]))"
    env = {"PATH": "", "PYTHONPATH": ":".join(sys.path), "FAULTLAB_CACHE": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "clock"], env=env, capture_output=True, text=True)
    assert "Blocked: `clock` needs cc on PATH" in done.stderr
