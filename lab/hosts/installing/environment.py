"""Virtual environments for targets, made with uv."""

import json
import tomllib
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from packaging.version import Version

from lab.hosts.installing.tools import run_uv


def _resolve(requirement: str, python: Path) -> dict[str, Any]:
    lock = run_uv(
        "pip",
        "compile",
        "-",
        "--quiet",
        "--no-deps",
        "--format=pylock.toml",
        "--python",
        python,
        stdin=requirement,
    )
    package: dict[str, Any] = tomllib.loads(lock)["packages"][0]
    return package


def newest(requirement: str, python: Path) -> str:
    """Return the newest version that meets a requirement. uv is asked, so the index is the one an install uses."""
    return str(_resolve(requirement, python)["version"])


def older_releases(package: str, low: str, high: str, python: Path) -> list[str]:
    """Return the releases strictly between `low` and `high`, oldest first."""
    found = [high]
    while Version(release := newest(f"{package}<{found[-1]}", python)) > Version(low):
        found.append(release)
    return found[:0:-1]


def upload_time(requirement: str, python: Path) -> datetime | None:
    """Return when the package index got this release, or None if the index does not say."""
    package = _resolve(requirement, python)
    files = [*package.get("wheels", ()), package.get("sdist", {})]
    return max((file["upload-time"] for file in files if "upload-time" in file), default=None)


def make_environment(
    folder: Path,
    python: Path,
    requirements: Sequence[str],
    *,
    as_of: datetime | None = None,
    pins: Sequence[str] = (),
    uv: Callable[..., str] = run_uv,
) -> dict[str, str]:
    """Install the requirements as they would have resolved at `as_of`, and return every package's version.

    `pins` fix the versions of whatever is needed among them. `uv` runs all that may run a package's code.
    """
    run_uv("venv", "--quiet", "--clear", "--relocatable", "--no-project", "--python", python, folder)
    inside = ("--quiet", "--python", folder / "bin" / "python")
    limits = [f"--exclude-newer={as_of.isoformat()}"] if as_of else []
    limits += ["--constraints=/dev/stdin"] * bool(pins)
    uv("pip", "install", "--no-sources", *inside, *limits, *requirements, stdin="\n".join(pins))
    return {each["name"]: each["version"] for each in json.loads(uv("pip", "list", "--format=json", *inside))}
