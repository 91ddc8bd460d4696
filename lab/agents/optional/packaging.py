"""How an agent is released, built and started, beyond what `install` and `launch` say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from lab.agents.optional.surface import ClientProgram
from lab.agents.target import Installing, Target


@runtime_checkable
class Releases(Protocol):
    """An agent with numbered releases. It gives `--baseline`, `bisect` and `track-record`."""

    def release_named(self, word: str) -> str | None:
        """Return the release that a word names, or None if it is no release's number."""

    def releases_between(self, low: str, high: str, how: Installing) -> list[str]:
        """Return the releases strictly between two, oldest first."""


@dataclass(frozen=True)
class WarmStart:
    """A fork server's start. `script` imports the server; its `configure()` may build what needs no `schedule_env`."""

    python: str
    script: Path
    env: Mapping[str, str]


@runtime_checkable
class WarmStarts(Protocol):
    """A Python server that is imported once, and forked for each run."""

    def warm_start(self, target: Target, env: Mapping[str, str]) -> WarmStart | None:
        """Return how to start the fork server, or None if this target cannot be forked. `env` is as a site's."""

    def forks_faithfully(self, schedule_env: Mapping[str, str]) -> bool:
        """Return False if a variable might be read on import, which a forked server has done without it."""


@runtime_checkable
class PythonCode(Protocol):
    """A server that runs on its target's `python`, 3.12 or newer, and is imported from its target's `code`. It gives
    `code/` points, `--coverage` and `mutate`."""

    @property
    def own_modules(self) -> Sequence[str]:
        """Return the packages and modules that are the agent itself, and not its dependencies."""


@dataclass(frozen=True)
class Built:
    server: Target
    sdk: ClientProgram
    wheels: list[str]


@runtime_checkable
class Candidates(Protocol):
    """A source that the gate can build."""

    namespace: str

    def projects_in(self, root: Path, label: str) -> tuple[Sequence[Path], Sequence[Path]]:
        """Return the folders that are built, and the others that belong to the source."""

    def build_candidate(
        self, label: str, projects: Sequence[Path], baseline: Target, scratch: Path, how: Installing, *, confined: bool
    ) -> Built:
        """Build and install a candidate from its projects. With none, `label` is a release."""
