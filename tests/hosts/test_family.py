import os
import subprocess
import sys

import psutil

from lab.hosts.processes.family import cpu_seconds, descendants
from tests.support import eventually


def test_descendants_are_those_that_psutil_finds_with_parents_first(tmp_path):
    odd = tmp_path / "a) b 1 (c"
    odd.symlink_to("/bin/sh")
    with subprocess.Popen([odd, "-c", '(cat; true) | "$0" -c "cat; true"', odd], stdin=subprocess.PIPE) as shell:
        eventually(lambda: len(psutil.Process(shell.pid).children(recursive=True)) == 4)
        found = descendants(shell.pid)
        assert set(found) == set(psutil.Process(shell.pid).children(recursive=True))
        assert [each.ppid() == shell.pid for each in found] == [True, True, False, False]
    assert descendants(shell.pid) == []


def test_cpu_time_is_psutils_and_nothing_once_the_process_has_gone():
    before = sum(psutil.Process().cpu_times()[:2])
    assert before - 0.001 <= cpu_seconds(os.getpid()) <= sum(psutil.Process().cpu_times()[:2]) + 0.001
    with subprocess.Popen([sys.executable, "-c", ""]) as process:
        pass
    assert cpu_seconds(process.pid) == 0
