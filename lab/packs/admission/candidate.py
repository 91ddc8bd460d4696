"""A copy of the candidate's projects, and the commit that they are.

The candidate wrote this folder. So no link in it is followed, and git is asked only what runs no configured command.
"""

import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from lab.agents.optional.packaging import Candidates, Releases
from lab.agents.registry import require
from lab.errors import Blocked, InputError
from lab.hosts.installing.git import JUNK, check_out, git_environment, without_credentials
from lab.hosts.installing.tools import ToolFailed, run_tool

_MOST_BYTES = 2**30
_MOST_FILES = 100_000


class Candidate(Struct, frozen=True, kw_only=True):
    target: str
    digest: str = ""  # of its projects' files
    revision: str | None = None  # None unless those are exactly a commit's
    merge_base: str | None = None
    wheels: dict[str, str] = {}  # the digest of each that was built


def take(word: str, base: str | None, scratch: Path) -> tuple[Candidate, list[Path]]:
    """Copy a candidate's projects into `scratch/sources`. Return it and the copies to build; a release has none."""
    if word.startswith("docker:"):
        raise InputError("an image cannot be admitted: the gate reads and builds a source")
    if release := require(Releases, "admit").release_named(word):
        if base is not None:
            raise InputError("--base goes with a git checkout, and not with a release")
        return Candidate(target=f"v{release}"), []  # not the name under which the cache has it
    try:
        root = check_out(word, scratch)[0] if word.startswith("git+") else Path(word)
    except ToolFailed as error:
        raise Blocked(without_credentials(f"could not fetch {word}:\n{error}")) from None
    built, others = require(Candidates, "admit").projects_in(root, without_credentials(word))
    root, projects = root.resolve(), (*built, *others)
    if outside := [each for each in projects if not each.is_relative_to(root) or each == root]:
        raise InputError(f"{word}: a project is a link to {outside[0]}, outside the source")
    git = _Git(root, projects) if (root / ".git").exists() else None
    copies = {each: scratch / "sources" / f"{n}-{each.name}" for n, each in enumerate(projects)}
    digest, blobs = hashlib.sha256(), {}
    for project, path, mode, content in _contents(projects, git.listed if git else None):
        name = os.fsencode(path.relative_to(root))
        digest.update(b"%s\0%o\0%s" % (name, mode, hashlib.sha256(content).digest()))
        blobs[path] = git and git.blob(mode, content)
        _write(copies[project] / path.relative_to(project), mode, content)
    revision = git.head if git and blobs == git.committed else None
    if base is not None and not (git and revision):
        why = "its projects differ from its last commit" if git else "it is not the root of a git checkout"
        raise InputError(f"--base needs a commit, and {word} is none: {why}")
    candidate = Candidate(
        target=without_credentials(word) if word.startswith("git+") else str(root),
        digest=digest.hexdigest(),
        revision=revision,
        merge_base=git.merge_base(base) if git and base is not None else None,
    )
    return candidate, [copies[each] for each in built]


def digest_of(folder: Path) -> str:
    digest = hashlib.sha256()
    for _, path, _, content in _contents((folder,), None):
        digest.update(os.fsencode(path.relative_to(folder)) + b"\0" + hashlib.sha256(content).digest())
    return digest.hexdigest()


def _contents(projects: tuple[Path, ...], listed: set[Path] | None) -> Iterator[tuple[Path, Path, int, bytes]]:
    """Yield the projects' files with git's mode and their content. A link's content is where it points."""
    wanted = None if listed is None else {each for path in listed for each in (path, *path.parents)}
    files = size = 0
    for project in projects:
        for parent, folders, names in os.walk(project):
            junk = JUNK(parent, folders + names)
            kept = [
                e for e in sorted(folders + names) if (e not in junk if wanted is None else Path(parent, e) in wanted)
            ]
            folders[:] = [each for each in kept if each in folders]
            for path in (Path(parent, each) for each in kept):
                try:
                    found = path.lstat()
                    files, size = files + 1, size + found.st_size
                    if files > _MOST_FILES or size > _MOST_BYTES:
                        raise InputError(f"{project}: past the limit of {_MOST_FILES:,} files or 1 GiB")
                    if stat.S_ISLNK(found.st_mode):
                        yield project, path, stat.S_IFLNK, os.fsencode(os.readlink(path))
                    elif stat.S_ISREG(found.st_mode):
                        yield project, path, 0o100755 if found.st_mode & 0o100 else 0o100644, path.read_bytes()
                except OSError as error:
                    raise InputError(f"{path}: cannot be read: {error.strerror}") from None


def _write(path: Path, mode: int, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode == stat.S_IFLNK:
        path.symlink_to(os.fsdecode(content))
    else:
        path.write_bytes(content)
        path.chmod(stat.S_IMODE(mode))


class _Git:
    def __init__(self, root: Path, projects: tuple[Path, ...]) -> None:
        self._root = root
        try:
            self._env = git_environment() | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_REPLACE_OBJECTS": "1"}
            files = self._ask("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *projects)
        except ToolFailed as error:
            raise InputError(f"{root}: git cannot read this checkout: {error}") from None
        self.listed = {root / name for name in files.split("\0") if name}
        self.head = self._commit("HEAD")
        tree = self._ask("ls-tree", "-rz", self.head, "--", *projects) if self.head else ""
        rows = (row.partition("\t") for row in tree.split("\0") if row)
        self.committed: dict[Path, str | None] = {root / name: about for about, _, name in rows}
        self.listed |= set(self.committed)

    def _ask(self, *arguments: str | Path) -> str:
        safely = ("-c", "core.fsmonitor=false", "--literal-pathspecs", "--work-tree", self._root)
        return run_tool(["git", *safely, *arguments], env=self._env, cwd=self._root)

    def _commit(self, name: str) -> str | None:
        try:
            return self._ask("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
        except ToolFailed:
            return None

    def blob(self, mode: int, content: bytes) -> str:
        """Return a file's entry as `git ls-tree` would list it."""
        algorithm = "sha256" if len(self.head or "") == 64 else "sha1"
        return f"{mode:06o} blob " + hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content)).hexdigest()

    def merge_base(self, base: str) -> str:
        if not (commit := self._commit(base) or self._commit(f"origin/{base}")):
            raise InputError(f"--base {base[:100]}: the checkout has no such commit; fetch its whole history")
        try:
            return self._ask("merge-base", self.head or "", commit).strip()
        except ToolFailed:
            raise InputError(
                f"--base {base}: it shares no commit with the candidate; fetch the whole history"
            ) from None
