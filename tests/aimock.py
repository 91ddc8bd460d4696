"""aimock, an independent fake provider, on loopback."""

import contextlib
import json
import os
import socket
import subprocess
import time

from lab.hosts.installing.cache import cached
from lab.hosts.installing.tools import run_tool
from lab.hosts.scratch import reserved_port

PACKAGE = "@copilotkit/aimock@1.44.0"


def _install(folder):
    (folder / "package.json").write_text("{}")
    run_tool(["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", PACKAGE], cwd=folder)


@contextlib.contextmanager
def aimock(folder, fixtures, *options, key=None):
    """Yields its URL and its process. With `key`, it refuses any other."""
    program = cached("tools/aimock-1.44.0", _install) / "node_modules/@copilotkit/aimock/dist/cli.js"
    (folder / "fixtures.json").write_text(json.dumps({"fixtures": fixtures}))
    with reserved_port() as port:
        argv = ["node", program, "--host", "127.0.0.1", "--port", str(port), "--log-level", "silent", *options]
        env = os.environ | ({"AIMOCK_API_KEYS": key} if key else {})
        with subprocess.Popen([*argv, "--fixtures", folder / "fixtures.json"], env=env) as process:
            try:
                deadline = time.monotonic() + 60
                while process.poll() is None and time.monotonic() < deadline:
                    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.05)
                yield f"http://127.0.0.1:{port}", process
            finally:
                process.kill()
