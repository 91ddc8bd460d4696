import os
import subprocess
import sys

import pytest
import uv

from lab.schedule.catalog import shipped
from tests.support import FAULTLAB, ROOT, faultlab, faultlab_json


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", FAULTLAB[1], "--help"], capture_output=True, text=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "lab.cli.main" in imported
    assert not imported & {"duckdb", "aiohttp", "trio"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rnu"], "did you mean 'run'?"),
        (["run", "replay/disrupton"], "did you mean 'replay/disruption'?"),
        (["run", "gone.yaml"], "gone.yaml: cannot be read"),
        (["run", "crash", "bad.yaml"], "bad.yaml:2: unknown verb 'aprove'"),
        (["run", "query.yaml"], "query.yaml:2: bad query"),
        (["run", "--control", "omit"], "unknown control"),
        (["run", "--repeat", "0"], "a whole number from 1"),
        (["run", "--target", "nowhere"], "unknown target 'nowhere'"),
        (["run", "--target", "."], "is not the server's source"),
        (["run", "--python", "no-such-python"], "not a Python that runs"),
        (["run", "--store", "bad.yaml/x"], "cannot write to the store"),
        (["check", "latest"], "has no runs"),
        (["sql", "SELECT 1"], "there is no store"),
    ],
)
def test_bad_usage_is_one_sentence_and_starts_nothing(tmp_path, arguments, cause):
    (tmp_path / "bad.yaml").write_text("steps:\n  - aprove")
    (tmp_path / "query.yaml").write_text("steps:\n  - expect: {sql: FROM nothing, rows: 0}")
    done = faultlab(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.glob(".faultlab/runs/*"))


def test_doctor_says_what_a_missing_tool_blocks(tmp_path):
    code, report = faultlab_json("doctor", env={**os.environ, "PATH": str(tmp_path)})
    assert code == 3
    assert {each["name"]: each["blocks"] for each in report["tools"] if not each["found"]}["curl"] == "effects"


def test_a_wheel_works_from_a_folder_that_has_its_own_lab(tmp_path, target):
    subprocess.run(
        [uv.find_uv_bin(), "build", "-q", "--wheel", "--python", sys.executable, "-o", tmp_path, ROOT], check=True
    )
    install = [
        uv.find_uv_bin(),
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--python",
        sys.executable,
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    work = tmp_path / "work"
    for name in ("lab", "peers", "scenarios", "openhands"):
        (work / name).mkdir(parents=True)
        (work / name / "__init__.py").write_text("raise SystemExit('imported from the wrong folder')")

    def installed(*arguments):
        env = {**os.environ, "PYTHONPATH": f"{work}:{tmp_path / 'site'}"}
        return subprocess.run(
            [tmp_path / "site/bin/faultlab", *arguments], cwd=work, env=env, capture_output=True, text=True
        )

    listed = installed("list").stdout
    assert all(name in listed for name in shipped())
    done = installed("run", "replay/from-start", "--stock")
    assert (done.returncode, "1 run: 1 pass" in done.stdout) == (0, True), done.stderr
