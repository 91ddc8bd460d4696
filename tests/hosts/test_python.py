"""Each route to a Python, with scripts that stand in for a version that no machine has."""

import sys
from pathlib import Path

import pytest

from lab.hosts.installing.python import check_python, obtain_python

WANTED = (3, 19)


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def python(path, minor):
    return script(path, f'printf "3 {minor} %s" "$0"')


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    for name in ("PATH", "PYENV_ROOT", "FAULTLAB_CACHE", "UV_PYTHON_INSTALL_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")


def test_the_wanted_version_in_pyenv_beats_a_newer_one_on_the_path(tmp_path):
    newer = python(tmp_path / "PATH/python3.20", 20)
    assert obtain_python(WANTED) == newer
    exact = python(tmp_path / "PYENV_ROOT/versions/3.19.0/bin/python3", 19)
    assert obtain_python(WANTED) == exact


def test_a_shim_stands_for_the_python_that_it_starts_here(tmp_path, monkeypatch):
    real = python(tmp_path / "some where/python", 19)
    script(tmp_path / "shims/python3.19", f'exec "{real}" "$@"')
    monkeypatch.setenv("PATH", str(tmp_path / "shims"))
    assert obtain_python(WANTED) == check_python("python3.19", WANTED) == real


def test_a_real_python_names_itself():
    assert check_python(sys.executable, (3, 11)) == Path(sys.executable)


def test_micromamba_is_the_last_resort_and_is_asked_once(tmp_path):
    made = python(tmp_path / "made/bin/python3", 19).parents[1]
    asked = tmp_path / "asked"
    script(
        tmp_path / "PATH/micromamba",
        f'echo "$1" >> {asked}\nwhile [ "$1" != --prefix ]; do shift; done; /bin/cp -r {made} "$2"',
    )
    assert obtain_python(WANTED) == obtain_python(WANTED) == tmp_path / "FAULTLAB_CACHE/pythons/3.19/bin/python3"
    assert asked.read_text() == "create\n"
