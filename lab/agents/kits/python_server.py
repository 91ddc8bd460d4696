"""A Python server that hosts an application of ours: how it is installed, preloaded and started."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lab.agents.kits.releases import SETTLING, ReleasedAgent
from lab.agents.optional.details import Requirement
from lab.agents.optional.packaging import WarmStart
from lab.agents.target import Installing, Site, Target
from lab.hosts.installing.cache import cached
from lab.hosts.installing.environment import make_environment, older_releases, upload_time
from lab.hosts.installing.python import check_python, installed_python, obtain_python

_HERE = Path(__file__).parent
_PYTHON = (3, 12)


class PythonServer(ReleasedAgent):
    """A server on PyPI that hosts a small application of ours, whose one tool is a shell."""

    companions: Sequence[str]  # what our application needs
    preloaded: Sequence[str]  # modules that read no setting of a run on import
    offline: Mapping[str, str]  # the variables that keep it from calling out

    def install_release(self, release: str, entry: str, how: Installing) -> Target:
        return install_from_pypi(self.package, release, self.companions, entry, how)

    def releases_above(self, low: str, high: str, how: Installing) -> list[str]:
        return older_releases(self.package, low, high, python_for(how))

    def effect_call(self, command: str) -> tuple[str, Mapping[str, Any]]:
        return "shell", {"command": command}

    def warm_start(self, target: Target, env: Mapping[str, str]) -> WarmStart:
        return WarmStart(target.python, _HERE / "preload_main.py", {**env, **self.environment()})

    def environment(self) -> dict[str, str]:
        return {**self.offline, "FAULTLAB_PRELOAD": " ".join(self.preloaded)}

    def command(self, target: Target, module: str, *arguments: object) -> list[str]:
        """Return a command that preloads, or the server would import its code in its first run and seem to stall."""
        return [target.python, str(_HERE / "preload_main.py"), "--run", module, *map(str, arguments)]

    def write_application(self, site: Site, folder: Path, source: Path, name: str) -> None:
        site.storage.mkdir(exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
        shutil.copyfile(_HERE / "shell_main.py", site.folder / "faultlab_shell.py")

    def requirements(self, python: str | None) -> list[Requirement]:
        found = check_python(python, _PYTHON) if python else installed_python(_PYTHON)
        own = Requirement("python 3.12", str(found) if found else None, "nothing", "one is fetched", required=False)
        return [*super().requirements(python), own]


def install_from_pypi(package: str, release: str, companions: Sequence[str], entry: str, how: Installing) -> Target:
    """Install a release with the dependencies of its own day. `entry` is its name in the cache."""

    def build(folder: Path) -> None:
        how.say(f"Installing {package} {release} (once)")
        python, pinned = python_for(how), f"{package}=={release}"
        day = upload_time(pinned, python)
        wanted = [pinned, *companions]
        packages = make_environment(folder / "venv", python, wanted, as_of=day and day + SETTLING)
        (folder / "packages.json").write_text(json.dumps(packages))

    suffix = "-" + hashlib.sha256(bytes(python_for(how))).hexdigest()[:8] if how.python else ""
    folder = cached(entry + suffix, build, lambda each: (each / "venv/bin/python").exists())
    packages = json.loads((folder / "packages.json").read_text())
    python, code = folder / "venv/bin/python", next(folder.glob("venv/lib/python*/site-packages"))
    return Target(label=release, release=release, python=str(python), code=str(code), packages=packages)


def python_for(how: Installing) -> Path:
    return check_python(how.python, _PYTHON) if how.python else obtain_python(_PYTHON)
