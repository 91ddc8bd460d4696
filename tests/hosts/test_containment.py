"""An agent's command against a listener and a file that the test has set up outside the run."""

import ctypes
import errno
import json
import os
import select
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import faultlab
from lab.hosts.confining.containment import NOTES, Containment, refusals
from lab.hosts.processes.fork_server import fork_server
from lab.hosts.scratch import scratch_folder
from tests.support import FAULTLAB, ROOT, faultlab_json

TINY = ROOT / "examples/tiny/adapter.py"
_JAIL = ["bwrap", "--dev-bind", "/", "/", "--unshare-user"]
USERS = {
    "root": [*_JAIL, "--uid", "0", "--cap-add", "ALL"] if os.getuid() else [],
    # With no capability, and no way to make a user namespace.
    "ordinary": [*_JAIL, "--uid", "1000", "--disable-userns", "--cap-drop", "ALL"],
}


class Outside:
    def __init__(self, folder, listener):
        self.folder, self._listener = folder, listener
        self.address = f"127.0.0.1:{listener.getsockname()[1]}"
        (folder / "file").write_text("precious")
        command = f"bash -c ': > /dev/tcp/{self.address.replace(':', '/')}'; echo lost > {folder}/file; ${{effect.end}}"
        self.schedule = {
            "conversations": {"main": {"replies": [{"calls": [{"shell": command}]}]}},
            "steps": [{"send": "Go"}, "settle", {"expect": {"effects": {"end": 1}}}],
        }

    def touched(self):
        """Whether the listener was reached, and whether the file was changed."""
        return bool(select.select([self._listener], [], [], 0)[0]), (self.folder / "file").read_text() != "precious"

    def play(self, *options, user=()):
        (self.folder.parent / "s.json").write_text(json.dumps(self.schedule))
        argv = [*user, *FAULTLAB, "run", "s.json", *map(str, options)]
        done = subprocess.run(argv, cwd=self.folder.parent, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stderr


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield Outside(tmp_path / "outside", listener)


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize(
    "agent",
    [
        pytest.param(["--adapter", TINY], id="tiny"),
        pytest.param([], id="openhands", marks=[pytest.mark.slow, pytest.mark.server]),
    ],
)
def test_a_command_reaches_and_changes_only_what_is_opened(outside, need, agent, user):
    if USERS[user]:
        need("bwrap")
    said = outside.play(*agent, user=USERS[user])
    assert outside.touched() == (False, False)
    assert [line for line in said.splitlines() if "refused" in line] == [
        f"The agent was refused a connection to {outside.address}; --allow {outside.address} allows it",
        f"The agent was refused a change to {outside.folder}/file; --writable {outside.folder} allows it",
    ]
    said = outside.play(*agent, "--allow", outside.address, "--writable", outside.folder, user=USERS[user])
    assert outside.touched() == (True, True) and "refused" not in said


@pytest.mark.slow
def test_a_stock_start_is_contained_too(outside, play):
    play(json.dumps(outside.schedule), stock=True).passed()
    assert outside.touched() == (False, False)


def test_a_setting_opens_what_its_option_does(outside):
    (outside.folder.parent / "faultlab.toml").write_text(f"allow = ['{outside.address}']")
    outside.play("--adapter", TINY)
    assert outside.touched() == (True, False)


def test_the_python_api_is_contained_and_takes_the_same_options(outside, tmp_path):
    for options, touched in [
        ({}, (False, False)),
        ({"writable": outside.folder}, (False, True)),
        ({"no_containment": True}, (True, True)),
    ]:
        faultlab.assert_passes(outside.schedule, adapter=TINY, store=tmp_path / "store", **options)
        assert outside.touched() == touched


def test_a_host_that_is_asked_of_the_proxy_is_named_in_a_failures_story(tmp_path):
    schedule = {
        "conversations": {
            "main": {"replies": [{"calls": [{"shell": "curl https://u:pw@pay.invalid/x && ${effect.paid}"}]}]}
        },
        "steps": [{"send": "Go"}, "settle", {"expect": {"effects": {"paid": 1}}}],
    }
    with pytest.raises(AssertionError, match=r"--allow pay\.invalid:443 allows it"):
        faultlab.assert_passes(schedule, adapter=TINY, store=tmp_path)


def test_an_agent_that_cannot_start_is_told_what_it_was_refused(outside, tmp_path):
    server = Path(shutil.copytree(TINY.parent, tmp_path / "tiny"), "server.py")
    server.write_text(f"open('{outside.folder}/file', 'w')")
    code, document = faultlab_json("run", "portable/one-effect", cwd=server.parent)
    assert (code, f"--writable {outside.folder} allows it" in document["runs"][0]["blocked"][0]) == (3, True)


def test_what_a_fork_server_imports_is_contained(outside, tmp_path):
    script = tmp_path / "warm.py"
    script.write_text(f"open('{outside.folder}/file', 'w')")
    with scratch_folder() as scratch:
        rules = Containment().rules(folders=[scratch], notes=scratch / NOTES)
        with fork_server(sys.executable, script, {}, scratch, rules) as address:
            assert (address, len(refusals(scratch)), outside.touched()) == (None, 1, (False, False))


def without_landlock():
    """Makes its first system call fail, as on a kernel that lacks it."""
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (0x06, 0, 0, 0x50000 | errno.ENOSYS), (0x06, 0, 0, 0x7FFF0000)]
    code, libc = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in steps)), ctypes.CDLL(None)
    assert libc.prctl(38, 1, 0, 0, 0) == libc.prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


def test_a_machine_that_cannot_contain_says_so_and_plays_only_if_that_is_waived(tmp_path):
    argv = ["run", "portable/one-effect", "--adapter", TINY, "--store", tmp_path]
    code, document = faultlab_json(*argv, preexec_fn=without_landlock)
    assert (code, "--no-containment" in document["runs"][0]["blocked"][0]) == (3, True)
    assert faultlab_json(*argv, "--no-containment", preexec_fn=without_landlock)[0] == 0
    code, report = faultlab_json("doctor", preexec_fn=without_landlock)
    assert (code, [each["found"] for each in report["tools"] if each["name"] == "containment"]) == (3, [None])


def test_it_is_known_beforehand_whether_a_server_can_be_pid_1(need):
    need("bwrap")
    script = "from lab.hosts.confining.pid1 import why_no_pid1; print(why_no_pid1())"
    said = {
        user: subprocess.check_output([*jail, sys.executable, "-c", script], cwd=ROOT) for user, jail in USERS.items()
    }
    assert said["root"] == b"None\n" and b"allows no pid namespace" in said["ordinary"]
