"""A container's processes, read from /proc and not asked of its engine."""

import contextlib
from collections.abc import Iterable

import psutil


def members(container: str) -> list[psutil.Process]:
    """Return a container's processes, parents first. One can leave its parent and session, but not its cgroup."""
    parents: dict[int, int] = {}
    found: list[psutil.Process] = []
    for pid in psutil.pids() if container else ():
        with contextlib.suppress(OSError, psutil.Error), open(f"/proc/{pid}/cgroup") as groups:
            if container in groups.read():
                process = psutil.Process(pid)
                parents[pid] = process.ppid()
                found.append(process)

    def depth(process: psutil.Process) -> int:
        pid, count = process.pid, 0
        while pid in parents and count <= len(parents):
            pid, count = parents[pid], count + 1
        return count

    return sorted(found, key=depth)


def listener(processes: Iterable[psutil.Process], port: int) -> psutil.Process | None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            if any(
                each.status == psutil.CONN_LISTEN and each.laddr.port == port
                for each in process.net_connections("tcp4")
            ):
                return process
    return None
