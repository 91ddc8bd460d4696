"""Kits for agents that are installed from pinned releases."""

import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path

from packaging.version import Version

from lab.agents.optional.details import Actors, Project, Requirement
from lab.agents.protocol import Agent
from lab.agents.target import Installing, Target
from lab.errors import Blocked, InputError
from lab.history.kinds import SideActor
from lab.hosts.installing.cache import cache_folder, cached
from lab.hosts.installing.git import without_credentials
from lab.hosts.installing.npm import NODE_TOOLS, has_node, node, npm_install, npm_versions
from lab.hosts.installing.tools import ToolFailed
from lab.schedule.catalog import AGENTS
from peers.provider.script import Prompt

SETTLING = timedelta(days=3)
"""A release gets the dependencies that there were this long after it came out."""
_RELEASE = re.compile(r"v?([0-9]{1,4}\.[0-9]{1,4}\.[0-9]{1,4})")


class PortableAgent(Agent, Actors, Project):
    """A shipped agent that plays the portable suite, and the schedules in its own folder."""

    def __init__(self) -> None:
        self.data = AGENTS / self.name
        self.suite = ["portable", self.name] if (self.data / "schedules").is_dir() else ["portable"]

    def side_actor(self, prompt: Prompt) -> SideActor | None:
        return None if prompt.tools or prompt.unreadable else "title"


class ReleasedAgent(PortableAgent, ABC):
    """An agent whose `--target` is a release of its package."""

    package: str

    @abstractmethod
    def install_release(self, release: str, entry: str, how: Installing) -> Target:
        """Install a release. `entry` is its name in the cache."""

    @abstractmethod
    def releases_above(self, low: str, high: str, how: Installing) -> list[str]:
        """Return at least all the releases between the two."""

    def release_named(self, word: str) -> str | None:
        return match[1] if (match := _RELEASE.fullmatch(word)) else None

    def install(self, target: str, how: Installing) -> Target:
        if not (release := self.release_named(target)):
            raise InputError(
                f"--target is a release of {self.package}, such as {self.default_target}, not {target[:80]!r}"
            )
        try:
            return self.install_release(release, f"agents/{self.name}/{release}", how)
        except ToolFailed as error:
            raise Blocked(without_credentials(f"could not install {self.package} {release}:\n{error}")) from None

    def releases_between(self, low: str, high: str, how: Installing) -> list[str]:
        try:
            found = filter(self.release_named, self.releases_above(low, high, how))
        except ToolFailed as error:
            raise Blocked(without_credentials(f"could not list the releases:\n{error}")) from None
        return sorted((each for each in found if Version(low) < Version(each) < Version(high)), key=Version)

    def installed_releases(self) -> list[str]:
        return sorted(entry.name for entry in Path(cache_folder(), "agents", self.name).glob("[0-9]*"))


class NpmAgent(ReleasedAgent):
    """An agent that is a package on npm."""

    def packages(self, release: str) -> Sequence[str]:
        return [f"{self.package}@{release}"]

    def install_release(self, release: str, entry: str, how: Installing) -> Target:
        return install_from_npm(self.package, release, lambda: self.packages(release), entry, how)

    def releases_above(self, low: str, high: str, how: Installing) -> list[str]:
        return npm_versions(self.package)

    def requirements(self, python: str | None) -> list[Requirement]:
        return [*super().requirements(python), *node_requirements()]


def node_requirements() -> list[Requirement]:
    return [Requirement(name, shutil.which(name), "every run", "install Node 20 or newer") for name in NODE_TOOLS]


def install_from_npm(
    package: str, release: str, wanted: Callable[[], Sequence[str]], entry: str, how: Installing
) -> Target:
    """Install a release. `wanted` gives the words for `npm install`, and `entry` is its name in the cache."""

    def build(folder: Path) -> None:
        how.say(f"Installing {package} {release} (once)")
        npm_install(folder, wanted())

    if not has_node():
        raise Blocked(f"{package} needs Node 20 or newer, and npm, on PATH; see `faultlab doctor`")
    code = str(cached(entry, build) / "node_modules")
    return Target(label=release, release=release, code=code, interpreter=node(), packages={package: release})
