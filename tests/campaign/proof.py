"""The long proofs of campaigns: `make campaign-proofs`. The full disk needs root, to mount a small one."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from statistics import median

import psutil

from lab.hosts.scratch import MARKER, reserved_port
from tests.support import FAULTLAB, ROOT, eventually, faultlab_json

F3 = "ACTION-RESULT-001/result-without-call/after=kill,approved=no"


def states(document):
    return {each["signature"]: each["state"] for each in document["findings"]}


def ended(store):
    return sum(each.read_text().count("true") for each in store.glob("campaigns/*/progress.jsonl"))


def quick(folder, runs):
    (folder / "s.yaml").write_text("conversations: {main: {tools: []}}\nsteps: [queue: Hello]")
    (folder / "c.yaml").write_text(f"scenarios: s.yaml\nrepeat: {runs}")
    return folder / "c.yaml"


def left_in(folder):
    """The processes whose scratch folder is in this one."""
    found = []
    for each in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            found += [each] * each.environ().get(MARKER, "").startswith(str(folder))
    return found


@contextlib.contextmanager
def own_tmp():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield folder, {**os.environ, "TMPDIR": folder, "PYTHONPATH": str(ROOT)}
        eventually(lambda: not left_in(folder), 30)


def test_a_past_bug_is_new_then_fixed_then_regressed(tmp_path):
    (tmp_path / "c.yaml").write_text("scenarios: crash/unconfirmed-action")
    seen = [
        faultlab_json("campaign", "c.yaml", "--target", each, "--attempts", 1, cwd=tmp_path)
        for each in ("1.43.1", "1.44.0", "1.43.1")
    ]
    assert [(code, states(document)[F3]) for code, document in seen] == [(1, "new"), (0, "fixed"), (1, "regressed")]
    [first] = [each for each in seen[0][1]["findings"] if each["signature"] == F3]
    assert (first["next_step"], "F3, fixed in 1.44.0" in first["similar"]) == ("repair", True)
    assert seen[1][1]["roster"][0]["kind"] == "corpus"


def test_a_cluster_that_loses_a_worker_ends_as_a_local_run_does(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "scenarios: [crash/approved-action, delivery/one-turn, interrupt/mid-stream]\nrepeat: 4"
    )
    dask = [sys.executable, "-m", "dask"]
    with own_tmp() as (_, env), reserved_port() as port, contextlib.ExitStack() as stack:
        address = f"tcp://127.0.0.1:{port}"
        quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

        def start(*argv, **more):
            process = stack.enter_context(subprocess.Popen(argv, cwd=tmp_path, env=env | more, stdout=subprocess.PIPE))
            stack.callback(process.kill)
            return process

        start(*dask, "scheduler", "--port", str(port), *quiet)
        worker = (*dask, "worker", address, "--nthreads", "1", "--no-nanny", *quiet)
        workers = [start(*worker, FAULTLAB_CACHE=str(tmp_path / f"cache{n}")) for n in range(2)]
        lab = start(*FAULTLAB, "campaign", "c.yaml", "--scheduler", address, "--store", "far", "--json")
        eventually(lambda: ended(tmp_path / "far") >= 4, 600)
        workers[0].kill()
        far = json.load(lab.stdout)
        assert not psutil.Process(workers[1].pid).children()
    near = faultlab_json("campaign", "c.yaml", "--store", "near", cwd=tmp_path)[1]
    verdicts = [[(each["id"], each["name"], each["verdict"]) for each in one["roster"]] for one in (far, near)]
    assert (verdicts[0], far["exit_code"], states(far)) == (verdicts[1], 0, states(near))
    assert all((tmp_path / f"cache{n}/targets/1.58.2").is_dir() for n in range(2))


def test_a_soak_that_is_killed_once_stays_flat_and_counts_each_run_once(tmp_path):
    argv, store = [*FAULTLAB, "campaign", quick(tmp_path, 1000), "--json"], tmp_path / ".faultlab"
    with own_tmp() as (_, env):
        with psutil.Popen(argv, cwd=tmp_path, env=env) as lab:
            eventually(lambda: ended(store) >= 10)
            assert faultlab_json("sql", "FROM runs", cwd=tmp_path)[1]
            assert faultlab_json("report", cwd=tmp_path)[0] == 0
            lab.kill()
        with psutil.Popen(
            [*argv, "--resume"], cwd=tmp_path, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as lab:
            samples = []
            while (count := ended(store)) < 990 and lab.poll() is None:
                samples += [(lab.memory_info().rss / 2**20, lab.num_fds())] * (count > 100)
                time.sleep(1)
            document = json.load(lab.stdout)
    tenth = len(samples) // 10
    early, late = (
        [median(column) for column in zip(*part, strict=True)] for part in (samples[:tenth], samples[-tenth:])
    )
    print(f"MiB and open files: {early} early, {late} late")
    assert late[0] < early[0] * 1.05 and late[1] <= early[1] + 1
    assert (document["exit_code"], len({each["run"] for each in document["roster"]})) == (0, 1000)
    assert len(list(store.glob("runs/*"))) == 1000


def test_a_full_disk_stops_it_and_what_was_stored_opens(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "faultlab", disk], check=True)
    try:
        argv = [*FAULTLAB, "campaign", quick(tmp_path, 20), "--store", disk / "s"]
        with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as lab:
            eventually(lambda: ended(disk / "s") >= 3)
            with contextlib.suppress(OSError):
                (disk / "ballast").write_bytes(bytes(2**26))
            said = lab.stdout.read()
        assert (lab.returncode, "--resume" in said, "Traceback" in said) == (3, True, False), said
        assert {each["verdict"] for each in faultlab_json("sql", "FROM runs", "--store", disk / "s")[1]} >= {"pass"}
        (disk / "ballast").unlink()
        code, document = faultlab_json("campaign", "--resume", "--store", disk / "s")
        assert (code, len(document["runs"])) == (0, 20)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
