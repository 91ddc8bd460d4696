import os
import subprocess
import sys
from pathlib import Path

import pytest

from lab.hosts.installing.cache import cached
from lab.hosts.installing.snapshots import snapshot
from tests.support import faultlab_json, write_files


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTLAB_CACHE", str(tmp_path))


def imported(folder):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return subprocess.check_output([sys.executable, "-c", "import a, b; print(a.X, b.X)"], cwd=folder, env=env).split()


def test_an_edit_of_the_same_size_is_compiled_and_nothing_else_is():
    first = snapshot("code", {Path("a.py"): b"X = 1", Path("b.py"): b"X = 1"})
    assert imported(first) == [b"1", b"1"]
    second = snapshot("code", {Path("a.py"): b"X = 1", Path("b.py"): b"X = 2"})
    [kept] = second.glob("__pycache__/*")
    assert imported(second) == [b"1", b"2"] and imported(first) == [b"1", b"1"]
    assert kept.name.startswith("a.") and kept.samefile(first / "__pycache__" / kept.name)


def test_prune_drops_what_was_unused_the_longest_and_spares_what_is_in_use_or_not_ours(tmp_path):
    names = ["targets/in-use", "targets/old", "agents/codex/1.0", "code/new", "pythons/3.12", "photos/2020"]
    write_files(tmp_path, {f"{name}/file": "x" * 1000 for name in names})
    cached("targets/in-use", build=None)
    for age, name in enumerate(names):
        os.utime(tmp_path / name, (age, age))
    wanted = {"removed": names[1:3], "kept_in_use": 1, "freed_bytes": 2000, "size_bytes": 2000}
    assert faultlab_json("prune", "--max-cache", "2kB", "--dry-run")[1]["cache"] == wanted
    assert faultlab_json("prune", "--max-cache", "2kB")[1]["cache"] == wanted
    assert [name for name in names if not (tmp_path / name).exists()] == names[1:3]
