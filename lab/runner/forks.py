"""The fork servers of a runner: one for the target in use, perhaps forked from one that holds its dependencies."""

import contextlib
import fcntl
import hashlib
import json
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from filelock import FileLock

from lab.agents.optional.packaging import WarmStarts
from lab.agents.target import Target
from lab.history.text import encode_json
from lab.hosts.confining.containment import NOTES, Containment, refusals, with_refusals
from lab.hosts.confining.surroundings import bare_environment
from lab.hosts.layout import SCRIPTS
from lab.hosts.processes.fork_server import configured, fork_server
from lab.hosts.processes.launch import log_tail
from lab.hosts.processes.tracing import Tracing, read_notes
from lab.hosts.scratch import reserved_port, scratch_folder
from lab.hosts.scripts.guard_main import Rules

_DEPENDENCIES_SCRIPT = SCRIPTS / "dependencies_main.py"


@dataclass(frozen=True)
class Forks:
    address: str | None = None  # None if servers must start the stock way
    why_none: str | None = None
    refusal: str | None = None  # why no server can start at all
    entered: set[str] = field(default_factory=set)  # under coverage, the functions that its import entered
    refused: list[str] = field(default_factory=list)  # what containment kept its import from


class ForkServers:
    def __init__(self, say: Callable[[str], None], containment: Containment | None, shared: Path | None = None) -> None:
        """Start with none running. Runners with one `shared` folder use one fork server for each target."""
        self._say, self.containment, self._shared = say, containment, shared
        self._running: list[tuple[Target, Forks]] = []
        self._import_log = ""
        self._stack = contextlib.ExitStack()
        self._uses = contextlib.ExitStack()
        self._dependencies: tuple[str, str | None] | None = None  # their Python, and their fork server's address
        self._dependencies_stack = contextlib.ExitStack()

    def forget(self) -> None:
        """End the targets' fork servers, once the other runners that share them have finished."""
        self._running = []
        with self._stack:
            self._uses.close()

    def close(self) -> None:
        with self._dependencies_stack:
            self.forget()

    def running(self, target: Target) -> Forks | None:
        return next((forks for served, forks in self._running if served == target), None)

    def start(self, adapter: WarmStarts, target: Target, tracing: Tracing | None, import_log: str = "") -> Forks:
        """Start a target's fork server. `import_log` is the file of modules that its script is to import, if any."""
        self._import_log = import_log
        if self._shared:
            forks = self._share(self._shared, adapter, target)
        else:
            self.forget()
            forks = self._load(adapter, target, tracing)
        self._running.append((target, forks))
        return forks

    def give_up(self, target: Target, why: str) -> None:
        """Have a target's servers start the stock way from now on."""
        self.forget()
        self._running.append((target, Forks(why_none=why)))

    def _share(self, folder: Path, adapter: WarmStarts, target: Target) -> Forks:
        key = encode_json([type(adapter).__qualname__, target, self.containment])
        record = folder / hashlib.sha256(key).hexdigest()[:16]
        with FileLock(f"{record}.lock"):
            fcntl.flock(self._uses.enter_context(record.with_suffix(".users").open("a")), fcntl.LOCK_SH)
            if record.exists():
                return msgspec.json.decode(record.read_bytes(), type=Forks)
            forks = self._load(adapter, target, None)
            record.write_bytes(encode_json(forks))
            self._stack.callback(_outlast_users, record)
            return forks

    def _load(self, adapter: WarmStarts, target: Target, tracing: Tracing | None) -> Forks:
        scratch, closed_port = self._stack.enter_context(scratch_folder()), self._stack.enter_context(reserved_port())
        start = adapter.warm_start(target, self._environment(scratch, closed_port))
        if start is None:
            return Forks()
        python, parent = self._dependencies or (None, None)
        if python != start.python:
            parent = None
            if not self._import_log:  # or else it loads while a first turn is tried
                self._say(f"Loading {target.label} into a fork server")
        notes = scratch / "coverage"
        tracing = tracing and msgspec.structs.replace(tracing, notes=str(notes))
        server = fork_server(
            start.python, start.script, start.env, scratch, self._rules(scratch, target), tracing, parent
        )
        address = self._stack.enter_context(server)
        if target.sources and not (address and configured(address) != address):
            why = f"{target.label} cannot be imported: {_last_error(scratch / 'log', target)}"
            return Forks(refusal=with_refusals(why, scratch))
        if not address:
            return Forks(why_none=log_tail(scratch / "log").removeprefix("ForkError: "), refused=refusals(scratch))
        return Forks(address, entered=read_notes(notes).entered, refused=refusals(scratch))

    def _environment(self, scratch: Path, closed_port: int) -> dict[str, str]:
        env = bare_environment(scratch, closed_port, self.containment.hosts if self.containment else ())
        return env | ({"FAULTLAB_IMPORT_LOG": self._import_log} if self._import_log else {})

    def _rules(self, scratch: Path, target: Target) -> Rules | None:
        if not self.containment:
            return None
        return self.containment.rules(folders=[scratch], notes=scratch / NOTES, unused=target.unused_folders)

    def keep_dependencies(self, adapter: WarmStarts, target: Target, own_modules: Collection[str]) -> None:
        """Load what the target imported, less its own code, so that its next fork server has only that to import."""
        forks = self.running(target)
        if not (forks and forks.address) or (self._dependencies and self._dependencies[0] == target.python):
            return
        modules = json.loads(Path(f"{forks.address}.modules").read_text())
        # The target's fork server is no child of the old one, since their Pythons differ.
        self._dependencies_stack.close()
        enter = self._dependencies_stack.enter_context
        scratch = enter(scratch_folder())
        if start := adapter.warm_start(target, self._environment(scratch, enter(reserved_port()))):
            self._say(f"Loading the dependencies of {target.label}, to keep them")
            own = sorted({module.partition(".")[0] for module in own_modules})
            (scratch / "modules.json").write_text(json.dumps([own, modules]))
            address = enter(
                fork_server(start.python, _DEPENDENCIES_SCRIPT, start.env, scratch, self._rules(scratch, target))
            )
            self._dependencies = start.python, address


def _outlast_users(record: Path) -> None:
    """Wait until no other runner uses a shared fork server, because its forks end with it."""
    with FileLock(f"{record}.lock"), record.with_suffix(".users").open("a") as users:
        record.unlink()
        fcntl.flock(users, fcntl.LOCK_EX)


def _last_error(log: Path, target: Target) -> str:
    """Return the log's end, with the last place in the target's own code that its traceback names."""
    places = re.findall(rf'File "{re.escape(target.code)}/([^"]+)", line (\d+)', log.read_text(errors="replace"))
    return (f"{places[-1][0]}:{places[-1][1]}: " if places else "") + log_tail(log)
