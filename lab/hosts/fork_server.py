"""A process that has imported the target once, and from which each run's server is forked."""

import contextlib
import json
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import structlog

from lab.hosts.launch import KEEPER_SCRIPT, Launch, log_tail, order, spawn_keeper
from lab.hosts.network import Network
from lab.hosts.tracing import Tracing

_WARM_WITHIN_S = 300


def configured(address: str) -> str:
    """The fork server that has also read the default configuration, if there is one."""
    return f"{address}.configured" if Path(f"{address}.configured").exists() else address


@contextlib.contextmanager
def fork_server(
    python: str,
    warm_script: Path,
    env: Mapping[str, str],
    scratch: Path,
    network: Network | None = None,
    tracing: Tracing | None = None,
) -> Iterator[str | None]:
    """Yields the socket to ask it at, or None if it did not come up."""
    address, log = scratch / "fork", scratch / "log"
    argv = [python, "-P", str(KEEPER_SCRIPT), "fork", str(address), str(warm_script)]
    if tracing:
        argv = tracing.around(argv[:2], argv[2:])
    keeper, connection = spawn_keeper(network)
    try:
        connection.sendall(Launch(argv=argv, env=env, cwd=scratch, log=log).order(scratch, warm=False))
        connection.settimeout(0.02)
        deadline, reports = time.monotonic() + _WARM_WITHIN_S, b""
        while not address.exists() and b"exited" not in reports and time.monotonic() < deadline:
            with contextlib.suppress(TimeoutError):
                reports += connection.recv(4096) or json.dumps({"exited": None}).encode()
        if not address.exists():
            structlog.get_logger().warning("no fork server, so servers start the slow way", cause=log_tail(log))
        yield str(address) if address.exists() else None
    finally:
        with contextlib.suppress(OSError):
            connection.sendall(order(scratch=None))
        connection.close()
        keeper.wait()
