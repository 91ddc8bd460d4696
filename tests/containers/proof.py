"""`make containers`: builds the images on a base made here, and holds the real server in them to a process's verdicts.

It takes many minutes, so its name keeps it out of `make test`.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from lab.history.store import RunFolder
from lab.hosts.scratch import reserved_port
from lab.runner.judging import load
from lab.schedule.catalog import shipped
from tests.agent_file.apps import broken
from tests.agent_file.test_commands import FILE, SCRIPT
from tests.support import ROOT, faultlab_json, parse, write_files

BASE, TARGET = "faultlab-base", "docker:faultlab-server"
A_USER = 54321  # whom no image knows

SCHEDULES = {
    "freeze": """
        conversations: {main: {replies: [{text: [One, {hold: h}, Two]}]}}
        steps: [{send: hi}, {reach: h}, freeze, {release: h}, {history: , background: read},
                {expect: {pending: read}}, thaw, {join: read}, settle, {expect: {status: finished}}]
    """,
    "stop": """
        conversations: {main: {terminal: subprocess, replies: [{calls: [{effect: e}]}, {text: [One, {hold: h}]}]}}
        steps: [{send: hi}, {reach: h}, stop, {release: h}, start, {send: again}, settle,
                {expect: {effects: {e: 1}, status: finished}}]
    """,
    "takeover": """
        servers: {a: {env: {OH_LEASE_TTL_SECONDS: "3"}}, b: {env: {OH_LEASE_TTL_SECONDS: "3"}}}
        conversations: {main: {}}
        steps: [{send: hi}, settle, {freeze: a}, {start: b}, {send: again, server: b}, {kill: a}, settle]
    """,
    "pid1": """
        servers: {server: {pid1: true}}
        conversations: {main: {replies: [{hold: h, text: One}]}}
        steps: [{send: hi}, {reach: h}, kill, {release: h}, start, history]
    """,
}
_CANDIDATES = {
    name: parse(file.read_text()) for name, file in shipped().items() if name.startswith(("crash/", "replay/"))
}
# The lab cannot look inside an image, so it blocks a schedule that needs the probe or a point in the code.
SHIPPED = [name for name, schedule in _CANDIDATES.items() if not (schedule.needs_probe or schedule.code_points)]


def compose(*arguments, **variables):
    socket = os.environ["DOCKER_HOST"].removeprefix("unix://")
    env = {**os.environ, "BASE": BASE, "DOCKER_SOCKET": socket, "PWD": str(ROOT), **variables}
    done = subprocess.run(["docker-compose", *arguments], cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def built(engine, need):
    for tool in ("debootstrap", "docker", "docker-compose"):
        need(tool)
    subprocess.run([ROOT / "infra/local-base.sh", BASE], check=True)
    compose("build")


@pytest.fixture(scope="module")
def both(built, target, tmp_path_factory):
    """The runs on a process and on the image, by scenario."""
    folder = tmp_path_factory.mktemp("proof")
    for name, text in SCHEDULES.items():
        (folder / f"{name}.yaml").write_text(text)
    words = [*SHIPPED, *(f"{name}.yaml" for name in SCHEDULES), "--jobs", "1"]
    documents = [faultlab_json("run", *words, *more, cwd=folder)[1] for more in ([], ["--target", TARGET])]
    process, image = (dict(zip([*SHIPPED, *SCHEDULES], each["runs"], strict=True)) for each in documents)
    assert "--no-containment" in image["pid1"]["blocked"][0]
    [image["pid1"]] = faultlab_json("run", "pid1.yaml", "--target", TARGET, "--no-containment", cwd=folder)[1]["runs"]
    return process, image


def outcome(run):
    verdicts = {each["id"]: each["verdict"] for each in run["contracts"]}
    signatures = {violation["signature"] for each in run["contracts"] for violation in each["violations"]}
    return run["verdict"], run["blocked"], verdicts, signatures


def history(run):
    return load(RunFolder(Path(run["dir"])))[1]


@pytest.mark.parametrize("name", [*SHIPPED, *SCHEDULES])
def test_an_image_gets_the_verdicts_of_a_process(both, name):
    process, image = (runs[name] for runs in both)
    assert outcome(image) == outcome(process)
    assert name not in SCHEDULES or image["fingerprint"] == process["fingerprint"]


def test_the_process_witness_sees_the_same_in_a_container(both):
    def seen(run):
        processes = history(run).processes
        first = [each for each in processes if each.seq == processes[0].seq]
        return {(each.role, each.conversation, bool(each.call_id)) for each in first}

    process, image = (seen(runs["crash/approved-action"]) for runs in both)
    assert ("command", "main", True) in image == process


def test_the_runs_leave_no_container(both, engine):
    assert engine.containers(all=True) == []


def test_an_agent_file_is_played_inside_the_labs_image(built, engine, tmp_path):
    write_files(tmp_path, {"agent.py": SCRIPT, "agent.yaml": FILE, "faultlab.toml": 'adapter = "agent.yaml"'})
    [image] = [tag for each in engine.images.list() for tag in each.tags if "faultlab-lab" in tag]
    argv = ["docker", "run", "--rm", "--network", "none", "-v", f"{tmp_path}:/app", "-w", "/app", image]
    done = subprocess.run([*argv, "run", "--no-containment", "--json"], capture_output=True, text=True)
    assert (done.returncode, broken(json.loads(done.stdout)) >= {"acts-once", "tells-model"}) == (1, True)


def test_compose_runs_the_scenarios_for_a_user_who_owns_all_that_they_leave(built, engine):
    group = Path(os.environ["DOCKER_HOST"].removeprefix("unix://")).stat().st_gid
    with tempfile.TemporaryDirectory() as store, reserved_port() as port:
        os.chown(store, A_USER, group)
        variables = {"STORE": store, "LAB_USER": f"{A_USER}:{group}", "TOXIPROXY_PORT": str(port)}
        try:
            document = json.loads(compose("run", "--rm", "-T", "lab", **variables, OPTIONS="--json --jobs 1"))
        finally:
            compose("down", **variables)
        assert [run["scenario"] for run in document["runs"] if run["verdict"] != "pass"] == ["crash/approved-action"]
        assert {(run["target"], run["proxy"]) for run in document["runs"]} == {(TARGET, "toxiproxy")}
        assert list(Path(store).glob("runs/*/storage/*/events/*"))
        assert {each.lstat().st_uid for each in Path(store).rglob("*")} == {A_USER}
    assert engine.containers(all=True) == []
    assert [each for each in Path("/tmp").glob("faultlab-*") if each.lstat().st_uid == A_USER] == []
