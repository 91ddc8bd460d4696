"""The server's released clients: installed, and wrapped in a small program that the lab can steer."""

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from lab.errors import Blocked
from lab.hosts.cache import cached
from lab.hosts.sandbox import installation
from lab.hosts.tools import ToolFailed, run_tool
from lab.targets.openhands.launch import TOOLS, base_environment
from lab.targets.openhands.source import without_credentials
from lab.targets.openhands.target import Target

TYPESCRIPT_PACKAGE, TYPESCRIPT_VERSION = "@openhands/typescript-client", "1.61.0"
NODE_TOOLS = ("node", "npm")
_NO_TARGET = Target(label="", release=None, python="", code="", packages={})


class Client(Struct, frozen=True, kw_only=True):
    """`argv` is given the server's URL and the conversation's id."""

    label: str
    argv: tuple[str, ...] = ()
    installed_in: Target = _NO_TARGET
    folder: str = ""  # of its packages, if it is installed in no target
    missing: str = ""  # why it cannot be had

    def environment(self, folder: Path, dead_end: int) -> dict[str, str]:
        return base_environment(self.installed_in, folder, dead_end)


def python_client(release: Target) -> Client:
    argv = (release.python, "-P", str(Path(__file__).with_name("python_client_main.py")))
    return Client(label=f"python-sdk {release.label}", argv=argv, installed_in=release)


def typescript_client(version: str, say: Callable[[str], None]) -> Client:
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
    return Client(label=f"typescript {version}", argv=(program, str(script), str(folder)), folder=str(folder))


def needed_folders(targets: Iterable[Target], clients: Iterable[Client]) -> list[Path]:
    """All that these read outside the system's folders."""
    found = [path for tool in TOOLS if (program := shutil.which(tool)) for path in installation(program)]
    for client in clients:
        found += [*installation(client.argv[0]), Path(client.folder)] if client.folder else []
        targets = [*targets, client.installed_in]
    for target in filter(lambda each: each.python, targets):
        found += [Path(target.python).parents[1], *installation(target.interpreter)]
        found += map(Path, filter(None, (target.code, target.sources, target.held_to)))
    return found


def unknown_event(event_id: str) -> dict[str, str]:
    """What a later server might publish."""
    return {"kind": "EventOfALaterRelease", "id": event_id, "timestamp": "2000-01-01T00:00:00", "source": "environment"}
