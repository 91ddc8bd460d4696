"""Imports the modules that FAULTLAB_PRELOAD names. With `--run MODULE ARGUMENT...` it then runs that module.

A script for the target's own Python, and for its fork server.
"""

import contextlib
import importlib
import os
import runpy
import sys


def configure() -> None:
    """Do nothing when the fork server calls: these servers build nothing before they know their settings."""


if __name__ == "__main__":
    for name in os.environ["FAULTLAB_PRELOAD"].split():
        with contextlib.suppress(Exception):  # releases differ in what they have
            importlib.import_module(name)
    if sys.argv[1] == "--run":
        sys.argv = sys.argv[2:]
        sys.path[0] = os.getcwd()
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
