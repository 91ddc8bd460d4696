"""The container engine on this machine, and the containers that the lab has in it. Every call blocks.

The `docker` package is slow to import, so it is imported only when an engine is really used.
"""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from lab.errors import Blocked, InputError

if TYPE_CHECKING:
    from docker import APIClient

LABEL = "faultlab.owner"
"""On each container: the scratch folder that is locked for as long as the container is in use."""

_NOTE = "engine"  # in that folder: the engine's socket
_DEFAULT = "unix:///var/run/docker.sock"
_WITHIN_S = 60
_IMAGE_NAME = re.compile(r"(?!.*\.\.)[A-Za-z0-9][A-Za-z0-9_.:/@-]{0,400}")


def engine_socket() -> Path:
    address = os.environ.get("DOCKER_HOST") or _DEFAULT
    if not address.startswith("unix://"):
        raise Blocked(
            "a server's container shares the lab's files and loopback, so DOCKER_HOST must be a unix:// socket, "
            f"not {address}"
        )
    return Path("/", address.removeprefix("unix://"))


def connect(socket: Path) -> "APIClient":
    if not socket.is_socket():
        raise Blocked(f"no container engine listens at {socket}; start Docker, or name its socket in DOCKER_HOST")
    import docker

    with failing_as(f"the container engine at {socket} cannot be used"):
        return docker.APIClient(f"unix://{socket}", version="auto", timeout=_WITHIN_S)


@contextlib.contextmanager
def failing_as(what: str) -> Iterator[None]:
    from docker.errors import APIError, DockerException

    try:
        yield
    except APIError as error:
        raise Blocked(f"{what}: {error.explanation or error}") from None
    except (DockerException, OSError) as error:
        raise Blocked(f"{what}: {error}") from None


def find_image(name: str) -> str:
    """Return the image's id, which stays the same if its tag moves. Nothing is pulled."""
    if not _IMAGE_NAME.fullmatch(name):
        raise InputError(f"docker:IMAGE takes an image's name or id, not {name[:80]!r}")
    with connect(engine_socket()) as engine, failing_as(f"the image {name} cannot be inspected"):
        from docker.errors import APIError

        try:
            image = engine.inspect_image(name)  # type: ignore[no-untyped-call]
        except APIError as error:
            if not error.is_client_error():
                raise
            raise InputError(f"the container engine has no image {name!r}; `docker pull` or build it first") from None
    if not (image.get("Config") or {}).get("Entrypoint"):
        raise InputError(f"the image {name} has no ENTRYPOINT; it needs one that starts the server")
    return str(image["Id"])


def note_engine(owner: Path, socket: Path) -> None:
    """Note the engine's socket, so that a sweep knows where to look. Call it before making the first container."""
    (owner / _NOTE).write_bytes(os.fsencode(socket))


def has_containers(owner: Path) -> bool:
    return (owner / _NOTE).exists()


def remove_containers(owner: Path) -> None:
    """Remove a folder's containers. If their engine does not answer, they and the note stay for a later try."""
    if not has_containers(owner):
        return
    note = owner / _NOTE
    with contextlib.suppress(Blocked), connect(Path(os.fsdecode(note.read_bytes()))) as engine, failing_as("removal"):
        for container in engine.containers(all=True, filters={"label": f"{LABEL}={owner}"}):
            engine.remove_container(container["Id"], force=True, v=True)
        note.unlink()
