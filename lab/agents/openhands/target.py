"""The Agent Server's packages and releases."""

from datetime import UTC, datetime
from pathlib import Path

from faultlab import Target

DEFAULT_RELEASE = "1.58.2"
DEFAULT_AS_OF = datetime(2026, 12, 24, tzinfo=UTC)
"""The default release is the current one, so it gets the dependencies that its users get, as of this day."""

PYTHON = (3, 12)
NAMESPACE = "openhands"
SDK = "openhands-sdk"
PACKAGES = ("openhands-agent-server", SDK, "openhands-tools")


def has(target: Target, file: str, text: str) -> bool:
    """Return whether a file of the target's source holds some text: abilities are read from code, not versions."""
    if target.image:  # its source is out of reach; take it for a current one
        return True
    try:
        return text in Path(target.held_to or target.code, NAMESPACE, file).read_text(errors="replace")
    except OSError:
        return False
