"""The process witness: what a server has started, and for which conversation."""

import contextlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from witnesses.records import SeenProcess

_COMMAND_CHARS = 500


@dataclass(frozen=True)
class Sight:
    processes: tuple[SeenProcess, ...]
    runnable: frozenset[int]  # these may only be waiting for a CPU on which to exit


class ProcessWitness:
    """A process belongs to the conversation whose workspace it, or an ancestor, was first seen in."""

    def __init__(self, workspaces: Mapping[str, Path], *, keeps_shell: bool) -> None:
        """A server that `keeps_shell` runs its commands below a shell of its own, which is no command."""
        self._workspaces, self._keeps_shell = workspaces, keeps_shell
        self._owners: dict[psutil.Process, str] = {}

    def look(self, family: Sequence[psutil.Process], server_pid: int | None) -> Sight:
        """`family` lists parents before their children."""
        seen: dict[int, SeenProcess] = {}
        runnable = set()
        booted, uptime_s = psutil.boot_time(), time.clock_gettime(time.CLOCK_BOOTTIME)
        for process in family:
            with contextlib.suppress(psutil.Error), process.oneshot():
                if process.pid == server_pid or process.status() == psutil.STATUS_ZOMBIE:
                    continue
                parent = seen.get(process.ppid())
                if process.name().startswith("tmux"):
                    role, owner = "multiplexer", None  # older releases share one among all conversations
                else:
                    below_server = process.ppid() == server_pid or (parent and parent.role == "multiplexer")
                    role, owner = (
                        "helper" if below_server and self._keeps_shell else "command",
                        self._owner(process, parent),
                    )
                command = " ".join(process.cmdline())[:_COMMAND_CHARS]
                age_s = round(uptime_s - (process.create_time() - booted), 2)
                seen[process.pid] = SeenProcess(process.pid, process.ppid(), role, command, owner, age_s)
                if process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                    runnable.add(process.pid)
        return Sight(tuple(seen.values()), frozenset(runnable))

    def _owner(self, process: psutil.Process, parent: SeenProcess | None) -> str | None:
        if process not in self._owners:
            here = Path(process.cwd())
            inside = (name for name, workspace in self._workspaces.items() if here.is_relative_to(workspace))
            if owner := (parent.conversation if parent else None) or next(inside, None):
                self._owners[process] = owner
        return self._owners.get(process)
