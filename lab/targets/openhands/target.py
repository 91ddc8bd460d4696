"""An installed Agent Server."""

from pathlib import Path

from msgspec import Struct

DEFAULT_RELEASE = "1.58.2"
PYTHON = (3, 12)
PACKAGES = ("openhands-agent-server", "openhands-sdk", "openhands-tools")


class Target(Struct, frozen=True, kw_only=True):
    label: str  # what `--target` takes to get it again
    release: str | None  # known only for a release: other targets are never asked
    python: str
    code: str  # the folder that holds the `openhands` package that runs
    packages: dict[str, str]
    image: str | None = None

    def has(self, file: str, text: str) -> bool:
        """Whether a file of the target's source holds some text: abilities are read from code, not versions."""
        if self.image:  # its source is out of reach; take it for a current one
            return True
        try:
            return text in Path(self.code, "openhands", file).read_text(errors="replace")
        except OSError:
            return False
