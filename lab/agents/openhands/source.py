"""The server's source in a folder: a checkout, or the unpacked sdists side by side. It is only ever read."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from packaging.utils import canonicalize_name

from faultlab import InputError, hosting
from lab.agents.openhands.target import DEFAULT_RELEASE, PACKAGES


@dataclass(frozen=True)
class Source:
    projects: tuple[Path, ...]  # those of PACKAGES
    others: tuple[Path, ...] = ()  # the rest that add to the namespace

    @property
    def edited_at(self) -> datetime:
        """Return when the dependencies were last edited."""
        return datetime.fromtimestamp(max((each / "pyproject.toml").stat().st_mtime for each in self.projects), UTC)

    @property
    def dependencies_digest(self) -> str:
        return hashlib.sha256(b"\0".join((each / "pyproject.toml").read_bytes() for each in self.projects)).hexdigest()

    def read(self) -> dict[Path, bytes]:
        """Return all its files, in a folder for each project."""
        names = [*PACKAGES, *(f"other-{number}" for number in range(len(self.others)))]
        try:
            return {
                name / path.relative_to(project): path.read_bytes()
                for name, project in zip(names, (*self.projects, *self.others), strict=True)
                for path in _files(project)
            }
        except OSError as error:
            raise InputError(f"{error.filename}: cannot be read: {error.strerror}") from None

    def copy_projects(self, folder: Path) -> list[Path]:
        """Copy the projects into a folder, since building writes into them."""
        return [_copy(each, folder / name) for name, each in zip(PACKAGES, self.projects, strict=True)]


def code_in(files: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """Return the three projects' parts of the namespace as one package, from what `Source.read` gives."""
    return {
        Path(*path.parts[1:]): content
        for path, content in files.items()
        if path.parts[0] in PACKAGES and path.parts[1] == "openhands"
    }


def find_source(folder: Path, word: str) -> Source:
    if not word or not os.path.isdir(folder):
        raise InputError(
            f"unknown target {word[:200]!r}: not a release (such as {DEFAULT_RELEASE}), a source folder, "
            "git+URL@REV or docker:IMAGE"
        )
    found: dict[str, Path] = {}
    for depth in ("*", "*/*"):
        for manifest in sorted(folder.glob(f"{depth}/pyproject.toml")):
            name = _project_name(manifest)
            if name in PACKAGES and found.setdefault(name, manifest.parent) != manifest.parent:
                raise InputError(f"{word} holds {name} twice: {found[name].name} and {manifest.parent.name}")
        if found:
            break
    if missing := [name for name in PACKAGES if name not in found]:
        raise InputError(
            f"{word} is not the server's source: no folder in it is the project {', '.join(missing)}; "
            "give the root of a checkout, or the folder into which all three sdists were unpacked"
        )
    others = {each.parent for each in folder.glob(f"{depth}/openhands") if (each.parent / "pyproject.toml").exists()}
    projects = tuple(found[name].resolve() for name in PACKAGES)
    return Source(projects, tuple(sorted({each.resolve() for each in others} - set(projects))))


def _project_name(manifest: Path) -> str | None:
    try:
        return canonicalize_name(tomllib.loads(manifest.read_text(encoding="utf-8-sig"))["project"]["name"])
    except tomllib.TOMLDecodeError as error:
        if manifest.parent.name.startswith("openhands"):
            raise InputError(f"{manifest}: {error}") from None
    except (OSError, KeyError, UnicodeDecodeError):
        pass
    return None


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, followlinks=True):
        junk = hosting.JUNK(parent, folders + names)
        folders[:] = sorted(set(folders) - junk)
        yield from filter(Path.is_file, (Path(parent, name) for name in sorted(set(names) - junk)))


def _copy(source: Path, destination: Path) -> Path:
    for path in _files(source):
        copy = destination / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return destination
