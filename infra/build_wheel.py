"""Hatch's build hook. The wheel installs one name, so it takes the top-level packages in under `faultlab`."""

import ast
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_PACKAGES = ("lab", "peers", "witnesses")
_OWN_IMPORT = re.compile(rb"(?m)^( *from )(?=(lab|peers|witnesses)\b)")
_LISTS = ("public", "hosting", "judging", "language")  # the modules of lab/api that only import public names
_MAIN = "import sys\n\nfrom faultlab import main\n\nsys.exit(main())\n"


def _export_imports(path: Path) -> None:
    """Give a module an `__all__`, without which a user's type checker takes what it imports for private."""
    imports = [node for node in ast.parse(path.read_bytes()).body if isinstance(node, ast.ImportFrom)]
    with path.open("a") as module:
        module.write(f"\n__all__ = {[each.asname or each.name for node in imports for each in node.names]}\n")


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
        for name in _LISTS:
            _export_imports(package / f"lab/api/{name}.py")
        (package / "__main__.py").write_text(_MAIN)
        (package / "py.typed").touch()
        build_data["force_include"][str(package)] = "faultlab"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staged.cleanup()
