"""Where faultlab's own files are.

A checkout and a bundle have `lab`, `peers` and `witnesses` at the top. The wheel has them inside `faultlab`, with
their imports rewritten, so that it installs one name.
"""

import re
from pathlib import Path

PACKAGES = ("lab", "peers", "witnesses")
PREFIX = __name__.removesuffix("lab.hosts.layout")  # of every module's name
ROOT = Path(__file__).resolve().parents[2]  # holds PACKAGES and the scenarios
IMPORT_ROOT = ROOT.parent if PREFIX else ROOT  # what belongs on `sys.path`
SCRIPTS = ROOT / "lab/hosts/scripts"
FRONT = ROOT / ("__init__.py" if PREFIX else "faultlab.py")

_NESTED_IMPORT = re.compile(rb"(?m)^( *from )faultlab\.(?=(lab|peers|witnesses)\b)")


def as_in_the_checkout(path: Path) -> bytes:
    content = path.read_bytes()
    return _NESTED_IMPORT.sub(rb"\1", content) if PREFIX and path.suffix == ".py" else content
