import os
import socket
import subprocess
import sys

import pytest

from lab.errors import Blocked
from lab.hosts.confining.files import copy_plain_files, write_beneath
from lab.hosts.confining.sandbox import Sandbox, check_confinement, installation
from tests.support import write_files


def test_a_confined_program_has_only_what_it_is_given(need, tmp_path):
    need("bwrap")
    check_confinement()
    write_files(tmp_path, {"secret": "x", "code/file": "x", "work/file": "x"})
    python, work = os.path.realpath(sys.executable), tmp_path / "work"
    sandbox = Sandbox(reads=[tmp_path / "code", *installation(python)], writes={work: work}, own_network=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = {
            f"open('{tmp_path}/code/file').read()": True,
            f"open('{work}/file', 'w')": True,
            f"open('{tmp_path}/code/file', 'w')": False,
            f"open('{tmp_path}/secret')": False,
            f"open('/proc/{os.getpid()}/environ')": False,
            f"socket.create_connection({listener.getsockname()})": False,
            "assert os.access('/proc/sys/kernel/core_pattern', os.W_OK)": False,
        }
        for attempt, allowed in attempts.items():
            done = subprocess.run(sandbox.wrap([python, "-ISc", f"import os, socket; {attempt}"]), env={})
            assert (done.returncode == 0) == allowed, attempt


def test_without_bubblewrap_there_is_no_confinement(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Blocked, match="bubblewrap"):
        check_confinement()


def test_the_lab_follows_no_link_that_a_server_has_left(tmp_path):
    outside, root = write_files(tmp_path / "outside", {"file": "kept"}), write_files(tmp_path / "root", {"a/b": "own"})
    (root / "folder").symlink_to(outside)
    (root / "link").symlink_to(outside / "file")
    os.mkfifo(root / "pipe")
    for name in ("folder/file", "link", "pipe"):
        with pytest.raises(OSError):
            write_beneath(root, root / name, b"changed")
    copy_plain_files(root, tmp_path / "copy")
    assert (outside / "file").read_text() == "kept"
    assert sorted(each.name for each in (tmp_path / "copy").rglob("*")) == ["a", "b"]
