"""An installed agent, and the site at which it runs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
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


@dataclass(frozen=True, kw_only=True)
class Site:
    """Where one server runs."""

    port: int  # to listen on, at 127.0.0.1
    folder: Path  # its working directory, for as long as the run lasts
    storage: Path  # for all that must survive a restart. A failed run keeps it.
    env: Mapping[str, str]  # an empty home, a PATH, and proxies that lead nowhere
    schedule_env: Mapping[str, str]  # the server's `env` in the schedule
    provider_url: str  # with no version, such as /v1, at its end
    model_key: str
    dialect: str
    databases: Mapping[str, int] = field(default_factory=dict)  # the ports of its `Databases`
    service_url: str = ""  # if it has a `service`
    links: Mapping[str, str] = field(default_factory=dict)  # for each allowed HOST:PORT that will be broken, its proxy
    forked: bool = False  # the command will run in a fork of its `WarmStarts`' fork server
    import_log: str = ""  # in the first run of an agent file, a file in which to note the modules that it imports
