import subprocess

from lab.agents.openhands import launch
from lab.hosts.confining.surroundings import bare_environment
from lab.hosts.scratch import reserved_port

OWNERS_OF_TWO_FORKS = """
import os, runpy, sys
script = runpy.run_path(sys.argv[1])
script["warm"](), script["configure"]()
for _ in range(2):
    if os.fork() == 0:
        print(sys.modules["openhands.agent_server.sockets"].conversation_service.owner_instance_id)
        os._exit(0)
    os.wait()
"""


def test_forks_of_a_built_application_are_different_owners(target, tmp_path):
    with reserved_port() as closed_port:
        env = launch.warm_start(target, bare_environment(tmp_path, closed_port)).env
        argv = [target.python, "-c", OWNERS_OF_TWO_FORKS, launch.WARM_SCRIPT]
        first, second = subprocess.check_output(argv, cwd=tmp_path, env=env, text=True).split()
    assert first != second
