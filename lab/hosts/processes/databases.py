"""How to find and start a private PostgreSQL or Redis, which keeps nothing beyond a run."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lab.errors import Blocked
from lab.hosts.processes.launch import Launch

_NOBODY = 65534
_INITDB = '"$0/initdb" -D data -U postgres -A trust -E UTF8 --no-locale --no-sync && exec "$0/postgres" -D data "$@"'
_POSTGRES = ("listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "dynamic_shared_memory_type=mmap")


def _postgres(program: Path, port: int) -> list[str]:
    settings = [word for each in _POSTGRES for word in ("-c", each)]
    return ["/bin/sh", "-c", _INITDB, str(program.resolve().parent), "-p", str(port), *settings]


def _redis(program: Path, port: int) -> list[str]:
    return [str(program), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]


@dataclass(frozen=True)
class Database:
    program: str
    package: str  # Debian's and conda-forge's name for it
    argv: Callable[[Path, int], list[str]]
    ready: str  # what it logs once it takes connections

    @property
    def how_to_get(self) -> str:
        return f"install the package {self.package}, from your system or from conda-forge"

    def find(self) -> str | None:
        """Return the program's path, or None. Debian keeps PostgreSQL's programs off the PATH."""
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{self.program}"))
        return shutil.which(self.program) or (str(debian[-1]) if debian else None)

    def launch(self, folder: Path, port: int, log: Path) -> Launch:
        """Make the database's folder, and return how to start it, never as root. `folder` is in a scratch folder."""
        if not (program := self.find()):
            raise Blocked(f"this agent needs {self.program}; {self.how_to_get}")
        folder.mkdir(mode=0o700)
        user = None if os.geteuid() else _NOBODY
        if user:
            folder.parent.chmod(0o711)
            os.chown(folder, user, user)
        return Launch(argv=self.argv(Path(program), port), env={"PATH": os.defpath}, cwd=folder, log=log, user=user)


DATABASES: Mapping[str, Database] = {
    "postgres": Database("postgres", "postgresql", _postgres, "ready to accept connections"),
    "redis": Database("redis-server", "redis-server", _redis, "Ready to accept connections"),
}
