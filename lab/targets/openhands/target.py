"""An installed Agent Server."""

from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct

DEFAULT_RELEASE = "1.58.2"
DEFAULT_AS_OF = datetime(2026, 12, 24, tzinfo=UTC)
"""The default release is the current one, so it gets the dependencies that its users get, as of this day."""

PYTHON = (3, 12)
NAMESPACE = "openhands"
SDK = "openhands-sdk"
PACKAGES = ("openhands-agent-server", SDK, "openhands-tools")


class Target(Struct, frozen=True, kw_only=True):
    label: str  # what `--target` takes to get it again
    release: str | None  # known only for a release: other targets are never asked
    python: str
    code: str  # the folder that holds the `openhands` package that runs
    packages: dict[str, str]
    image: str | None = None
    interpreter: str = ""  # the Python that its environment was made from
    sources: str = ""  # a folder with a copy of each of its projects; a release has only its code
    held_to: str = ""  # the code of a release. A candidate is asked for that one's abilities, and is not read for them

    @property
    def build(self) -> str:
        """Differs between two states of one source folder, whose code is kept under its digest."""
        return self.release or self.image or Path(self.code).name

    def has(self, file: str, text: str) -> bool:
        """Whether a file of the target's source holds some text: abilities are read from code, not versions."""
        if self.image:  # its source is out of reach; take it for a current one
            return True
        try:
            return text in Path(self.held_to or self.code, NAMESPACE, file).read_text(errors="replace")
        except OSError:
            return False
