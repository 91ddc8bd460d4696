"""Hatch's build hook. The wheel installs one name, so it takes the top-level packages in under `faultlab`."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PACKAGES = ("lab", "peers", "witnesses")
_OWN_IMPORT = re.compile(rb"(?m)^( *from )(?=(lab|peers|witnesses)\b)")
_MAIN = "import sys\n\nfrom faultlab import main\n\nsys.exit(main())\n"


class NestPackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._staged = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        root, package = Path(self.root), Path(self._staged.name)
        for name in _PACKAGES:
            shutil.copytree(root / name, package / name, ignore=shutil.ignore_patterns("__pycache__", ".*", "*~"))
        shutil.copy(root / "faultlab.py", package / "__init__.py")
        for path in package.rglob("*.py"):
            path.write_bytes(_OWN_IMPORT.sub(rb"\1faultlab.", path.read_bytes()))
        (package / "__main__.py").write_text(_MAIN)
        (package / "py.typed").touch()
        build_data["force_include"][str(package)] = "faultlab"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staged.cleanup()
