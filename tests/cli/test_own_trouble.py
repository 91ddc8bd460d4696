"""The lab's own trouble blocks a run, and is never held against the server."""

import json
import shlex
import shutil
import subprocess

import pytest

from lab.history.journal import sealed
from lab.history.store import RunFolder
from tests.support import FAULTLAB, faultlab, faultlab_json


def in_a_small_store(folder, options, *arguments):
    mount = shlex.join(["mount", "-t", "tmpfs", "-o", options, "tmpfs", str(folder)])
    run = shlex.join([*FAULTLAB, "run", *map(str, arguments), "--store", str(folder), "--json"])
    argv = ["unshare", "--map-root-user", "--mount", "sh", "-c", f"{mount} && {run}"]
    done = subprocess.run(argv, capture_output=True, text=True, timeout=600)
    assert "Traceback" not in done.stderr and done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


@pytest.mark.server
def test_a_store_that_is_short_of_inodes_blocks_the_run(need, tmp_path):
    need("unshare")
    code, document = in_a_small_store(tmp_path, "size=100m,nr_inodes=22", "delivery/one-turn")
    assert (code, "out of inodes" in document["blocked"][0]) == (3, True)


@pytest.mark.server
@pytest.mark.slow
def test_a_store_that_runs_short_during_a_run_voids_its_verdicts(need, tmp_path):
    need("unshare")
    (tmp_path / "store").mkdir()
    (tmp_path / "s.yaml").write_text("steps: [{queue: A note, times: 66}]")
    code, document = in_a_small_store(tmp_path / "store", "size=100m,nr_inodes=140", tmp_path / "s.yaml")
    [run] = document["runs"]
    assert (code, run["contracts"], "out of inodes" in run["blocked"][0]) == (3, [], True)


@pytest.mark.server
def test_too_few_descriptors_block_the_run(tmp_path):
    run = shlex.join([*FAULTLAB, "run", "delivery/one-turn", "--stock", "--store", str(tmp_path)])
    done = subprocess.run(["sh", "-c", f"ulimit -n 40 && {run}"], capture_output=True, text=True, timeout=600)
    assert (done.returncode, "out of file descriptors" in done.stdout) == (3, True)


@pytest.fixture(scope="module")
def passed(play):
    return play("delivery/one-turn").folder


@pytest.fixture
def run(passed, tmp_path):
    return RunFolder(shutil.copytree(passed.path, tmp_path / "runs" / passed.id))


@pytest.mark.parametrize("how", ["zeroed", "reworded"])
def test_check_sql_and_the_pages_agree_about_a_damaged_journal(run, tmp_path, how):
    def verdicts():
        assert faultlab("report", "--store", tmp_path).returncode == 0
        return {
            faultlab_json("check", "--store", tmp_path)[1]["verdict"],
            faultlab_json("sql", "SELECT verdict FROM runs", "--store", tmp_path)[1][0]["verdict"],
            (tmp_path / "index.html").read_text().split("1 run: 1 ")[1].split("<")[0],
            run.page.read_text().split("</title>")[0].split(": ")[-1],
        }

    faultlab("report", "latest", "--store", tmp_path)
    assert verdicts() == {"pass"}
    data = run.journal.read_bytes()
    zeroed = data[: len(data) // 2] + bytes(4096) + data[len(data) // 2 + 4096 :]
    run.journal.write_bytes(zeroed if how == "zeroed" else data.replace(b"deploy done", b"deploy gone", 1))
    assert verdicts() == {"blocked"}


def test_a_journal_that_exercises_an_unknown_contract_is_blocked(run):
    first, rest = run.journal.read_bytes().split(b"\n", 1)
    began = json.loads(first)
    del began["crc"]
    began["record"]["exercises"] = ["EFFECT-TWICE-001"]
    run.journal.write_bytes(sealed(f"{json.dumps(began)}\n".encode()) + rest)
    code, document = faultlab_json("check", run.path)
    assert (code, "unknown contract 'EFFECT-TWICE-001'" in document["runs"][0]["blocked"][0]) == (3, True)
