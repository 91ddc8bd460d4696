"""What pytest sees. It is loaded into every session, so it imports the lab only when a schedule is met."""

import os
import shutil
import tempfile
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from lab.cli import settings
from lab.errors import Blocked, InputError

if TYPE_CHECKING:
    from lab.schedule.catalog import Scenario
    from lab.testing.project import Project
    from lab.verdicts.results import RunResult

_SUFFIXES = (".yaml", ".yml", ".json")
_PROJECT = pytest.StashKey["Project"]()
_SHARED = pytest.StashKey[str]()  # the folder through which xdist's workers share a fork server


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("faultlab")
    group.addoption("--faultlab-target", metavar="T", help="the target of schedules, in place of the project's setting")
    group.addoption("--faultlab-strict", action="store_true", help="fail on known defects, and on what is not promised")
    about = "folders whose files are all schedules (default: schedules, if the project has settings for faultlab)"
    parser.addini("faultlab_schedules", about, type="paths")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "faultlab: a schedule that faultlab plays")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    if _SHARED not in node.config.stash:
        folder = node.config.stash[_SHARED] = tempfile.mkdtemp(prefix="pytest-faultlab-")
        node.config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    node.workerinput["faultlab"] = node.config.stash[_SHARED]


def pytest_sessionfinish(session: pytest.Session) -> None:
    if project := session.config.stash.get(_PROJECT, None):
        project.close()


def _root(config: pytest.Config) -> Path:
    """pytest does not know that `faultlab.toml` marks a project, so its own root may lie below that."""
    folders = (config.rootpath, *config.rootpath.parents)
    return next((folder for folder in folders if (folder / settings.FILE).is_file()), config.rootpath)


def _project(config: pytest.Config) -> "Project":
    if _PROJECT not in config.stash:
        from lab.testing.project import Project

        shared = getattr(config, "workerinput", {}).get("faultlab")
        target, strict = config.getoption("faultlab_target"), config.getoption("faultlab_strict")
        config.stash[_PROJECT] = Project(_root(config), target, strict=strict, shared=Path(shared) if shared else None)
    return config.stash[_PROJECT]


def _is_schedule(path: Path, config: pytest.Config) -> bool:
    if path.suffix.lower() not in _SUFFIXES or path.name.startswith("."):
        return False
    if path.stem.endswith(".faultlab"):
        return True
    if folders := config.getini("faultlab_schedules"):
        return any(path.is_relative_to(os.path.abspath(folder)) for folder in folders)
    root = _root(config)
    if not path.is_relative_to(root / "schedules"):
        return False
    try:
        return (root / settings.FILE).is_file() or bool(settings.read_settings(root))
    except InputError:  # collecting the file says what is wrong with them
        return True


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    return ScheduleFile.from_parent(parent, path=file_path) if _is_schedule(file_path, parent.config) else None


class ScheduleFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            scenario = _project(self.config).scenario(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        item = ScheduleItem.from_parent(self, name=self.path.stem.removesuffix(".faultlab"))
        item.scenario = scenario
        item.add_marker("faultlab")
        yield item


class ScheduleItem(pytest.Item):
    scenario: "Scenario"

    def setup(self) -> None:
        """It is played here, since pytest counts what goes wrong in a setup as an error."""
        try:
            self._result = _project(self.config).play(self.scenario)
        except (Blocked, InputError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def runtest(self) -> None:
        project = _project(self.config)
        if self._result.fails(strict=project.strict):
            pytest.fail(project.story(self._result), pytrace=False)
        if self._result.defects:
            pytest.xfail(f"known as {', '.join(sorted(self._result.defects))}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.scenario.name


@pytest.fixture
def run_schedule(request: pytest.FixtureRequest) -> Callable[..., "RunResult"]:
    """Plays a schedule on the project's target, and returns its result. A violation fails the test, unless `check` is
    false, and a blocked run is an error."""

    def run(schedule: object, *, check: bool = True) -> "RunResult":
        __tracebackhide__ = True
        project = _project(request.config)
        try:
            result = project.play(project.scenario(schedule, name=request.node.name))
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if check and result.fails(strict=project.strict):
            pytest.fail(project.story(result), pytrace=False)
        return result

    return run


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if call.excinfo and call.excinfo.errisinstance(Blocked) and _PROJECT in item.config.stash and report.failed:
        report.longrepr, report.faultlab_blocked = str(call.excinfo.value), True


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    return ("error", "E", "ERROR") if getattr(report, "faultlab_blocked", False) else None
