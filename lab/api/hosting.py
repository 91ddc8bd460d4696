"""`faultlab.hosting`: what an adapter installs, builds and confines its agent with."""

# ruff: noqa: F401
from lab.hosts.confining.files import copy_plain_files
from lab.hosts.confining.sandbox import Sandbox, installation, own_code
from lab.hosts.confining.surroundings import PROGRAMS, bare_environment
from lab.hosts.containers.engine import find_image
from lab.hosts.installing.cache import cache_folder, cached
from lab.hosts.installing.environment import make_environment, older_releases, upload_time
from lab.hosts.installing.git import JUNK, check_out, without_credentials
from lab.hosts.installing.npm import NODE_TOOLS, has_node, node, npm_install
from lab.hosts.installing.python import check_python, installed_python, obtain_python
from lab.hosts.installing.snapshots import snapshot
from lab.hosts.installing.tools import ToolFailed, run_tool, uv_environment
from lab.hosts.processes.databases import DATABASES
from lab.hosts.scratch import reserved_port, scratch_folder
