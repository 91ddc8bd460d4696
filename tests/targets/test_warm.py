import subprocess
import sys

import pytest

from lab.hosts.scratch import reserved_port
from lab.targets.openhands import launch

CONFIGURE = "import runpy, sys; script = runpy.run_path(sys.argv[1]); {}script['configure']()"


@pytest.mark.parametrize(("identity", "shared"), [("'fixed'", True), ("uuid.uuid4()", False)])
def test_an_application_that_takes_an_identity_is_not_shared_among_forks(tmp_path, identity, shared):
    package = tmp_path / "openhands/agent_server"
    package.mkdir(parents=True)
    (package / "api.py").write_text(f"import types, uuid\napi = types.SimpleNamespace(routes=[], owner={identity})")
    argv = [sys.executable, "-c", CONFIGURE.format(""), launch.WARM_SCRIPT]
    assert (subprocess.run(argv, cwd=tmp_path, capture_output=True).returncode == 0) == shared


def test_the_default_releases_application_is_shared(target, tmp_path):
    with reserved_port() as dead_end:
        env = launch.fork_server_environment(target, tmp_path, dead_end)
        argv = [target.python, "-c", CONFIGURE.format("script['warm'](); "), launch.WARM_SCRIPT]
        done = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
