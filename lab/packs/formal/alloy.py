"""Fetches Alloy, runs every command of a model, and reads the traces that it finds."""

import hashlib
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from lab.errors import Blocked, InputError
from lab.hosts.installing.cache import cached
from lab.hosts.installing.tools import ToolFailed, run_tool
from lab.hosts.scratch import scratch_folder

HOW_TO_GET_JAVA = "install Java 17 or newer, such as Debian's default-jre-headless"

_VERSION = "6.2.0"
_JAR = f"org.alloytools.alloy.dist-{_VERSION}.jar"
_URL = f"https://repo.maven.apache.org/maven2/org/alloytools/org.alloytools.alloy.dist/{_VERSION}/{_JAR}"
_SHA256 = "6037cbeee0e8423c1c468447ed10f5fcf2f2743a2ffc39cb1c81f2905c0fdb9d"
_WITHIN_S = 600
_MISTAKE = re.compile(r"(?:Syntax|Type) error in .* at line (\d+) column \d+:\n(.*)")


@dataclass(frozen=True)
class Trace:
    steps: tuple[str, ...]
    broken: frozenset[str]  # the properties that it breaks
    effects: int | None  # how many happen, if the model counts them
    repaired: bool


@dataclass(frozen=True)
class Command:
    name: str
    kind: str  # check or run
    bounds: str
    trace: Trace | None


def install(say: Callable[[str], None]) -> Path:
    if not shutil.which("java"):
        raise Blocked(f"the models need Java on PATH; {HOW_TO_GET_JAVA}")

    def build(folder: Path) -> None:
        say(f"Fetching Alloy {_VERSION} (once)")
        try:
            content = httpx.get(_URL, follow_redirects=True, timeout=60).raise_for_status().content
        except httpx.HTTPError as error:
            raise Blocked(f"could not fetch {_URL}: {error}") from None
        if hashlib.sha256(content).hexdigest() != _SHA256:
            raise Blocked(f"{_URL} does not have the checksum that is pinned, so it was not used")
        (folder / _JAR).write_bytes(content)

    return cached("alloy", build, lambda folder: _is_pinned(folder / _JAR)) / _JAR


def _is_pinned(jar: Path) -> bool:
    return jar.is_file() and hashlib.sha256(jar.read_bytes()).hexdigest() == _SHA256


def execute(jar: Path, text: str, origin: str) -> list[Command]:
    with scratch_folder() as scratch:
        (scratch / "model.als").write_text(text, encoding="utf-8")
        java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", str(jar)]  # it runs only for seconds
        try:
            run_tool(
                [*java, "exec", "-t", "json", "-o", "out", "-c", "*", "model.als"], cwd=scratch, timeout_s=_WITHIN_S
            )
        except ToolFailed as error:
            if mistake := _MISTAKE.search(error.whole):
                raise InputError(f"{origin}:{mistake[1]}: {mistake[2]}") from None
            raise Blocked(f"Alloy failed on {origin}: {error}") from None
        receipt = json.loads((scratch / "out/receipt.json").read_bytes())
    try:
        return list(map(read_command, receipt["commands"].values()))
    except (LookupError, ValueError):
        raise InputError(f"{origin}: a model needs `one sig Run` with `var step: one Step` and `var broken`") from None


def read_command(given: dict[str, Any]) -> Command:
    solutions = given.get("solution")
    _, has_bounds, bounds = given["source"].rpartition("}")[2].rpartition(" for ")
    bounds = " ".join(bounds.split()) if has_bounds else "Alloy's default bounds"
    return Command(given["name"], given["type"], bounds, _trace(solutions[0]["instances"]) if solutions else None)


def _trace(states: list[dict[str, Any]]) -> Trace:
    """Read a trace from Alloy's states, less the repeats of `Stop` in its final loop."""
    runs = [state["values"]["Run$0"] for state in states]
    steps = [_atoms(run["step"])[0] for run in runs]
    while steps[-2:] == ["Stop", "Stop"]:
        steps.pop()
    effects = int(_atoms(runs[-1]["effects"])[0]) if "effects" in runs[-1] else None
    return Trace(tuple(steps), frozenset(_atoms(runs[-1]["broken"])), effects, "Repaired$0" in states[0]["values"])


def _atoms(relation: list[list[str]]) -> list[str]:
    return [row[0].partition("$")[0] for row in relation]
