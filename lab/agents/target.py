"""An installed agent."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct


class Target(Struct, frozen=True, kw_only=True):
    """An installed agent, sent to the workers as JSON. All but `label` is for the adapter to use as it needs."""

    label: str  # what `--target` takes to get it again
    release: str | None = None  # its version, if it is a release; known defects are listed by it
    python: str = ""
    code: str = ""  # the folder that holds the code that runs
    packages: dict[str, str] = {}  # versions, which are stored with each run
    image: str | None = None  # the id of a container image, to run in the place of a process
    interpreter: str = ""  # the Python that its environment was made from
    sources: str = ""  # a folder with a copy of each of its projects
    held_to: str = ""  # for a candidate, the code of the release whose abilities it must have
    # How the paths of folders begin that it makes elsewhere and never uses. Contained, it only seems to make them.
    unused_folders: tuple[str, ...] = ()

    @property
    def build(self) -> str:
        """Return a name for this build. It differs between two states of one source folder."""
        return self.release or self.image or (Path(self.code).name if self.sources else self.label)


@dataclass(frozen=True, kw_only=True)
class Installing:
    """What the user has said about installing."""

    say: Callable[[str], None]  # shows progress
    python: str | None = None  # `--python`
    baseline: str | None = None  # `--baseline`
