"""Sources in git."""

import os
import re
import shutil
from pathlib import Path

from lab.errors import InputError
from lab.hosts.installing.tools import ToolFailed, run_tool

JUNK = shutil.ignore_patterns("__pycache__", "*.pyc", "*.egg-info", ".git", ".venv", "node_modules")


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/@\s]+@", r"\1", text)


def git_environment() -> dict[str, str]:
    """Return the environment for git, less the variables that, inside a hook, name the user's own repository."""
    local = run_tool(["git", "rev-parse", "--local-env-vars"]).split()
    env = {name: value for name, value in os.environ.items() if name not in local or name.startswith("GIT_CONFIG")}
    return env | {"GIT_TERMINAL_PROMPT": "0"}


def check_out(word: str, scratch: Path) -> tuple[Path, str]:
    """Check out `git+URL@REV`, and return the folder and its commit."""
    url, at, revision = word.removeprefix("git+").rpartition("@")
    if not at or "/" not in url.partition("://")[2] or not revision or revision.startswith("-"):
        raise InputError(f"{without_credentials(word)}: write a git target as git+URL@REV")
    folder = scratch / "checkout"
    env = git_environment()

    def git(*arguments: str | Path) -> str:
        return run_tool(["git", *arguments], env=env)

    git("clone", "--quiet", "--no-checkout", "--filter=blob:none", "--", url, folder)
    try:
        git("-C", folder, "checkout", "--quiet", revision, "--")
    except ToolFailed as error:
        try:  # a clone holds only branches and tags, and so no pull request
            git("-C", folder, "fetch", "--quiet", "origin", revision)
            git("-C", folder, "checkout", "--quiet", "FETCH_HEAD", "--")
        except ToolFailed:
            raise InputError(without_credentials(f"{word}: cannot check out {revision}: {error}")) from None
    return folder, git("-C", folder, "rev-parse", "HEAD").strip()
