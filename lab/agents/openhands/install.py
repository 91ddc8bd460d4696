"""From what `--target` says to an installed server."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from faultlab import Blocked, InputError, Target, hosting
from lab.agents.openhands.launch import UNUSED_FOLDERS, WARM_SCRIPT, base_environment
from lab.agents.openhands.source import Source, code_in, find_source
from lab.agents.openhands.target import DEFAULT_AS_OF, DEFAULT_RELEASE, PACKAGES, PYTHON

RELEASE = re.compile(r"v?([0-9]{1,4}(\.[0-9]{1,4}){1,2}(\.?(a|b|rc|post|dev)[0-9]{1,4})?)")

# Old releases install but do not start with today's dependencies, so they get those of their own day.
_SETTLING = timedelta(days=3)
_SAME_DAY = timedelta(hours=3)  # for a release that a dependency broke within those days
_PACKAGES_FILE = "packages.json"


class Installer:
    """An installer of targets. A source's dependencies may be those of the day of the release `baseline`."""

    def __init__(self, *, python: str | None, baseline: str | None, say: Callable[[str], None]) -> None:
        self._given = hosting.check_python(python, PYTHON) if python else None
        self._baseline, self._say = baseline, say
        self._suffix = "-" + _digest(str(self._given)) if self._given else ""

    def install(self, word: str) -> Target:
        try:
            if match := RELEASE.fullmatch(word):
                return self._release(match[1])
            if word.startswith("docker:"):
                image = hosting.find_image(word.removeprefix("docker:"))
                return Target(label=word, packages={"image": image}, image=image)
            if word.startswith("git+"):
                return self._git(word)
            return self._source(find_source(Path(word), word), str(Path(word).resolve()))
        except hosting.ToolFailed as error:
            raise Blocked(hosting.without_credentials(f"could not install {word}:\n{error}")) from None

    def releases(self, low: str, high: str) -> list[str]:
        """Return the releases between two others, oldest first."""
        self._say(f"Listing the releases between {low} and {high}")
        try:
            return hosting.older_releases(PACKAGES[0], low, high, self._python())
        except hosting.ToolFailed as error:
            raise Blocked(hosting.without_credentials(f"could not list the releases:\n{error}")) from None

    def day_of(self, release: str) -> datetime | None:
        """Return the day from which a release gets its dependencies."""
        return _release_day(release, self._python())

    def _git(self, word: str) -> Target:
        label = hosting.without_credentials(word)
        self._say(f"Fetching {label}")
        with hosting.scratch_folder() as scratch:
            folder, commit = hosting.check_out(word, scratch)
            target = self._source(find_source(folder, label), label)
        return msgspec.structs.replace(target, packages=target.packages | {"commit": commit})

    def _python(self) -> Path:
        return self._given or hosting.obtain_python(PYTHON)

    def _release(self, release: str) -> Target:
        def build(folder: Path) -> None:
            self._say(f"Installing {PACKAGES[0]} {release} (once)")
            python = self._python()
            requirements = [f"{package}=={release}" for package in PACKAGES]
            day = _release_day(release, python)
            try:
                _fill(folder, python, requirements, day)
            except hosting.ToolFailed:
                if day is None or release == DEFAULT_RELEASE:
                    raise
                _fill(folder, python, requirements, day - _SETTLING + _SAME_DAY)

        return _target(hosting.cached(f"targets/{release}{self._suffix}", build, _usable), release, release)

    def _source(self, source: Source, label: str) -> Target:
        """Install a source: its dependencies once for each set of them, and its code whenever that changes."""

        def build(folder: Path) -> None:
            self._say(f"Installing the dependencies of {label} (once)")
            python = self._python()
            days: list[datetime | None] = [source.edited_at + _SETTLING]
            if self._baseline:
                days.insert(0, _release_day(self._baseline, python))
            with hosting.scratch_folder() as scratch:
                projects = [str(path) for path in source.copy_projects(scratch)]
                for day in days:
                    with contextlib.suppress(hosting.ToolFailed):
                        _fill(folder, python, projects, day)
                        return
                _fill(folder, python, projects, None)

        key = _digest(source.dependencies_digest + (self._baseline or ""))
        environment = hosting.cached(f"targets/source-{key}{self._suffix}", build, _usable)
        files = source.read()
        code, sources = hosting.snapshot("code", code_in(files), environment.name), hosting.snapshot("sources", files)
        return msgspec.structs.replace(_target(environment, label, None, code=code), sources=str(sources))


def installed_releases() -> list[str]:
    entries = hosting.cache_folder().glob("targets/[0-9]*")
    return sorted(entry.name for entry in entries if RELEASE.fullmatch(entry.name) and _usable(entry))


def _release_day(release: str, python: Path) -> datetime | None:
    if release == DEFAULT_RELEASE:
        return DEFAULT_AS_OF
    try:
        uploaded = hosting.upload_time(f"{PACKAGES[0]}=={release}", python)
    except hosting.ToolFailed as error:
        if "no version of" in " ".join(str(error).split()):
            raise InputError(f"{PACKAGES[0]} has no release {release} on the package index") from None
        raise
    return uploaded and uploaded + _SETTLING


def _fill(folder: Path, python: Path, requirements: Sequence[str], day: datetime | None) -> None:
    shutil.rmtree(folder / "venv", ignore_errors=True)
    packages = hosting.make_environment(folder / "venv", python, requirements, as_of=day)
    (folder / _PACKAGES_FILE).write_bytes(msgspec.json.encode(packages))
    _import_once(_target(folder, "", None))


def _import_once(target: Target) -> None:
    """Prove that the server imports, and compile just the modules that it uses."""
    with hosting.scratch_folder() as scratch, hosting.reserved_port() as closed_port:
        env = base_environment(target, scratch, closed_port)
        hosting.run_tool([target.python, "-P", WARM_SCRIPT, "--whole"], env=env, cwd=scratch)


def _usable(entry: Path) -> bool:
    return (entry / "venv/bin/python").exists() and (entry / _PACKAGES_FILE).exists()


def _target(entry: Path, label: str, release: str | None, *, code: Path | None = None) -> Target:
    return Target(
        label=label,
        release=release,
        python=str(entry / "venv/bin/python"),
        interpreter=os.readlink(entry / "venv/bin/python"),
        code=str(code or next(entry.glob("venv/lib/python*/site-packages"))),
        packages=msgspec.json.decode((entry / _PACKAGES_FILE).read_bytes(), type=dict[str, str]),
        unused_folders=UNUSED_FOLDERS,
    )


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
