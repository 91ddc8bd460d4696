"""Imports what a run needs once, and forks the workers. Each message on its socket brings the two pipes of one."""

import contextlib
import gc
import os
import signal
import socket
import sys

from lab.runner.job import WITH_MCP


def main() -> None:
    """Fork a worker for each order on the socket that is standard input. At its end, wait for them and exit."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.disable()
    from lab.runner import worker

    worker.prepare()
    with socket.socket(fileno=os.dup(0)) as orders:
        while (order := socket.recv_fds(orders, 1, 2))[0]:
            if order[0] == WITH_MCP:
                from peers.mcp import server  # noqa: F401

            gc.freeze()  # or the collector would touch, and so copy, every page in every worker
            is_worker = os.fork() == 0
            for number, descriptor in enumerate(order[1]):
                if is_worker:
                    os.dup2(descriptor, number)
                os.close(descriptor)
            if is_worker:
                break
        else:
            with contextlib.suppress(ChildProcessError):
                os.wait()  # with SIGCHLD ignored, it returns only once they have all ended
            os._exit(0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    gc.enable()
    worker.main()
    sys.stdout.flush()
    os._exit(0)  # to take the interpreter apart would copy every page that it shares
