"""The server's released clients: installed, and wrapped in a small program that the lab can steer."""

from collections.abc import Callable
from pathlib import Path

from faultlab import Blocked, ClientProgram, Target, hosting

TYPESCRIPT_PACKAGE, TYPESCRIPT_VERSION = "@openhands/typescript-client", "1.61.0"


def python_client(release: Target) -> ClientProgram:
    argv = (release.python, "-P", str(Path(__file__).with_name("python_client_main.py")))
    return ClientProgram(label=f"python-sdk {release.label}", argv=argv, installed_in=release)


def typescript_client(version: str, say: Callable[[str], None]) -> ClientProgram:
    version = version or TYPESCRIPT_VERSION

    def build(folder: Path) -> None:
        say(f"Installing {TYPESCRIPT_PACKAGE} {version} (once)")
        hosting.npm_install(folder, [f"{TYPESCRIPT_PACKAGE}@{version}", "ws@8"])

    if not hosting.has_node():
        raise Blocked("the TypeScript client needs Node 18 or newer, and npm, on PATH; see `faultlab doctor`")
    try:
        folder = hosting.cached(f"clients/typescript-{version}", build)
    except hosting.ToolFailed as error:
        raise Blocked(
            hosting.without_credentials(f"could not install {TYPESCRIPT_PACKAGE} {version}:\n{error}")
        ) from None
    script = Path(__file__).with_name("typescript_client.mjs")
    return ClientProgram(
        label=f"typescript {version}", argv=(hosting.node(), str(script), str(folder)), folder=str(folder)
    )


def unknown_event(event_id: str) -> dict[str, str]:
    """Return an event that a later server might publish."""
    return {"kind": "EventOfALaterRelease", "id": event_id, "timestamp": "2000-01-01T00:00:00", "source": "environment"}
