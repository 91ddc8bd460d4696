import contextlib
import os
import subprocess
from pathlib import Path

import pytest

from lab.hosts.containers.engine import connect
from tests.support import ROOT


@pytest.fixture(scope="module")
def engine(need):
    """A client of an engine that is the tests' own, and that DOCKER_HOST names meanwhile."""
    need("dockerd")
    if os.getuid():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("an engine of the tests' own needs root")
    argv = [ROOT / "infra/private-engine.sh", "sh", "-c", 'echo "$DOCKER_HOST"; exec cat']
    with contextlib.ExitStack() as stack:
        holder = stack.enter_context(subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        address = holder.stdout.readline().strip()
        assert address, "the engine did not start"
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("DOCKER_HOST", address)
        yield stack.enter_context(connect(Path(address.removeprefix("unix://"))))
