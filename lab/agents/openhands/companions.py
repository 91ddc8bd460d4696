"""What some steps need beside an installed server: its SDK installed alone, and a release's OpenAPI document."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec

from faultlab import ApiBaseline, Blocked, ClientProgram, InputError, Target, hosting, language, read_text
from lab.agents.openhands.launch import MODULE, base_environment
from lab.agents.openhands.source import find_source
from lab.agents.openhands.target import PACKAGES, SDK

_MOST_DOCUMENT_BYTES = 32 * 2**20
_DESCRIBE = f"import json, sys; from {MODULE}.api import api; open(sys.argv[1], 'w').write(json.dumps(api.openapi()))"


def dependency_pins(target: Target) -> list[str]:
    return [f"{name}=={version}" for name, version in target.packages.items() if name not in (*PACKAGES, "commit")]


def sdk_program(installed: Target) -> ClientProgram:
    argv = (installed.python, "-P", str(Path(__file__).with_name("sdk_main.py")))
    return ClientProgram(label=f"{SDK} alone", argv=argv, installed_in=installed)


def sdk_alone(target: Target, say: Callable[[str], None]) -> ClientProgram:
    """Install the SDK alone, with those versions of its dependencies that the server has."""
    if target.image:
        raise Blocked("the SDK cannot be installed alone from an image")
    source = find_source(Path(target.sources), target.label) if target.sources else None

    def build(folder: Path) -> None:
        say(f"Installing the SDK of {target.label} alone (once)")
        with hosting.scratch_folder() as scratch:
            wanted = str(source.copy_projects(scratch)[PACKAGES.index(SDK)]) if source else f"{SDK}=={target.release}"
            packages = hosting.make_environment(
                folder / "venv", Path(target.interpreter), [wanted], pins=dependency_pins(target)
            )
        (folder / "packages.json").write_bytes(msgspec.json.encode(packages))

    try:
        entry = hosting.cached(f"targets/sdk-{_key(target)}", build, lambda entry: (entry / "venv/bin/python").exists())
    except hosting.ToolFailed as error:
        raise Blocked(
            hosting.without_credentials(f"could not install the SDK of {target.label} alone:\n{error}")
        ) from None
    code = source.projects[PACKAGES.index(SDK)] if source else next(entry.glob("venv/lib/python*/site-packages"))
    packages = msgspec.json.decode((entry / "packages.json").read_bytes(), type=dict[str, str])
    return sdk_program(
        msgspec.structs.replace(target, python=str(entry / "venv/bin/python"), code=str(code), packages=packages)
    )


def api_baseline(release: str, install: Callable[[str], Target]) -> ApiBaseline:
    def describe(target: Target, folder: Path) -> None:
        with hosting.scratch_folder() as scratch, hosting.reserved_port() as closed_port:
            env = base_environment(target, scratch, closed_port)
            hosting.run_tool([target.python, "-Pc", _DESCRIBE, folder / "openapi.json"], env=env, cwd=scratch)

    try:
        if not (file := language.kept_baseline(release)).exists():
            target = install(release)
            file = hosting.cached(f"openapi/{_key(target)}", lambda folder: describe(target, folder)) / "openapi.json"
        return ApiBaseline(read_text(file, _MOST_DOCUMENT_BYTES))
    except (Blocked, InputError, hosting.ToolFailed) as error:
        return ApiBaseline(missing=f"that of {release} cannot be had: {error}")


def _key(target: Target) -> str:
    """Return a cache key that stays the same for as long as the target's environment is."""
    return hashlib.sha256(target.python.encode() + msgspec.json.encode(dependency_pins(target))).hexdigest()[:16]
