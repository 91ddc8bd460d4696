"""Confinement by bubblewrap. A process sees the system's programs and the folders that it is given, and no more."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lab.errors import Blocked
from lab.hosts.installing.cache import cached
from lab.hosts.installing.tools import ToolFailed, run_tool
from lab.hosts.layout import FRONT, PACKAGES, ROOT

PROGRAM = "bwrap"
HOW_TO_GET = "install your system's bubblewrap package, and allow unprivileged user namespaces"
INSIDE = "FAULTLAB_CONFINED"
"""Set for the lab's own processes in a sandbox, which have no cache."""

_USER = "1000"  # not 0, which could not make the nested namespaces that `pid1` needs
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_SETTINGS = (
    *("alternatives", "ld.so.cache", "localtime", "os-release", "terminfo", "mime.types", "protocols", "services"),
    *("hosts", "nsswitch.conf", "resolv.conf", "ssl/certs", "pki/tls/certs", "pki/ca-trust", "ca-certificates"),
)
# These ask only for the real user to be root, whatever namespace it is in.
_KERNEL_KNOBS = ("sys", "sysrq-trigger", "fs", "acpi", "scsi", "asound")


@dataclass(frozen=True, kw_only=True)
class Sandbox:
    reads: Sequence[Path] = ()
    writes: Mapping[Path, Path] = field(default_factory=dict)  # where it appears, and what it is
    own_network: bool = False  # only a loopback of its own
    own_processes: bool = True  # one that makes sandboxes itself needs the machine's /proc

    def wrap(self, argv: Sequence[str | Path], *, cwd: Path = Path("/")) -> list[str]:
        """Return the command that runs `argv` inside. Start it with no secret variable: bubblewrap's can be read."""
        words: list[str | Path] = [shutil.which(PROGRAM) or PROGRAM, "--die-with-parent", "--new-session"]
        words += ["--unshare-user", "--unshare-ipc", "--uid", _USER, "--gid", _USER, "--cap-drop", "ALL"]
        words += ["--unshare-net"] * self.own_network
        if self.own_processes:
            words += ["--unshare-pid", "--proc", "/proc"]
            words += [word for name in _KERNEL_KNOBS for word in ("--ro-bind-try", f"/proc/{name}", f"/proc/{name}")]
        else:
            words += ["--bind", "/proc", "/proc"]
        words += ["--dev", "/dev", "--tmpfs", "/tmp"]
        for path in _outermost([*system_folders(), *self.reads]):
            is_link = path.is_symlink() and path.parent.name in ("", "bin")
            words += ["--symlink", os.readlink(path), path] if is_link else ["--ro-bind-try", path, path]
        for name in ("passwd", "group"):
            words += ["--ro-bind", _accounts() / name, f"/etc/{name}"]
        for inside, outside in self.writes.items():
            words += ["--bind", outside, inside]
        return list(map(str, [*words, "--remount-ro", "/", "--chdir", cwd, "--", *argv]))


def system_folders() -> list[Path]:
    return [*map(Path, _SYSTEM), *(Path("/etc", name) for name in _SETTINGS)]


def _accounts() -> Path:
    """Return a folder with a `passwd` and a `group` file, since tmux and the shell look their user up."""

    def write(folder: Path) -> None:
        (folder / "passwd").write_text(f"faultlab:x:{_USER}:{_USER}::/tmp:/bin/bash\n")
        (folder / "group").write_text(f"faultlab:x:{_USER}:\n")

    return Path("/etc") if os.environ.get(INSIDE) else cached("accounts", write)


def _outermost(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the paths that lie inside no other. An inner one is not mounted: a link there could lead anywhere."""
    kept: list[Path] = []
    for path in sorted(set(paths)):
        if not any(path.is_relative_to(each) for each in kept):
            kept.append(path)
            yield path


def installation(program: str | Path) -> list[Path]:
    """Return what a trusted program needs: itself, the links to it, and its libraries or its whole Python."""
    hops = [Path(program)]
    with contextlib.suppress(OSError):
        while len(hops) < 40:
            hops.append(Path(os.path.normpath(hops[-1].parent / os.readlink(hops[-1]))))
    hops.append(hops[-1].resolve())
    pythons = [hop.parents[1] for hop in hops if any(hop.parents[1].glob("lib*/python3*/os.py"))]
    return [*hops, *(each for each in pythons if each != Path("/")), hops[-1].parents[1] / "lib"]


def own_code() -> list[Path]:
    return [*(ROOT / name for name in PACKAGES), FRONT, *installation(sys.executable)]


def check_confinement() -> None:
    """Raise Blocked unless one sandbox can nest in another. Some machines allow only a single one."""
    if not shutil.which(PROGRAM):
        raise Blocked(f"the candidate cannot be confined: {PROGRAM} is not on PATH; {HOW_TO_GET}")
    outer = Sandbox(
        reads=[_accounts(), *installation(shutil.which(PROGRAM) or "")], own_network=True, own_processes=False
    )
    try:
        run_tool(outer.wrap(Sandbox().wrap(["/bin/sh", "-c", ":"])), env={}, timeout_s=30)
    except ToolFailed as error:
        raise Blocked(f"the candidate cannot be confined ({error}); {HOW_TO_GET}") from None
