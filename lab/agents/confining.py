"""What a confined server and its clients must be able to read."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from lab.agents.optional.surface import ClientProgram
from lab.agents.target import Target
from lab.hosts.confining.sandbox import installation
from lab.hosts.confining.surroundings import PROGRAMS


def needed_folders(targets: Iterable[Target], clients: Iterable[ClientProgram]) -> list[Path]:
    """Return the folders, other than the system's, that these targets and clients read."""
    found = [path for name in PROGRAMS if (program := shutil.which(name)) for path in installation(program)]
    for client in clients:
        if client.folder:
            found += [*installation(client.argv[0]), Path(client.folder)]
        targets = [*targets, client.installed_in]
    for target in targets:
        if target.python:
            found += [Path(target.python).parents[1], *installation(target.interpreter)]
            found += map(Path, filter(None, (target.code, target.sources, target.held_to)))
    return found
