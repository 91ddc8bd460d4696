"""Which Python is the agent's, and which commands it runs."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from lab.errors import InputError

_HARMLESS_FLAGS = ("-u", "-B")  # its output is never buffered here, and it can write no bytecode
_PYTHON_SCRIPT = re.compile(rb"#!(/bin/sh\n'''exec')?.*python")  # the longer form is for a long or a relative path
_ASK = "import sys; print(sys.executable); print('%d.%d' % sys.version_info[:2])"


def find_python(chosen: str | None, folder: Path) -> tuple[str, str]:
    """Return the path and the version of the Python of `--python`, else of the project's `.venv`, else on PATH.

    Both are empty if there is none. A launcher such as pyenv's is resolved, since the agent gets an empty home.
    """
    if chosen and not shutil.which(chosen):
        raise InputError(f"--python {chosen}: there is no such program")
    found = chosen or _in_the_project(folder) or _on_the_path()
    if not found:
        return "", ""
    try:
        program = os.path.abspath(shutil.which(found) or found)
        said = subprocess.run([program, "-c", _ASK], cwd=folder, capture_output=True, text=True, timeout=60, check=True)
        path, version = said.stdout.splitlines()[-2:]
    except (OSError, ValueError, subprocess.SubprocessError):
        raise InputError(f"{found} does not run as a Python; name the agent's own with --python") from None
    return path, version


def _in_the_project(folder: Path) -> str | None:
    for each in (folder, *folder.parents):
        if (python := each / ".venv/bin/python").exists():
            return str(python)
        if (each / ".git").exists():
            break
    return None


def _on_the_path() -> str | None:
    """Pass over the lab's own environment, which `uvx` and `pipx run` put first, unless the user has activated it."""
    is_ours = sys.prefix != sys.base_prefix and os.environ.get("VIRTUAL_ENV") != sys.prefix
    folders = [each for each in os.get_exec_path() if not (is_ours and each == os.path.join(sys.prefix, "bin"))]
    found = (shutil.which(name, path=each) for each in folders for name in ("python", "python3"))
    return next(filter(None, found), None)


def python_words(argv: Sequence[str], python: str) -> list[str] | None:
    """Return `-m MODULE ...` or `SCRIPT ...` for a command that this Python runs, and None for any other."""
    if argv[0] == python:
        words = list(argv[1:])
        while words and words[0] in _HARMLESS_FLAGS:
            del words[0]
        return words if words and (words[0] == "-m" or not words[0].startswith("-")) else None
    if os.path.dirname(argv[0]) == os.path.dirname(python):  # a program that pip has installed, such as uvicorn
        with contextlib.suppress(OSError), open(argv[0], "rb") as file:
            if _PYTHON_SCRIPT.match(file.read(1000)):
                return list(argv)
    return None
