"""The libraries. Each is a small app with an agent file, in an environment that the lab installs for a release."""

import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs
from packaging.version import Version

from lab.agents.agent_file.adapter import AgentFile
from lab.agents.kits.python_server import install_from_pypi, python_for
from lab.agents.kits.releases import SETTLING, ReleasedAgent, install_from_npm, node_requirements
from lab.agents.optional.details import Requirement
from lab.agents.optional.packaging import WarmStart
from lab.agents.protocol import Command
from lab.agents.target import Installing, Site, Target
from lab.errors import InputError, unknown
from lab.history.kinds import Op
from lab.hosts.installing.environment import older_releases
from lab.hosts.installing.npm import npm_publish_time, npm_versions
from lab.schedule.catalog import AGENTS
from lab.verdicts.contracts import read_data
from lab.verdicts.exceptions import setting_of


class Setting(Struct, frozen=True, forbid_unknown_fields=True):
    row: str | None = None  # its words in the table. One with no row is there to show a past bug.
    env: dict[str, str] = {}
    folder: str = "app"
    recovery_s: float = 0.0  # as `recovers` in an agent file
    extras: tuple[str, ...] = ()


class Manifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    title: str
    package: str
    registry: Literal["pypi", "npm"] = "pypi"
    release: str
    extras: tuple[str, ...] = ()
    companions: tuple[str, ...] = ()  # what else the app needs
    since: dict[Op, str] = {}  # the first release that has each operation, if not all do
    settings: dict[str, Setting]


class Library(AgentFile, ReleasedAgent):
    """`--target` is RELEASE, RELEASE+SETTING or +SETTING."""

    def __init__(self, name: str) -> None:
        super().__init__(AGENTS / name / "app/agent.yaml")
        self.name, self.data = name, AGENTS / name
        self.manifest = read_data(self.data / "library.yaml", Manifest)
        self.title, self.package, self.default_target = (
            self.manifest.title,
            self.manifest.package,
            self.manifest.release,
        )

    def rows(self) -> dict[str, str]:
        rows = ((name, each.row) for name, each in self.manifest.settings.items() if each.row is not None)
        return {f"{self.default_target}+{name}".removesuffix("+default"): words for name, words in rows}

    def _setting(self, target: str) -> Setting:
        if (name := setting_of(target)) not in self.manifest.settings:
            raise InputError(f"--target {target[:80]!r}: {unknown('setting', name, self.manifest.settings)}")
        return self.manifest.settings[name]

    def release_named(self, word: str) -> str | None:
        return super().release_named(word.partition("+")[0])

    def install(self, target: str, how: Installing) -> Target:
        target = self.default_target * target.startswith("+") + target
        self._setting(target)
        installed = ReleasedAgent.install(self, target, how)
        return structs.replace(installed, label=f"{installed.release}+{setting_of(target)}".removesuffix("+default"))

    def install_release(self, release: str, entry: str, how: Installing) -> Target:
        manifest = self.manifest
        if manifest.registry == "npm":
            return install_from_npm(self.package, release, lambda: self._for_npm(release), entry, how)
        extras = sorted({*manifest.extras, *(extra for each in manifest.settings.values() for extra in each.extras)})
        package = self.package + f"[{','.join(extras)}]" * bool(extras)
        installed = install_from_pypi(package, release, [*manifest.companions, "--compile-bytecode"], entry, how)
        version = Path(installed.code).parent.name.removeprefix("python")
        return structs.replace(installed, packages=installed.packages | {"python": version})

    def _for_npm(self, release: str) -> list[str]:
        day = npm_publish_time(self.package, release)
        as_of = [f"--before={(day + SETTLING).isoformat()}"] if day else []
        return [f"{self.package}@{release}", *self.manifest.companions, *as_of]

    def releases_above(self, low: str, high: str, how: Installing) -> list[str]:
        if self.manifest.registry == "npm":
            return npm_versions(self.package)
        return older_releases(self.package, low, high, python_for(how))

    def requirements(self, python: str | None) -> list[Requirement]:
        return node_requirements() if self.manifest.registry == "npm" else []

    def lacks(self, target: Target, *, asked: bool) -> dict[Op, str]:
        later = (each for each in self.manifest.since.items() if Version(target.release or "") < Version(each[1]))
        return {op: f"it needs `{op}`, which {self.package} has only since {since}" for op, since in later}

    def launch(self, target: Target, site: Site) -> Command:
        setting, command = self._setting(target.label), super().launch(target, site)
        folder = self.data / setting.folder
        if self.manifest.registry == "npm":  # Node looks for packages beside the script
            folder = shutil.copytree(folder, site.folder / "app", dirs_exist_ok=True)
            (folder / "node_modules").unlink(missing_ok=True)
            (folder / "node_modules").symlink_to(target.code)
            command = replace(command, argv=[target.interpreter, *command.argv[1:]])
        return replace(command, cwd=folder, env={**setting.env, **command.env}, recovery_s=setting.recovery_s)

    def warm_start(self, target: Target, env: Mapping[str, str]) -> WarmStart:
        return super().warm_start(target, {**env, **self._setting(target.label).env})
