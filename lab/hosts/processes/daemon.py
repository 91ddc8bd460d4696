"""A program that serves a whole command, under a keeper, so that it cannot outlive the lab."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence

from lab.errors import Blocked
from lab.hosts.processes.launch import Launch, log_tail, order, spawn_keeper
from lab.hosts.scratch import scratch_folder

_READY_WITHIN_S = 30
_POLL_S = 0.01


@contextlib.contextmanager
def daemon(argv: Sequence[str], *, ready: Callable[[], bool]) -> Iterator[None]:
    """Run a program throughout the block, which begins once it is ready. It gets none of the user's variables."""
    with scratch_folder() as scratch:
        log = scratch / "log"
        keeper, connection = spawn_keeper()
        try:
            connection.sendall(Launch(argv=argv, env={}, cwd=scratch, log=log).order(scratch, warm=False))
            connection.settimeout(_POLL_S)
            deadline, reports = time.monotonic() + _READY_WITHIN_S, b""
            while not ready():
                if b"exited" in reports:
                    raise Blocked(f"{argv[0]} exited while starting: {log_tail(log)}")
                if time.monotonic() > deadline:
                    raise Blocked(f"{argv[0]} was not ready in {_READY_WITHIN_S} s: {log_tail(log)}")
                with contextlib.suppress(TimeoutError):
                    reports += connection.recv(4096) or b"exited"
            yield
        finally:
            with contextlib.suppress(OSError):
                connection.sendall(order(scratch=None))
            connection.close()
            keeper.wait()
