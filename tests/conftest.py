import contextlib
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from lab.history.store import Store
from lab.runner.batch import Options, Wanted, forks, make_job
from lab.runner.pool import Pool
from lab.schedule.catalog import Scenario, shipped
from lab.targets.openhands.install import Installer
from lab.targets.openhands.target import DEFAULT_RELEASE
from tests.support import Played, parse

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def need():
    """A missing tool skips its tests on a developer's machine, and fails them in CI."""

    def need(tool):
        if not shutil.which(tool):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{tool} is not installed")

    return need


@pytest.fixture(scope="session")
def target():
    return Installer(python=None, baseline=None, say=print).install(DEFAULT_RELEASE)


@pytest.fixture(scope="session")
def play(target, tmp_path_factory):
    """Plays a schedule's text, or a shipped scenario, on the real server. One fork server serves all tests."""
    options = Options(store=Store(tmp_path_factory.mktemp("store")))
    options.store.create()
    with contextlib.closing(Pool(1, options.store)) as pool, forks(target, options, print) as address:

        def play(schedule, **wanted):
            name = schedule if schedule in shipped() else "test"
            text = shipped()[name].read_text() if name != "test" else schedule
            wanted = Wanted(scenario=Scenario(name, text, parse(text)), **wanted)
            results = []
            pool.play([make_job(wanted, {DEFAULT_RELEASE: target}, address, options)], lambda _: None, results.append)
            return Played(results[0])

        yield play
