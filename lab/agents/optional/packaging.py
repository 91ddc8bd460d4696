"""How an agent is released, built and started, beyond what `install` and `launch` say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from lab.agents.optional.surface import ClientProgram
from lab.agents.target import Installing, Target


@runtime_checkable
class Releases(Protocol):
    """Numbered releases. It gives `--baseline`, `bisect` and `track-record`."""

    def release_named(self, word: str) -> str | None:
        """None if the word is no release's number."""

    def releases_between(self, low: str, high: str, how: Installing) -> list[str]:
        """Oldest first, without those two."""


@dataclass(frozen=True)
class WarmStart:
    """`script` imports the server, and defines `configure()`, which may also build what needs no `schedule_env`."""

    python: str
    script: Path
    env: Mapping[str, str]


@runtime_checkable
class WarmStarts(Protocol):
    """A Python server that is imported once, and forked for each run."""

    def warm_start(self, target: Target, env: Mapping[str, str]) -> WarmStart | None:
        """`env` is as a site's. None if this target cannot be forked."""

    def forks_faithfully(self, schedule_env: Mapping[str, str]) -> bool:
        """False if a variable might be read on import, which a forked server has already done without it."""


@runtime_checkable
class PythonCode(Protocol):
    """A server that runs on its target's `python`, 3.12 or newer, and is imported from its target's `code`. It gives
    `code/` points, `--coverage` and `mutate`."""

    @property
    def own_modules(self) -> Sequence[str]:
        """The packages and modules that are the agent itself, and not its dependencies."""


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
        """The folders that are built, and the others that belong to the source."""

    def build_candidate(
        self, label: str, projects: Sequence[Path], baseline: Target, scratch: Path, how: Installing, *, confined: bool
    ) -> Built:
        """With no projects, `label` is a release."""
