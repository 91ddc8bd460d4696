"""`doctor`."""

import contextlib
import os
import shutil
from argparse import Namespace

from lab.agents.optional.details import Project, Requirement, details
from lab.agents.registry import adapter
from lab.cli.output import print_json
from lab.conductor.processes import toxiproxy_server
from lab.errors import Blocked
from lab.hosts.confining import containment, sandbox
from lab.hosts.containers.engine import engine_socket
from lab.hosts.installing.cache import cache_folder
from lab.hosts.processes import wall_clock
from lab.packs.formal.alloy import HOW_TO_GET_JAVA
from lab.report.terminal import STYLES, console, text


def doctor(arguments: Namespace) -> int:
    project = details(adapter(), Project)
    releases = project.installed_releases()
    checks = [
        *project.requirements(arguments.python),
        Requirement("containment", _containment(), "every run", containment.HOW_TO_GET),
        Requirement(
            toxiproxy_server.PROGRAM,
            shutil.which(toxiproxy_server.PROGRAM),
            "--proxy toxiproxy",
            toxiproxy_server.HOW_TO_GET,
            required=False,
        ),
        Requirement(
            wall_clock.COMPILER,
            shutil.which(wall_clock.COMPILER),
            "`clock` steps",
            wall_clock.HOW_TO_GET,
            required=False,
        ),
        Requirement("java", shutil.which("java"), "model", HOW_TO_GET_JAVA, required=False),
        Requirement("confinement", _confinement(), "admit", sandbox.HOW_TO_GET, required=False),
        Requirement(
            "container engine",
            _usable_engine_socket(),
            "--target docker:IMAGE",
            "start Docker and let this user write to its socket, or name a unix:// socket in DOCKER_HOST",
            required=False,
        ),
    ]
    code = 3 if any(check.required and not check.found for check in checks) else 0
    if arguments.json:
        print_json(exit_code=code, tools=checks, cache=str(cache_folder()), installed=releases)
        return code
    out = console()
    for check in checks:
        if check.found:
            word, style, detail = "ok", "pass", check.found
        else:
            word, style = "missing", "fail" if check.required else "known"
            detail = f"blocks {check.blocks}; {check.fix}"
        out.print(text(f"{check.name:<18}", (word, STYLES[style]), f"  {detail}"))
    out.print(text(f"{'cache':<18}{cache_folder()}"))
    out.print(text(f"{'releases in it':<18}{', '.join(releases) or 'none yet; `run` installs what it needs'}"))
    return code


def _containment() -> str | None:
    with contextlib.suppress(Blocked):
        return containment.check_containment()
    return None


def _confinement() -> str | None:
    with contextlib.suppress(Blocked):
        sandbox.check_confinement()
        return shutil.which(sandbox.PROGRAM)
    return None


def _usable_engine_socket() -> str | None:
    with contextlib.suppress(Blocked):
        if (socket := engine_socket()).is_socket() and os.access(socket, os.W_OK):
            return str(socket)
    return None
