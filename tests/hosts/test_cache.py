import os
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from lab.agents.openhands.install import Installer
from lab.agents.openhands.target import PACKAGES
from lab.errors import Blocked, InputError
from lab.hosts.installing import python
from lab.hosts.installing.cache import cached


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTLAB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_entry_is_built_once_however_many_ask():
    builds, together = [], Barrier(6)

    def build(folder):
        builds.append(folder)
        (folder / "whole").touch()

    def ask(_):
        together.wait()
        return (cached("things/a", build) / "whole").exists()

    assert all(ThreadPoolExecutor(6).map(ask, range(6)))
    assert len(builds) == 1


def test_what_a_killed_build_left_is_not_used(cache):
    (cache / "things/.a.partial").mkdir(parents=True)
    (cache / "things/.a.partial/junk").touch()
    assert os.listdir(cached("things/a", lambda folder: (folder / "whole").touch())) == ["whole"]


def test_a_release_that_does_not_exist_is_named_and_leaves_nothing(cache):
    with pytest.raises(InputError, match=r"no release 1\.58\.999"):
        Installer(python=None, baseline=None, say=print).install("1.58.999")
    assert os.listdir(cache / "targets") == []


def test_a_failed_install_gives_its_cause_and_leaves_nothing(cache, tmp_path):
    for name in PACKAGES:
        (tmp_path / "source" / name).mkdir(parents=True)
        manifest = f'[project]\nname = "{name}"\nversion = "1"\nrequires-python = ">=4"\n'
        (tmp_path / "source" / name / "pyproject.toml").write_text(manifest)
    with pytest.raises(Blocked, match=r"(?s)could not install.*>=4"):
        Installer(python=None, baseline=None, say=print).install(str(tmp_path / "source"))
    assert os.listdir(cache / "targets") == []


def test_with_no_python_to_be_had_it_says_how_to_get_one(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    with pytest.raises(Blocked, match=r"needs Python 3\.99.*pyenv install 3\.99.*--python"):
        python.obtain_python((3, 99))


def test_a_given_python_must_be_new_enough():
    with pytest.raises(InputError, match=r"needs 3\.99 or newer"):
        python.check_python(sys.executable, (3, 99))
