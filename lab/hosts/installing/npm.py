"""Installs npm packages, and runs none of their scripts."""

import json
import os
import shutil
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from lab.hosts.installing.tools import run_tool

NODE_TOOLS = ("node", "npm")
_QUIET = ("--no-update-notifier", "--loglevel=error")


def has_node() -> bool:
    return all(map(shutil.which, NODE_TOOLS))


def node() -> str:
    """Return the path of the real Node. A version manager's shim would not find it in a scrubbed environment."""
    return run_tool(["node", "--print", "process.execPath"]).strip()


def npm_install(folder: Path, packages: Sequence[str]) -> None:
    (folder / "package.json").write_text("{}")
    flags = ("--ignore-scripts", "--no-audit", "--no-fund", *_QUIET)
    run_tool(["npm", "install", *flags, *packages], cwd=folder, env=os.environ)


def npm_versions(package: str) -> list[str]:
    return list(json.loads(run_tool(["npm", "view", *_QUIET, "--json", package, "versions"], cwd=Path("/"))))


def npm_publish_time(package: str, release: str) -> datetime | None:
    """Return when a release came out, or None if the registry does not say."""
    times = json.loads(run_tool(["npm", "view", *_QUIET, "--json", package, "time"], cwd=Path("/")) or "{}")
    return datetime.fromisoformat(times[release]) if release in times else None
