"""A network that has only a loopback. The workers and the fork server enter it, and so does all that they start."""

import contextlib
import ctypes
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from lab.errors import Blocked

HOW_TO_GET = "allow unprivileged user namespaces, or waive it with --no-containment"

_LIBC = ctypes.CDLL(None, use_errno=True)
# Shared memory is private too, so that a killed database leaves none behind. Only root can do without a user namespace.
_MAKER = """
import ctypes, fcntl, os, socket, struct, sys
NET_AND_IPC, USER, SET_FLAGS, UP = 0x48000000, 0x10000000, 0x8914, 1
libc = ctypes.CDLL(None, use_errno=True)
if libc.unshare(NET_AND_IPC) and libc.unshare(NET_AND_IPC | USER):
    sys.exit(os.strerror(ctypes.get_errno()))
fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
print(flush=True)
sys.stdin.read()
"""


class Network:
    """It lasts for as long as one of its descriptors is open, or a process is in it."""

    def __init__(self, namespaces: Sequence[int]) -> None:
        self._namespaces = namespaces

    def enter(self) -> None:
        """In a new process, before it runs its program."""
        for each in self._namespaces:
            if _LIBC.setns(each, 0):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@contextlib.contextmanager
def private_network() -> Iterator[Network]:
    with contextlib.ExitStack() as stack:
        namespaces, pipe = [], subprocess.PIPE
        try:
            with subprocess.Popen([sys.executable, "-ISc", _MAKER], stdin=pipe, stdout=pipe, stderr=pipe) as maker:
                assert maker.stdout and maker.stderr
                if not maker.stdout.readline():
                    raise OSError(maker.stderr.read().decode(errors="replace").strip().rpartition("\n")[2])
                theirs = Path(f"/proc/{maker.pid}")
                has_own_users = os.readlink(theirs / "ns/user") != os.readlink("/proc/self/ns/user")
                if has_own_users:
                    _keep_our_ids(theirs)
                for name in ["user"] * has_own_users + ["net", "ipc"]:
                    namespaces.append(os.open(theirs / "ns" / name, os.O_RDONLY))
                    stack.callback(os.close, namespaces[-1])
        except OSError as error:
            raise Blocked(f"the agent cannot be given a network of its own ({error}); {HOW_TO_GET}") from None
        yield Network(namespaces)


def _keep_our_ids(process: Path) -> None:
    """Root keeps all ids, since it starts databases as another user."""
    if os.geteuid():
        (process / "setgroups").write_text("deny")
    for name, own in (("uid_map", os.geteuid()), ("gid_map", os.getegid())):
        ranges = [line.split()[::2] for line in Path("/proc/self", name).read_text().splitlines()]
        kept = [[str(own), "1"]] if os.geteuid() else ranges
        (process / name).write_text("".join(f"{first} {first} {count}\n" for first, count in kept))
