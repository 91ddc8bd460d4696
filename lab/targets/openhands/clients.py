"""The server's released clients: installed, and wrapped in a small program that the lab can steer."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from lab.errors import Blocked
from lab.hosts.cache import cached
from lab.hosts.git import without_credentials
from lab.hosts.tools import ToolFailed, run_tool
from lab.targets.extras import ClientProgram
from lab.targets.target import Target

TYPESCRIPT_PACKAGE, TYPESCRIPT_VERSION = "@openhands/typescript-client", "1.61.0"
NODE_TOOLS = ("node", "npm")


def python_client(release: Target) -> ClientProgram:
    argv = (release.python, "-P", str(Path(__file__).with_name("python_client_main.py")))
    return ClientProgram(label=f"python-sdk {release.label}", argv=argv, installed_in=release)


def typescript_client(version: str, say: Callable[[str], None]) -> ClientProgram:
    version, node = version or TYPESCRIPT_VERSION, shutil.which("node")

    def build(folder: Path) -> None:
        say(f"Installing {TYPESCRIPT_PACKAGE} {version} (once)")
        (folder / "package.json").write_text("{}")
        flags = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
        run_tool(["npm", "install", *flags, f"{TYPESCRIPT_PACKAGE}@{version}", "ws@8"], cwd=folder, env=os.environ)

    if not (node and all(map(shutil.which, NODE_TOOLS))):
        raise Blocked("the TypeScript client needs Node 18 or newer, and npm, on PATH; see `faultlab doctor`")
    try:
        folder = cached(f"clients/typescript-{version}", build)
    except ToolFailed as error:
        raise Blocked(without_credentials(f"could not install {TYPESCRIPT_PACKAGE} {version}:\n{error}")) from None
    # A version manager's shim would not find its Node in a scrubbed environment.
    program = run_tool([node, "--print", "process.execPath"]).strip()
    script = Path(__file__).with_name("typescript_client.mjs")
    return ClientProgram(label=f"typescript {version}", argv=(program, str(script), str(folder)), folder=str(folder))


def unknown_event(event_id: str) -> dict[str, str]:
    """What a later server might publish."""
    return {"kind": "EventOfALaterRelease", "id": event_id, "timestamp": "2000-01-01T00:00:00", "source": "environment"}
