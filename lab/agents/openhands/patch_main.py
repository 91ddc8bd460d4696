"""Runs a control's code in one of the server's modules, and then starts the server. A script for the target's Python.

Its arguments are the module, the code, and what would have followed `python`.
"""

import importlib
import runpy
import sys

if __name__ == "__main__":
    module, code, *argv = sys.argv[1:]
    exec(code, vars(importlib.import_module(module)))
    if argv[0] == "-m":
        sys.argv = argv[1:]
        runpy.run_module(argv[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = argv
        runpy.run_path(argv[0], run_name="__main__")
