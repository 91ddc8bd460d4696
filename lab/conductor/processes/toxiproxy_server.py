"""The Toxiproxy server that a command's links go through: the user's, or one started from PATH."""

import contextlib
import ipaddress
import os
import shutil
from collections.abc import Iterator

from lab.errors import Blocked, InputError
from lab.hosts.confining.containment import host_and_port
from lab.hosts.processes.daemon import daemon
from lab.hosts.scratch import reserved_port
from peers.proxy.link import CannotInject

PROGRAM = "toxiproxy-server"
MODULE = "github.com/Shopify/toxiproxy/v2/cmd/server@v2.11.0"
HOW_TO_GET = f"`go install {MODULE}` builds it as `server`: put that on PATH as {PROGRAM}"


@contextlib.contextmanager
def toxiproxy_server(given: str | None) -> Iterator[str]:
    """Yield the HOST:PORT of an API that has answered."""
    from peers.proxy.toxiproxy_api import ToxiproxyApi  # most commands never need it

    if given is not None:
        address = _loopback_address(given)
        try:
            ToxiproxyApi(address).remove_abandoned()
        except CannotInject as error:
            raise InputError(f"--toxiproxy {given}: {error}") from None
        yield address
        return
    if not (program := shutil.which(PROGRAM)):
        raise Blocked(f"--proxy toxiproxy needs {PROGRAM} on PATH, or --toxiproxy HOST:PORT; {HOW_TO_GET}")
    with reserved_port() as port:
        api = ToxiproxyApi(f"127.0.0.1:{port}")

        def ready() -> bool:
            with contextlib.suppress(CannotInject):
                api.names()
                return True
            return False

        with daemon([os.path.abspath(program), "-host", "127.0.0.1", "-port", str(port)], ready=ready):
            yield api.address


def _loopback_address(given: str) -> str:
    host, _ = host_and_port("--toxiproxy", given, "127.0.0.1:8474")
    with contextlib.suppress(ValueError):
        if host == "localhost" or ipaddress.ip_address(host).is_loopback:
            return given
    raise InputError(f"--toxiproxy {given}: links stay on loopback, so the host must be localhost, 127.x.x.x or [::1]")
