"""Runs installers and other outside programs to their end."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

import uv

_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None)


class ToolFailed(Exception):
    """The failure of an outside program. Its text is the end of what the program said."""

    def __init__(self, text: str, whole: str = "") -> None:
        super().__init__(text)
        self.whole = whole


def end_with_parent(by: signal.Signals = signal.SIGKILL) -> None:
    _LIBC.prctl(_PR_SET_PDEATHSIG, by)


def run_tool(
    argv: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    stdin: str = "",
    timeout_s: float = 1200,
) -> str:
    try:
        done = subprocess.run(
            argv,
            env=env,
            cwd=cwd,
            input=stdin,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout_s,
            preexec_fn=end_with_parent,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ToolFailed(str(error)) from None
    if done.returncode:
        said = (done.stderr or done.stdout).strip().splitlines()[-8:]
        raise ToolFailed("\n".join(said) or f"{argv[0]} exited with code {done.returncode}", done.stderr)
    return done.stdout


def run_uv(*arguments: str | Path, stdin: str = "") -> str:
    """Run uv from the root folder, so that a project the user happens to stand in configures nothing."""
    return run_tool([uv.find_uv_bin(), "--color=never", *arguments], env=uv_environment(), cwd=Path("/"), stdin=stdin)


def uv_environment() -> dict[str, str]:
    env = dict(os.environ)
    if "PIP_INDEX_URL" in env and not {"UV_DEFAULT_INDEX", "UV_INDEX_URL"} & env.keys():
        env["UV_DEFAULT_INDEX"] = env["PIP_INDEX_URL"]
    return env
