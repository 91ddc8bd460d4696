"""One program under a guard, against listeners and files of the test's own."""

import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from lab.errors import InputError
from lab.hosts.confining.containment import NOTES, guarded, opened, refusals
from lab.hosts.scripts import guard_main

NOBODY = 65534


class Place:
    """`own` is the program's folder, and `other` is not."""

    def __init__(self, root, user):
        self.root, self.own, self.other, self._user = root, root / "own", root / "other", user
        for folder in (self.own, self.other, self.other / "folder"):
            folder.mkdir()
        (self.other / "file").write_text("precious")
        (self.own / "link").symlink_to(self.other / "file")
        (self.own / "dangling").symlink_to(self.other / "new")
        self._script = shutil.copy(guard_main.__file__, root)

    def run(self, code, **open_too):
        for path in [self.root, *self.root.rglob("*")] if self._user else ():
            if path.lstat().st_uid != self._user:
                os.lchown(path, self._user, self._user)
        # This process stands for a stranger here, and not for the lab.
        rules = opened(**open_too).rules(folders=[self.own], notes=self.root / NOTES) | {"lab": 0}
        python = shutil.which("python3", path=os.defpath) if self._user else sys.executable
        argv = guarded([python, "-ISc", f"import os\nfrom socket import *\n{code}"], rules)
        argv[0], argv[2] = python, self._script
        return subprocess.run(argv, cwd=self.own, user=self._user, capture_output=True, text=True, timeout=60)

    def state(self):
        return {
            path: (status.st_mode, status.st_mtime_ns, status.st_size)
            for path in self.other.rglob("*")
            if (status := path.lstat())
        }


@pytest.fixture(params=["this user", "nobody"] if os.getuid() == 0 else ["this user"])
def place(request):
    with tempfile.TemporaryDirectory(dir="/tmp") as root:
        yield Place(Path(root), NOBODY if request.param == "nobody" else None)


@pytest.mark.parametrize(
    "change",
    [
        "open('../other/file', 'a').write('x')",
        "open('../other/new', 'x')",
        "open('link', 'w')",
        "open('dangling', 'w')",
        "open('/proc/self/cwd/../other/file', 'w')",
        "os.truncate('link', 0)",
        "os.unlink('file', dir_fd=os.open('../other', os.O_RDONLY))",
        "os.rename('../other/file', 'mine')",
        "os.rename('link', '../other/file')",
        "os.makedirs('../other/a/b')",
        "os.rmdir('../other/folder')",
        "os.symlink('x', '../other/new')",
        "os.chmod('link', 0o600)",
        "os.fchmod(os.open('link', os.O_RDONLY), 0o600)",
        "os.utime('link', (0, 0))",
        "socket(AF_UNIX).bind('../other/new')",
    ],
)
def test_a_change_elsewhere_is_refused_until_the_option_that_is_named_is_given(place, change):
    before = place.state()
    assert "PermissionError" in place.run(change).stderr
    assert place.state() == before
    [said] = refusals(place.root)
    assert place.run(change, writable=[place.other]).returncode == 0
    assert place.state() != before and f"--writable {place.other}" in said


def test_landlock_stops_what_the_guard_lets_through(place):
    """A hard link would give another's file a name in the program's own folder."""
    assert "cross-device" in place.run("os.link('../other/file', 'mine')").stderr


@pytest.mark.parametrize(
    ("family", "kind", "call"),
    [
        ("AF_INET", "SOCK_STREAM", "s.connect(to)"),
        ("AF_INET", "SOCK_STREAM", "s.connect(('0.0.0.0', to[1]))"),
        ("AF_INET", "SOCK_DGRAM", "s.sendto(b'x', to)"),
        ("AF_INET", "SOCK_DGRAM", "s.sendmsg([b'x'], [], 0, to)"),
        ("AF_INET", "SOCK_DGRAM", "s.connect(to); s.send(b'x')"),
        ("AF_UNIX", "SOCK_STREAM", "s.connect(to)"),
        ("AF_UNIX", "SOCK_DGRAM", "s.sendto(b'x', to)"),
    ],
)
def test_anothers_listener_is_out_of_reach_until_the_option_that_is_named_is_given(place, family, kind, call):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(str(place.other / "socket") if family == "AF_UNIX" else ("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        code = f"s, to = socket({family}, {kind}), {listener.getsockname()!r}\n{call}"
        assert "PermissionError" in place.run(code).stderr
        assert not select.select([listener], [], [], 0)[0]
        [said] = refusals(place.root)
        option, value = said.split()[-4:-2]
        assert place.run(code, **{option.removeprefix("--"): [value]}).returncode == 0
        assert select.select([listener], [], [], 0)[0]


def test_allowing_a_port_of_one_address_opens_no_other_address(place):
    with socket.create_server(("127.0.0.2", 0)) as listener:
        done = place.run(
            f"create_connection({listener.getsockname()})", allow=[f"127.0.0.1:{listener.getsockname()[1]}"]
        )
    assert "PermissionError" in done.stderr


def test_anothers_abstract_socket_is_out_of_reach(place):
    with socket.create_server(f"\0{place.root}", family=socket.AF_UNIX) as listener:
        assert "PermissionError" in place.run(f"socket(AF_UNIX).connect({listener.getsockname()!r})").stderr


ORDINARY_WORK = """
import ctypes, multiprocessing, pty, shutil, subprocess
ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)  # hides its memory, as some agents do
os.makedirs('../other/folder', exist_ok=True)
os.makedirs('a/b'); shutil.copy2('link', 'a/b/copy'); os.rename('a/b/copy', 'a/copy'); shutil.rmtree('a')
subprocess.run('echo > /dev/null; rm -f ../other/absent; echo x | (cat > /dev/stdout) | cat', shell=True, check=True)
pty.openpty(), multiprocessing.Lock()
for family, address in (AF_INET, ('127.0.0.1', 0)), (AF_UNIX, 'socket'), (AF_UNIX, '\\0' + os.getcwd()):
    with create_server(address, family=family) as listener:
        socket(family).connect(listener.getsockname())
"""


def test_ordinary_work_in_its_own_folder_meets_no_refusal(place):
    done = place.run(ORDINARY_WORK)
    assert (done.returncode, done.stderr, refusals(place.root)) == (0, "", [])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"allow": ["5432"]}, "takes HOST:PORT"),
        ({"allow": ["localhost:70000"]}, "takes HOST:PORT"),
        ({"allow": ["http://localhost:80"]}, "takes HOST:PORT"),
        ({"writable": ["/no/such/folder"]}, "no such folder"),
        ({"writable": [""]}, "no such folder"),
    ],
)
def test_what_cannot_be_opened_is_bad_input(given, cause):
    with pytest.raises(InputError, match=cause):
        opened(**given)
