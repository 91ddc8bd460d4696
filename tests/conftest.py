import contextlib
import os
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, settings

from lab.agents.openhands.install import Installer
from lab.agents.openhands.target import DEFAULT_RELEASE
from lab.history.store import Store
from lab.report.progress import ProgressDisplay
from lab.runner.batch import Options, Runner, Wanted
from lab.runner.pool import default_jobs
from lab.schedule.catalog import Scenario, shipped
from tests.support import ROOT, Played, parse

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"target", "runner"} & set(item.fixturenames):
            item.add_marker("server")


@pytest.fixture(scope="session")
def need():
    """A missing tool skips its tests on a developer's machine, and fails them in CI."""

    def need(tool):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        if not shutil.which(tool):
            give_up(f"{tool} is not installed")
        if tool == "bwrap" and subprocess.run(["bwrap", "--unshare-all", "--bind", "/", "/", "true"]).returncode:
            give_up("bwrap may not make namespaces here")

    return need


@pytest.fixture(scope="session", autouse=True)
def own_state_folder(tmp_path_factory):
    """Where a machine remembers a gate's latest activation."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def target():
    return Installer(python=None, baseline=None, say=print).install(DEFAULT_RELEASE)


@pytest.fixture(scope="session")
def runner(tmp_path_factory):
    """One fork server serves all tests."""
    options = Options(store=Store(tmp_path_factory.mktemp("store")), jobs=default_jobs())
    with contextlib.closing(Runner(options, ProgressDisplay(0))) as runner:
        yield runner


@pytest.fixture(scope="session")
def play(runner):
    """Plays a schedule's text, or a shipped scenario, on the real server."""

    def play(schedule, **wanted):
        name = schedule if schedule in shipped() else "test"
        text = shipped()[name].read_text() if name != "test" else schedule
        return Played(*runner.play([Wanted(scenario=Scenario(name, text, parse(text)), **wanted)]))

    return play


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """What the first release wrote, unpacked."""
    folder = tmp_path_factory.mktemp("released")
    subprocess.run(["tar", "--no-same-owner", "-xf", ROOT / "tests/released/format-1.tar.xz"], cwd=folder, check=True)
    return folder
