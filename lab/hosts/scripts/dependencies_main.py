"""Imports a server's dependencies, and none of its own code. A warm script for the target's own Python.

`modules.json` in the current folder has the server's own packages, and the modules that a whole start imported.
"""

import contextlib
import importlib
import json
import sys
from pathlib import Path
from typing import Any


def configure() -> None:
    """Do nothing: there is no server to configure yet."""


if __name__ == "__main__":
    own, modules = json.loads(Path("modules.json").read_text())
    loaded: dict[str, Any] = sys.modules
    loaded.update(dict.fromkeys(own))  # now no dependency can import them, and so keep an old copy of the code
    for name in modules:
        if name.partition(".")[0] not in own and not name.endswith("__main__"):
            with contextlib.suppress(Exception):  # some are only other names for a module
                importlib.import_module(name)
    for name in own:
        del loaded[name]
