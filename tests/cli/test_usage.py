import os
import subprocess
import sys

import pytest

from tests.support import FAULTLAB, faultlab, faultlab_json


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
