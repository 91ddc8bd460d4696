"""Finds a Python for the target, which may need a newer one than the lab runs on."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from lab.errors import Blocked, InputError
from lab.hosts.installing.cache import cache_folder, cached
from lab.hosts.installing.tools import ToolFailed, run_tool, run_uv

Version = tuple[int, int]


def check_python(given: str, wanted: Version) -> Path:
    path = shutil.which(os.path.expanduser(given))
    found = _identify(Path(path)) if path else None
    if not found:
        raise InputError(f"--python {given}: not a Python that runs")
    version, executable = found
    if version < wanted:
        raise InputError(f"--python {given} is Python {_dotted(version)}; the server needs {_dotted(wanted)} or newer")
    return executable


def installed_python(wanted: Version) -> Path | None:
    """Return the wanted Python if it is on this machine, else the oldest that is newer."""
    newer = []
    for version, executable in filter(None, map(_identify, _candidates(wanted))):
        if version == wanted:
            return executable
        if version > wanted:
            newer.append((version, executable))
    return min(newer)[1] if newer else None


def obtain_python(wanted: Version) -> Path:
    if found := installed_python(wanted):
        return found
    dotted, failures = _dotted(wanted), []
    for name, fetch in (("uv", _from_uv), ("micromamba", _from_conda_forge)):
        try:
            return fetch(dotted)
        except ToolFailed as error:
            failures.append(f"{name}: {str(error).splitlines()[-1].strip()}")
    raise Blocked(
        f"the server needs Python {dotted}, and none was found or could be fetched ({'; '.join(failures)}). "
        f"Install one (`uv python install {dotted}`, `pyenv install {dotted}` or your system's package), "
        "or name one with --python"
    )


def _candidates(wanted: Version) -> Iterator[Path]:
    yield Path(sys.executable).resolve()
    for name in (*(f"python3.{minor}" for minor in range(wanted[1], wanted[1] + 3)), "python3"):
        for folder in os.get_exec_path():
            if path := shutil.which(name, path=folder):
                yield Path(path).absolute()
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from sorted(pyenv.glob("versions/3.1[0-9]*/bin/python3"), reverse=True)
    yield from sorted(cache_folder().glob("pythons/[!.]*/bin/python3"))
    with contextlib.suppress(ToolFailed):
        yield _uv_managed(_dotted(wanted))


def _uv_managed(dotted: str) -> Path:
    return Path(run_uv("python", "find", "--managed-python", "--no-project", dotted).strip())


def _from_uv(dotted: str) -> Path:
    run_uv("python", "install", "--no-bin", dotted)
    return _uv_managed(dotted)


def _from_conda_forge(dotted: str) -> Path:
    if not shutil.which("micromamba"):
        raise ToolFailed("not installed")

    def build(folder: Path) -> None:
        folder.rmdir()
        final = cache_folder() / "pythons" / dotted
        channel = ("--override-channels", "--channel", "conda-forge")
        where = ("--prefix", folder, "--relocate-prefix", final)
        run_tool(["micromamba", "create", "--yes", "--quiet", *where, *channel, f"python={dotted}"])

    return cached(f"pythons/{dotted}", build) / "bin" / "python3"


def _identify(python: Path) -> tuple[Version, Path] | None:
    """Return a Python's version and real program. A shim of pyenv, asdf or mise starts another in each folder."""
    script = "import sys; sys.stdout.write('%d %d %s' % (sys.version_info[:2] + (sys.executable,)))"
    try:
        major, minor, executable = run_tool([python, "-ESc", script], timeout_s=30).split(" ", 2)
        return (int(major), int(minor)), Path(executable)
    except (ToolFailed, ValueError):
        return None


def _dotted(version: Version) -> str:
    return f"{version[0]}.{version[1]}"
