"""Builds and installs a candidate. Its build code runs here, so it gets folders of its own and none of the cache."""

import contextlib
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

import uv

from faultlab import Blocked, Built, Target, hosting
from lab.agents.openhands.companions import dependency_pins, sdk_program
from lab.agents.openhands.launch import WARM_SCRIPT, base_environment
from lab.agents.openhands.target import PACKAGES, SDK

_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_TO_REACH_AN_INDEX = (
    *_CERTIFICATES,
    *("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_HTTP_TIMEOUT"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
)


class Builder:
    """A builder of one candidate. All that it makes is in `scratch`. `baseline` lends its Python, and its abilities."""

    def __init__(self, scratch: Path, baseline: Target, *, confined: bool, say: Callable[[str], None]) -> None:
        self._baseline, self._confined, self._say = baseline, confined, say
        self._scratch, self._work, self.wheels = scratch, scratch / "work", scratch / "wheels"
        self._python = Path(baseline.interpreter)
        self._work.mkdir()
        self.wheels.mkdir()
        self._env = {
            name: value for name, value in hosting.uv_environment().items() if name.upper() in _TO_REACH_AN_INDEX
        }
        if secret := [name for name, value in self._env.items() if confined and "@" in value]:
            raise Blocked(f"{secret[0]} holds a credential, which the candidate's build would see; use an open index")
        self._env |= {"PATH": os.defpath, "HOME": str(self._work), "TMPDIR": str(self._work), "LANG": "C.UTF-8"}

    def build_wheels(self, projects: Sequence[Path]) -> list[str]:
        """Build a wheel for each of PACKAGES, from a copy of its project."""
        self._say("Building the candidate's wheels")
        built = []
        for name, project in zip(PACKAGES, projects, strict=True):
            shutil.copytree(project, self._work / name, symlinks=True)
        for name in PACKAGES:
            (out := self._scratch / f"built-{name}").mkdir()
            how = ("--wheel", "--quiet", "--no-sources", "--python", self._python, "--out-dir", out)
            self._uv(out, "build", *how, self._work / name)
            hosting.copy_plain_files(out, self.wheels / name)
            if len(found := list((self.wheels / name).glob(f"{name.replace('-', '_')}-*.whl"))) != 1:
                raise hosting.ToolFailed(f"building {name} gave {len(found)} wheels of that name")
            built.append(str(found[0]))
        return built

    def install(self, label: str, requirements: Sequence[str], day: datetime | None) -> tuple[Target, Target]:
        """Install the server, and the SDK alone. Dependencies are those of `day`, unless it needs later ones."""
        self._say("Installing the candidate")
        try:
            server = self._environment(label, "server", requirements, as_of=day)
        except hosting.ToolFailed:
            server = self._environment(label, "server-later", requirements)
        sdk = self._environment(label, "sdk", [requirements[PACKAGES.index(SDK)]], pins=dependency_pins(server))
        self._say("Compiling the candidate")
        # If this fails, its runs will say what is wrong with it.
        with hosting.reserved_port() as closed_port, contextlib.suppress(hosting.ToolFailed):
            env = base_environment(server, self._scratch / "warm", closed_port)
            writes = [Path(server.python).parents[1], self._scratch / "warm"]
            self._run([server.python, "-P", WARM_SCRIPT, "--whole"], env, writes, offline=True)
        return server, sdk

    def _environment(
        self, label: str, name: str, wanted: Sequence[str], *, as_of: datetime | None = None, pins: Sequence[str] = ()
    ) -> Target:
        folder = self._scratch / name
        packages = hosting.make_environment(
            folder, self._python, wanted, as_of=as_of, pins=pins, uv=partial(self._uv, folder)
        )
        sources = self._scratch / "sources"
        return Target(
            label=label,
            python=str(folder / "bin/python"),
            code=str(folder / Path(*Path(self._baseline.code).parts[-3:])),
            packages=packages,
            interpreter=str(self._python),
            sources=str(sources) if sources.exists() else "",
            held_to=self._baseline.code,
            unused_folders=self._baseline.unused_folders,
        )

    def _uv(self, output: Path, *arguments: str | Path, stdin: str = "") -> str:
        argv: list[str | Path] = [uv.find_uv_bin(), "--color=never", "--no-config", *arguments]
        return self._run(argv, self._env | {"UV_LINK_MODE": "copy"}, [self._work, output], stdin=stdin)

    def _run(
        self,
        argv: Sequence[str | Path],
        env: Mapping[str, str],
        writes: Sequence[Path],
        *,
        offline: bool = False,
        stdin: str = "",
    ) -> str:
        reads = [self.wheels, Path(uv.find_uv_bin()), *hosting.own_code(), *hosting.installation(self._python)]
        reads += [Path(env[name]).absolute() for name in _CERTIFICATES if name in env and not offline]
        sandbox = hosting.Sandbox(reads=reads, writes={each: each for each in writes}, own_network=offline)
        try:
            argv = sandbox.wrap(argv, cwd=writes[-1]) if self._confined else argv
            return hosting.run_tool(argv, env=env, cwd=writes[-1], stdin=stdin)
        except hosting.ToolFailed as error:
            raise hosting.ToolFailed(hosting.without_credentials(str(error))) from None


def build_candidate(builder: Builder, label: str, projects: Sequence[Path], day: datetime | None) -> Built:
    wheels = builder.build_wheels(projects) if projects else []
    server, sdk = builder.install(label, wheels or [f"{name}=={label.removeprefix('v')}" for name in PACKAGES], day)
    return Built(server, sdk_program(sdk), wheels)
