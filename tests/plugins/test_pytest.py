"""The pytest plug-in, in a session of its own."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from lab.schedule.catalog import shipped
from tests.plugins.tiny import copy_of_tiny
from tests.support import write_files

NEVER_REACHED = "conversations: {main: {replies: [{text: Hi, hold: never}]}}\nsteps: [settle]\n"
FROM_PYTHON = """
    def test_passes(run_schedule):
        assert run_schedule({"steps": [{"send": "Hello"}]}).verdict == "pass"

    def test_fails(run_schedule):
        run_schedule({"steps": [{"expect": {"status": "paused"}}]})

    def test_looks_for_itself(run_schedule):
        assert run_schedule({"steps": [{"expect": {"status": "paused"}}]}, check=False).verdict == "fail"

    def test_is_blocked(run_schedule):
        run_schedule({"conversations": {"main": {"replies": [{"text": "Hi", "hold": "never"}]}}, "steps": ["settle"]})
"""


UNRELATED = {
    "lab/__init__.py": "",
    "lab/bench.py": "SIZE = 3",
    "schedules/rota.yaml": "monday: Ann",
    "pyproject.toml": "[project]\nname = 'other'",
    "test_own.py": "from lab.bench import SIZE\n\ndef test_size():\n    assert SIZE == 3",
}


def session(folder, *words, **variables):
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=600, env=os.environ | variables)


def test_a_failure_has_its_story_and_page_and_a_blocked_run_is_an_error(tmp_path):
    project = write_files(
        copy_of_tiny(tmp_path), {"more/stuck.faultlab.yaml": NEVER_REACHED, "test_it.py": FROM_PYTHON}
    )
    chosen = ("schedules/deploy.yaml", "schedules/crash-in-command.yaml", "more", "test_it.py")
    said = session(project, *chosen, "--faultlab-target=rerun-after-crash", "--junitxml=j.xml").stdout
    assert "2 failed, 3 passed, 2 errors" in said
    case = ElementTree.parse(project / "j.xml").find(".//testcase[@name='crash-in-command']/failure").text
    assert "What happened:" in case and "happens again" in case and "Reproduce: faultlab run" in case
    assert (project / case.split("Page:")[1].split()[0]).is_file()
    assert said.count("blocked: nothing reached the barrier 'never'") >= 2


def test_only_a_projects_schedules_are_collected_and_a_mistake_has_its_line(tmp_path):
    files = {"schedules/a.yaml": "steps: [settle]\n", "other/b.yaml": "steps:\n  - setle\n", "pytest.ini": ""}
    assert session(write_files(tmp_path, files), "--co").returncode == pytest.ExitCode.NO_TESTS_COLLECTED
    (tmp_path / "faultlab.toml").touch()
    assert session(tmp_path / "schedules", "--co").stdout.splitlines()[0] == "schedules/a.yaml::a"
    assert "b.yaml:2: unknown verb 'setle'" in session(tmp_path, "--co", "-o", "faultlab_schedules=other").stdout


@pytest.mark.parametrize("option", ["--setup-plan", "--setup-only"])
def test_nothing_is_played_when_no_test_is_to_run(tmp_path, option):
    project = copy_of_tiny(tmp_path)
    ended = session(project, "schedules/deploy.yaml", option)
    assert ended.returncode == 0 and "deploy.yaml::deploy" in ended.stdout
    assert not (project / ".faultlab").exists()


def test_another_project_keeps_its_own_lab(tmp_path):
    assert "1 passed" in session(write_files(tmp_path, UNRELATED)).stdout


@pytest.mark.slow
def test_pytest_6_runs_other_tests_and_refuses_schedules(tmp_path):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path / "old", "pytest==6.2.5"]
    subprocess.run(install, check=True, timeout=300)
    project = write_files(tmp_path / "project", UNRELATED)
    only_ours = {"PYTHONPATH": str(tmp_path / "old"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    words = ("-p", "faultlab", "-v", "--assert=plain")  # its rewriting of asserts fails on new Pythons
    said = session(project, *words, **only_ours).stdout
    assert "pytest-6.2.5" in said and "1 passed" in said
    (project / "faultlab.toml").touch()
    ended = session(project, *words, **only_ours)
    assert ended.returncode and "needs pytest 7" in ended.stdout + ended.stderr


@pytest.mark.slow
def test_the_workers_of_xdist_share_one_fork_server_and_a_known_defect_is_expected(target, tmp_path):
    """A server's grandparent is the fork server, and its shell's parent is the server."""
    grandparent = "parent() { cut -d' ' -f4 /proc/$1/stat; }; parent $(parent $PPID) >> " + str(tmp_path / "forks")
    schedule = {"terminal": "subprocess", "replies": [{"calls": [{"shell": grandparent}]}]}
    files = {
        f"schedules/{n}.json": json.dumps({"conversations": {"main": schedule}, "steps": [{"send": "Go"}]})
        for n in range(5)
    }
    files |= {"faultlab.toml": "writable = '.'", "schedules/known.yaml": shipped()["crash/approved-action"].read_text()}
    said = session(write_files(tmp_path, files), "-n", "2", "-vv").stdout
    assert "5 passed, 1 xfailed" in said and "[gw0]" in said and "[gw1]" in said
    assert len(forks := (tmp_path / "forks").read_text().split()) == 5 and len(set(forks)) == 1
