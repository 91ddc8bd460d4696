"""A process that has imported the target once, and from which each run's server is forked."""

import contextlib
import json
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from lab.hosts.processes.launch import KEEPER_SCRIPT, Launch, order, spawn_keeper
from lab.hosts.processes.tracing import Tracing
from lab.hosts.scripts.guard_main import Rules

_WARM_WITHIN_S = 300
_END_WITHIN_S = 20


def configured(address: str) -> str:
    """Return the address of the fork server that has also read the default configuration, or else `address`."""
    return f"{address}.configured" if Path(f"{address}.configured").exists() else address


def reach(address: str | None) -> socket.socket | None:
    """Return a connection to a new keeper, or None if that fork server is gone."""
    connection = socket.socket(socket.AF_UNIX)
    if address and connection.connect_ex(address) == 0:
        return connection
    connection.close()
    return None


@contextlib.contextmanager
def fork_server(
    python: str,
    warm_script: Path,
    env: Mapping[str, str],
    scratch: Path,
    rules: Rules | None = None,
    tracing: Tracing | None = None,
    parent: str | None = None,
) -> Iterator[str | None]:
    """Start a fork server, and yield its address, or None if it did not come up. `parent` is one to fork it from."""
    address, log = scratch / "fork", scratch / "log"
    argv = [python, "-P", str(KEEPER_SCRIPT), "fork", str(address), str(warm_script)]
    if tracing:
        argv = tracing.around(argv[:2], argv[2:])
    # All forks share its order of sets. If that changed with each fork server, a target would differ from itself.
    env = {"PYTHONHASHSEED": "0", **env}
    keeper, connection = None, reach(parent)
    if connection is None:
        keeper, connection = spawn_keeper()
    try:
        launch = Launch(argv=argv, env=env, cwd=scratch, log=log, rules=rules, forks=True)
        connection.sendall(launch.order(scratch, warm=not keeper))
        connection.settimeout(0.05)
        deadline, reports = time.monotonic() + _WARM_WITHIN_S, b""

        def wait_until(done: Callable[[], bool]) -> None:
            nonlocal reports
            while not (done() or b"exited" in reports or b"error" in reports) and time.monotonic() < deadline:
                with contextlib.suppress(TimeoutError):
                    reports += connection.recv(4096) or json.dumps({"exited": None}).encode()

        wait_until(address.exists)
        if rules and address.exists():  # its imports were guarded; now each of its keepers needs a guard of its own
            connection.sendall(order(retire=True))
            wait_until(lambda: b"retired" in reports)
        yield str(address) if address.exists() else None
    finally:
        with contextlib.suppress(OSError):
            connection.sendall(order(scratch=None))
            connection.shutdown(socket.SHUT_WR)
            connection.settimeout(_END_WITHIN_S)
            while connection.recv(4096):  # the keeper hangs up once nothing is left
                pass
        connection.close()
        if keeper:
            keeper.wait()
