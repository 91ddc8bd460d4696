"""The files that a command writes where its user says. It replaces only what faultlab wrote."""

import contextlib
import os
import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from lab.errors import InputError
from lab.report.html import BEGINNING

RECORDED = "# Recorded by `faultlab serve`. The next --record of this file replaces it.\n"

# How each kind of file begins. Several kinds carry no other sign of who wrote them.
_BEGINNINGS = {
    "JUnit report": r"<\?xml [^>]*>\s*<testsuites name=\"faultlab\"",
    "page": re.escape(BEGINNING),
    "campaign's report": r"# Campaign .*\(exit code \d\)\n",
    "comparison": r"# Guarantee by agent\n|\{\s*\"format\": \d+,\s*\"matrix\":",
    "journal": r"\{\"seq\":\d+,\"t\":",
    "recording": re.escape(RECORDED),
    "list of functions": r"(Routes|Changed from .*): \d",
}
_KINDS = {
    "junit": "JUnit report",
    "html": "page",
    "markdown": "campaign's report",
    "journal": "journal",
    "record": "recording",
}
_HEAD_BYTES = 2**14


def check_destinations(arguments: Namespace) -> None:
    """Refuse unsafe destinations before anything is played. A command that replaces no file needs no check."""
    taken = set()
    for file, kind in _destinations(arguments):
        check_replaceable(file, kind)
        if (real := os.path.realpath(file)) in taken and not real.startswith(("/dev/", "/proc/")):
            raise InputError(f"{file} is given for two kinds of output")
        taken.add(real)


def check_replaceable(file: Path, kind: str) -> None:
    """Refuse a file that faultlab did not write. Nothing can be lost in an empty file, a pipe or a device."""
    if not os.path.isfile(file) or str(file) in ("/dev/stdout", "/dev/stderr"):
        return
    try:
        with file.open("rb") as found:
            head = found.read(_HEAD_BYTES).decode(errors="replace").replace("\r\n", "\n")
    except OSError as error:
        raise InputError(f"cannot tell whether faultlab wrote {file}: {error.strerror}") from None
    if head and not re.match(_BEGINNINGS[kind], head):
        raise InputError(f"{file} is not a {kind} that faultlab wrote, so it is left as it is; name another path")


@contextlib.contextmanager
def writing(what: object) -> Iterator[None]:
    """Turn a failure to write into a sentence for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {what}: {error.strerror}") from None


def write_output(file: str | None, content: bytes) -> None:
    """Write a file, if one is named. With no content, only check that it can be written."""
    if file:
        with writing(file):
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            with open(file, "wb" if content else "ab") as out:
                out.write(content)


def _destinations(arguments: Namespace) -> Iterator[tuple[Path, str]]:
    given = vars(arguments)
    yield from ((Path(given[option]), kind) for option, kind in _KINDS.items() if given.get(option))
    if given.get("coverage"):
        yield Path(arguments.store, "coverage.txt"), "list of functions"
    if arguments.handler == "play.matrix:compare":
        folder = Path(arguments.out or Path(arguments.store, "comparison"))
        yield folder / "matrix.html", "page"
        yield from ((folder / name, "comparison") for name in ("matrix.md", "matrix.json"))
