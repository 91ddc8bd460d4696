"""What a contained agent may reach and change, and what it was refused."""

import contextlib
import json
import os
import re
import shlex
import socket
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from lab.errors import Blocked, InputError
from lab.hosts.confining.seccomp import compiled_filter
from lab.hosts.installing.cache import cache_folder
from lab.hosts.installing.tools import ToolFailed, run_tool
from lab.hosts.scripts import guard_main
from lab.hosts.scripts.guard_main import Rules
from lab.plugins import in_force

HOW_TO_GET = "it takes Linux 5.19 or newer with Landlock, and libseccomp2; --no-containment plays without it"
NOTES = "refused.jsonl"
"""The name of the file in which guards note what they refused."""

_DNS_PORT = ":53"


class Containment(Struct, frozen=True, kw_only=True):
    """The hosts and folders that the user has opened, beside the lab's peers and the run's own folders."""

    hosts: tuple[str, ...] = ()  # as they were named
    named: tuple[str, ...] = ()  # each with its port
    addresses: tuple[tuple[str, int], ...] = ()
    writable: tuple[str, ...] = ()

    def rules(
        self, *, folders: Iterable[Path], notes: Path, ports: Iterable[int] = (), unused: Iterable[str] = ()
    ) -> Rules:
        """Return a guard's rules, which also open whatever this process listens on. For `unused`, see `Target`."""
        return compiled_filter() | {
            "writable": [*map(os.path.realpath, folders), *self.writable],
            "unused": list(map(os.path.realpath, unused)),
            "bytecode": [os.path.realpath(cache_folder())],
            "addresses": [*(("127.0.0.1", port) for port in ports), *self.addresses],
            "lab": os.getpid(),
            "notes": str(notes),
        }


class SlowDisk:
    """The two files by which a run tells its guard to hold writes, and learns that it holds one."""

    def __init__(self, scratch: Path) -> None:
        self._switch, self._held = scratch / "slow-disk", scratch / "slow-disk.held"

    def added_to(self, rules: Rules, folder: Path) -> Rules:
        slow = {"folder": os.path.realpath(folder), "switch": str(self._switch), "held": str(self._held)}
        return rules | {"slow_disk": slow}

    def begin(self) -> None:
        self._held.write_bytes(b"")
        self._switch.touch()

    def end(self) -> None:
        self._switch.unlink(missing_ok=True)

    @property
    def holds_a_write(self) -> bool:
        return self._switch.exists() and self._held.stat().st_size > 0


def opened(allow: Iterable[str] = (), writable: Iterable[str | os.PathLike[str]] = ()) -> Containment:
    """Parse `--allow` and `--writable`. A name is looked up now, and its addresses are what is opened."""
    hosts, addresses, allow = [], [], tuple(allow)
    for given in allow:
        host, port = host_and_port("--allow", given, "127.0.0.1:5432")
        try:
            found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise InputError(f"--allow {given}: the host cannot be found ({error})") from None
        hosts.append(host)
        addresses += [(guard_main.plain_host(str(each[4][0])), port) for each in found]
    folders = [os.fspath(each) for each in writable]
    for folder in folders:
        if not os.path.exists(folder):
            raise InputError(f"--writable {folder!r}: there is no such folder")
    real = tuple(map(os.path.realpath, folders))
    return Containment(hosts=tuple(hosts), named=allow, addresses=tuple(addresses), writable=real)


def host_and_port(option: str, given: str, example: str) -> tuple[str, int]:
    match = re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})", given, re.ASCII)
    if not match or not 0 < int(match[2]) < 2**16:
        raise InputError(f"{option} takes HOST:PORT, such as {example}, not {given[:80]!r}")
    return match[1].strip("[]"), int(match[2])


def guarded(argv: Sequence[str | Path], rules: Rules) -> list[str]:
    """Return the command that runs one program under a guard of its own."""
    return [os.path.realpath(sys.executable), "-IS", guard_main.__file__, json.dumps(rules), *map(str, argv)]


@cache
def check_containment(*, in_image: bool = False) -> str:
    """Raise Blocked unless a guard can be seen to work here, and return what it works with."""
    try:
        if in_image:  # its guard is tried when it starts
            compiled_filter()
            return "seccomp"
        if (version := guard_main.landlock_version()) < 2:
            raise OSError("Landlock is too old")
        rules = Containment().rules(folders=(), notes=Path(os.devnull))
        run_tool(guarded(["/bin/sh", "-c", ": > /dev/null"], rules), env={}, timeout_s=60)
    except (OSError, ToolFailed) as error:
        why = getattr(error, "strerror", None) or error
        raise Blocked(f"this machine cannot contain the agent ({why}): {HOW_TO_GET}") from None
    return f"seccomp and Landlock {version}"


def note_refusal(folder: Path, kind: str, what: str) -> None:
    """Add a refusal to a run's notes, as a guard does."""
    with (folder / NOTES).open("a") as notes:
        notes.write(json.dumps([kind, what]) + "\n")


def refusals(folder: Path) -> list[str]:
    """Return what was refused in a run, each as a sentence with the option that lifts it."""
    found = []
    with contextlib.suppress(FileNotFoundError):
        for line in (folder / NOTES).read_text(errors="replace").splitlines():
            with contextlib.suppress(ValueError):  # a full disk cut it short
                found.append(_describe_refusal(*json.loads(line)))
    return list(dict.fromkeys(found))


def with_refusals(reason: str, folder: Path) -> str:
    """Return the reason with the run's last three refusals, which are the likeliest to be its cause."""
    return ". ".join([reason, *refusals(folder)[-3:]])


def _describe_refusal(kind: str, what: str) -> str:
    what = "".join(each if each.isprintable() else "?" for each in what)
    if kind == "write":
        folder = what if os.path.isdir(what) else os.path.dirname(what)
        refused, option = f"a change to {what}", f"--writable {shlex.quote(folder)}"
    elif kind == "socket":
        refused, option = f"a connection to the socket {what}", f"--writable {shlex.quote(what)}"
    elif kind == "address":
        refused = f"a name lookup at {what}" if what.endswith(_DNS_PORT) else f"a connection to {what}"
        option = f"--allow {shlex.quote(what)}"
    elif kind == "abstract":
        refused, option = f"a connection to the abstract socket {what}", "--no-containment"
    else:
        refused, option = f"`{what}`, since the lab may not read that process's memory", "--no-containment"
    if in_force().agent_file and option != "--no-containment":
        return (
            f"The agent was refused {refused}; to allow it, add to its file: {_line_for(kind, shlex.split(option)[1])}"
        )
    return f"The agent was refused {refused}; {option} allows it"


def _line_for(kind: str, what: str) -> str:
    """Return the line of an agent file that opens a place. For a web host, that has the service stand in for it."""
    host, _, port = what.rpartition(":")
    if kind == "address" and port in ("80", "443") and host != "127.0.0.1":
        return f"service: {{host: {host}}}"
    return f"{'allow' if kind == 'address' else 'writable'}: [{json.dumps(what)}]"
