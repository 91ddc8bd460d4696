"""Runs the faultlab that is in a bundle, on the dependencies that the bundle locks.

It is called as `python FOLDER ORDER ANSWER`, with two JSON files. A bundle outlives the faultlab that built it, so
that call and the fields of `Order` and of the answers stay as they are.
"""

import contextlib
import hashlib
import importlib.metadata
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from lab.errors import Blocked, InputError
from lab.hosts.installing.cache import cached
from lab.hosts.installing.git import without_credentials
from lab.hosts.installing.tools import ToolFailed, end_with_parent, run_uv
from lab.hosts.scratch import scratch_folder
from lab.packs.admission.bundle import LOCK, Bundle

T = TypeVar("T")

_OLDEST_PYTHON = "3.11"


class Order(Struct, frozen=True, kw_only=True, omit_defaults=True):
    op: str  # define, controls, admit or judge
    roster: str = ""
    baseline: str | None = None
    target: str | None = None
    base: str | None = None
    store: str = ""
    runs: tuple[str | None, ...] = ()  # a folder for each entry of the roster
    wheels: str | None = None  # where to keep those that are built
    hidden: tuple[str, ...] = ()  # what the candidate must not see
    confined: bool = False
    python: str | None = None
    jobs: int | None = None


class Failure(Struct, frozen=True):
    error: str = ""
    exit_code: int = 0


def own_lock(say: Callable[[str], None]) -> bytes:
    """Return the versions that this faultlab runs on, with the hashes of their files."""
    needed = [each for each in importlib.metadata.requires("faultlab") or () if "extra ==" not in each]
    pins = sorted({f"{each.name}=={each.version}" for each in importlib.metadata.distributions() if each.name})

    def lock(folder: Path) -> None:
        say("Locking faultlab's own dependencies (once)")
        (folder / "pins").write_text("\n".join(pins))
        plain = ("--quiet", "--no-header", "--no-annotate", "--generate-hashes", "--universal")
        limits = ("--python", sys.executable, "--python-version", _OLDEST_PYTHON, "--constraints", folder / "pins")
        (folder / LOCK).write_text(run_uv("pip", "compile", "-", *plain, *limits, stdin="\n".join(needed)))

    try:
        return (cached(f"locks/{_key(*needed, *pins)}", lock) / LOCK).read_bytes()
    except ToolFailed as error:
        raise Blocked(without_credentials(f"could not lock faultlab's own dependencies:\n{error}")) from None


def _key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def _python_for(lock: bytes, say: Callable[[str], None]) -> Path:
    base = Path(sys.executable).resolve()

    def install(folder: Path) -> None:
        say("Installing the bundle's dependencies (once)")
        (folder / LOCK).write_bytes(lock)
        run_uv("venv", "--quiet", "--relocatable", "--no-project", "--python", base, folder / "venv")
        strictly = ("--quiet", "--require-hashes", "--no-deps", "--compile-bytecode")
        run_uv("pip", "install", *strictly, "--python", folder / "venv/bin/python", "-r", folder / LOCK)

    name = f"verifiers/{_key(lock.decode(errors='replace'), str(base))}"
    try:
        return cached(name, install, lambda entry: (entry / "venv/bin/python").exists()) / "venv/bin/python"
    except ToolFailed as error:
        raise Blocked(without_credentials(f"could not install the bundle's dependencies:\n{error}")) from None


def ask(bundle: Bundle, order: Order, answer: type[T], say: Callable[[str], None]) -> T:
    python = _python_for(bundle.files[LOCK], say)
    with scratch_folder() as scratch:
        bundle.unpack(scratch / "verifier")
        return ask_folder(python, scratch / "verifier", order, answer)


def ask_folder(python: Path, folder: Path, order: Order, answer: type[T]) -> T:
    """Run the verifier in a folder and return its answer. On Ctrl-C it winds down, and still answers."""
    asked, answered = folder.with_name("order.json"), folder.with_name("answer.json")
    asked.write_bytes(msgspec.json.encode(order))
    with contextlib.ExitStack() as stack:
        process = subprocess.Popen(
            [python, "-I", folder, asked, answered],
            stdin=subprocess.DEVNULL,
            stdout=2,
            start_new_session=True,
            preexec_fn=lambda: end_with_parent(signal.SIGTERM),
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: process.terminate()))
        process.wait()
    try:
        text = answered.read_bytes()
        if (failure := msgspec.json.decode(text, type=Failure)).error:
            raise (InputError if failure.exit_code == 2 else Blocked)(failure.error.replace(f"{folder}/", ""))
        return msgspec.json.decode(text, type=answer)
    except (OSError, msgspec.DecodeError) as error:
        raise Blocked(f"the bundle's verifier ended with code {process.returncode} and no answer ({error})") from None
