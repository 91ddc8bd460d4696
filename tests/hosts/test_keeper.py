import os
import subprocess
import sys

import psutil

from lab.hosts.processes.launch import Launch, spawn_keeper
from lab.hosts.scratch import MARKER, scratch_folder, sweep_abandoned
from tests.support import eventually, faultlab_json

ESCAPE_ARTIST = """
import subprocess, time
subprocess.Popen(["sleep", "300"])
subprocess.Popen(["sleep", "300"], start_new_session=True)
subprocess.run(["sh", "-c", "env -i setsid sleep 300 &"])
time.sleep(300)
"""


def test_when_the_lab_is_gone_everything_that_the_server_started_ends(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    keeper, connection = spawn_keeper()
    launch = Launch(argv=[sys.executable, "-c", ESCAPE_ARTIST], env=os.environ, cwd=tmp_path, log=tmp_path / "log")
    with connection:
        connection.sendall(launch.order(scratch, warm=False))
        family = psutil.Process(keeper.pid)
        eventually(lambda: sum(each.name() == "sleep" for each in family.children(recursive=True)) == 3)
        started = family.children(recursive=True)
    keeper.wait(30)
    assert not any(each.is_running() for each in started)
    assert not scratch.exists()


def test_a_sweep_takes_what_a_killed_lab_left_and_nothing_in_use():
    with scratch_folder() as in_use:
        abandoned = in_use.with_name(in_use.name + "x")
        abandoned.mkdir()
        abandoned.with_suffix(".owner").touch()
        orphan = psutil.Popen(["sleep", "300"], env={**os.environ, MARKER: str(abandoned)})
        sweep_abandoned()
        assert (orphan.wait(30), abandoned.exists(), in_use.exists()) == (-9, False, True)


KILLED_WHILE_REMOVING = """
import os
from lab.hosts.scratch import scratch_folder
os.rmdir = lambda *args, **kwargs: os._exit(9)
with scratch_folder():
    pass
"""


def test_a_sweep_finishes_a_removal_that_was_cut_short():
    with scratch_folder() as parent:
        env = {**os.environ, "TMPDIR": str(parent)}
        assert subprocess.run([sys.executable, "-c", KILLED_WHILE_REMOVING], env=env).returncode == 9
        assert list(parent.glob("faultlab-*"))
        faultlab_json("list", env=env)
        assert not list(parent.glob("faultlab-*"))
