"""However the lab ends, its records stay and nothing else does."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from tests.support import FAULTLAB, eventually, faultlab_json, running, workers_of

pytestmark = pytest.mark.slow

PARKED_FOR_GOOD = """
conversations: {main: {replies: [{calls: [{shell: "setsid sleep 300 &"}, {effect: e, hold: parked}]}]}}
steps: [{send: hi}, {reach: parked}, {wait: finished, within: 10m}]
"""


@pytest.mark.parametrize("how", ["ctrl-c", "kill the command", "kill the command and its workers"])
def test_nothing_outlives_the_lab(tmp_path, target, how):
    (tmp_path / "s.yaml").write_text(PARKED_FOR_GOOD)
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        argv = [*FAULTLAB, "run", "replay/from-end", "s.yaml", "crash", "--jobs", "1", "--json"]
        env = {**os.environ, "TMPDIR": scratch}
        lab = psutil.Popen(argv, cwd=tmp_path, env=env, stdout=subprocess.PIPE, start_new_session=True)
        try:
            eventually(
                lambda: any(
                    '"parked":true' in each.read_text() for each in tmp_path.glob(".faultlab/runs/*/journal.jsonl")
                )
            )
            started, names, listening = lab.children(recursive=True), set(), set()
            for each in started:
                with contextlib.suppress(psutil.NoSuchProcess):  # the server polls tmux with short-lived commands
                    names.add(each.name())
                    listening |= {c.laddr.ip for c in each.net_connections() if c.status == "LISTEN"}
            assert {"curl", "sleep", "tmux: server"} <= names
            assert listening == {"127.0.0.1"}
            for worker in workers_of(lab) if "workers" in how else ():
                lab.suspend()
                worker.kill()
            os.killpg(lab.pid, signal.SIGINT if how == "ctrl-c" else signal.SIGKILL)
            output, _ = lab.communicate(timeout=120)
        finally:
            if lab.poll() is None:
                lab.kill()
        eventually(lambda: not any(map(running, started)), 30)
        if how != "ctrl-c":
            faultlab_json("list", env=env)  # any next command sweeps the folders
        assert list(Path(scratch).iterdir()) == []
    if how == "ctrl-c":
        assert (lab.returncode, [run["verdict"] for run in json.loads(output)["runs"]]) == (3, ["pass", "blocked"])
    code, document = faultlab_json("check", "latest", cwd=tmp_path)
    assert (code, document["verdict"]) == (3, "blocked")
    assert faultlab_json("sql", "SELECT name FROM effects", cwd=tmp_path)[1] == [{"name": "e"}]
