"""`make wheel-proofs`: the built wheel, in an environment of its own, in a project that has its own `lab/`."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from tests.plugins.tiny import BUGS, broken, copy_of_tiny, violations
from tests.support import ROOT, write_files

UV = Path(sys.executable).with_name("uv")
OWN_PACKAGES = {
    f"{name}/__init__.py": "MINE = True\n" for name in ("lab", "peers", "witnesses", "scenarios", "openhands")
}


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    subprocess.run(
        [UV, "build", "--quiet", "--wheel", "--out-dir", out := tmp_path_factory.mktemp("dist"), ROOT], check=True
    )
    return next(out.glob("*.whl"))


@pytest.fixture(scope="session")
def programs(wheel):
    venv = wheel.parent / "venv"
    subprocess.run([UV, "venv", "--quiet", "--python", sys.executable, venv], check=True)
    locked = ["--constraint", ROOT / "requirements.lock"]
    subprocess.run([UV, "pip", "install", "--quiet", "--python", venv, *locked, wheel], check=True)
    return venv / "bin"


@pytest.fixture
def project(tmp_path):
    return write_files(copy_of_tiny(tmp_path), OWN_PACKAGES)


@pytest.fixture
def faultlab(programs, project):
    def faultlab(*words):
        argv = [programs / "faultlab", *words, "--json"]
        done = subprocess.run(argv, cwd=project, capture_output=True, text=True, timeout=900)
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, json.loads(done.stdout)

    return faultlab


def test_the_wheel_has_one_name_and_is_typed(wheel, programs, project):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"faultlab"}
    mypy = [
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--python-executable",
        programs / "python",
        "adapter.py",
        "contracts",
    ]
    checked = subprocess.run(mypy, cwd=project, capture_output=True, text=True)
    assert ("faultlab/py.typed" in names, checked.returncode) == (True, 0), checked.stdout


@pytest.mark.parametrize("first", ["lab, peers, witnesses", "faultlab"])
def test_a_projects_own_packages_stay_its_own(programs, project, first):
    script = f"""
import {first}
import faultlab
faultlab.assert_passes("schedules/deploy.yaml", adapter="adapter.py", contracts="contracts")
import lab, peers, witnesses
assert lab.MINE and peers.MINE and witnesses.MINE
"""
    assert subprocess.run([programs / "python", "-c", script], cwd=project).returncode == 0


def test_the_default_adapter_works_from_it(faultlab, target):
    code, document = faultlab("run", "crash/mid-write", "--adapter", "openhands")
    assert (code, document["runs"][0]["blocked"], document["runs"][0]["stock"]) == (0, [], False)


def test_the_healthy_example_conforms_and_passes(faultlab):
    assert faultlab("conform")[0] == 0
    code, document = faultlab("run", "schedules", "--strict")
    assert (code, {run["verdict"] for run in document["runs"]}) == (0, {"pass"})
    assert [each for run in document["runs"] for each in violations(run)] == []


@pytest.mark.parametrize("schedule", ["deploy", "approve"])
def test_a_whole_sweep_of_the_healthy_example_finds_nothing(faultlab, schedule):
    code, document = faultlab("sweep", f"schedules/{schedule}.yaml", "--all")
    assert (code, {each["verdict"] for each in document["matrix"]}) == (0, {"pass"})


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught_found_and_shrunk(faultlab, bug):
    schedule, wanted, healthy, fault = BUGS[bug]
    code, document = faultlab("run", f"schedules/{schedule}.yaml", "--target", bug)
    assert (code, wanted in broken(document["runs"][0])) == (1, True)

    code, document = faultlab("sweep", f"schedules/{healthy}.yaml", "--target", bug, "--faults", fault, "--no-shrink")
    clean, *swept = document["runs"]
    found = next(run for run in swept if wanted in broken(run))
    assert (code, clean["verdict"]) == (1, "pass")

    contract, name = wanted.split("/")
    [finding] = faultlab("shrink", found["id"], "--contract", contract, "--code", name, "--attempts", "1")[1][
        "findings"
    ]
    before, after = (
        yaml.safe_load(Path(each).read_text()) for each in (f"{found['dir']}/schedule.yaml", finding["schedule"])
    )
    assert len(after["steps"]) < len(before["steps"])
    assert wanted in broken(faultlab("run", finding["schedule"], "--target", bug)[1]["runs"][0])
