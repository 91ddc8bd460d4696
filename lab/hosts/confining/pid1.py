"""Whether a server can be process 1 here. For a user who is not root that takes a user namespace."""

import json
from functools import cache

from lab.hosts.processes.launch import Launch, spawn_keeper
from lab.hosts.scratch import scratch_folder


@cache
def why_no_pid1() -> str | None:
    """Return why a server cannot be process 1 here, or None if it can. A keeper is asked to start one."""
    with scratch_folder() as scratch:
        keeper, connection = spawn_keeper()
        with keeper, connection, connection.makefile() as reports:
            launch = Launch(argv=["/bin/sh", "-c", ":"], env={}, cwd=scratch, log=scratch / "log", pid1=True)
            connection.sendall(launch.order(scratch, warm=False))
            answer: dict[str, object] = next((each for each in map(json.loads, reports) if "keeper" not in each), {})
    return str(answer["error"]) if "error" in answer else None
