"""Temporary folders that do not outlast the lab, and loopback ports that nobody else can take."""

import contextlib
import fcntl
import os
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

from lab.hosts.containers.engine import has_containers, remove_containers
from lab.hosts.scripts.keeper_main import OWNER, remove_scratch

MARKER = "FAULTLAB_SCRATCH"
"""Names its scratch folder in the environment of every process that we start, in case its keeper is killed."""

_PREFIX = "faultlab-"
_LONGEST_PARENT = 24  # a Unix socket's path holds 107 bytes, and tmux adds some 60 of its own


def _parent() -> Path:
    usual = tempfile.gettempdir()
    return Path(usual if len(os.fsencode(usual)) <= _LONGEST_PARENT else "/tmp")


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a temporary folder, which is in use while its owner file is locked. The lock ends with this process.

    That file lies beside the folder and is removed after it, so a sweep also finds a removal that was cut short.
    """
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=_parent()))
    with (folder / "unlocked").open("w") as owner:
        fcntl.flock(owner, fcntl.LOCK_EX)
        (folder / "unlocked").rename(folder.with_suffix(OWNER))
        try:
            yield folder
        finally:
            _remove(folder)


def sweep_abandoned() -> None:
    """Remove the folders of labs that were killed, with the processes and containers that they started."""
    for owner in _parent().glob(f"{_PREFIX}*{OWNER}"):
        with contextlib.suppress(OSError), owner.open() as file:
            folder = owner.with_suffix("")
            if all(each.lstat().st_uid == os.getuid() for each in (owner, folder) if os.path.lexists(each)):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                end_marked(folder)
                remove_containers(folder)
                _remove(folder)


def _remove(folder: Path) -> None:
    """Remove a folder, unless it is the only trail to a container."""
    if not has_containers(folder):
        remove_scratch(str(folder))


def end_marked(folder: Path) -> None:
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get(MARKER) == str(folder):
                process.kill()


@contextlib.contextmanager
def reserved_port() -> Iterator[int]:
    """Yield a port that refuses connections until a server that was told its number listens on it.

    Linux lets that server bind beside us, and gives the port to nobody who asks for any free one.
    """
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]
