"""What pytest sees. It is loaded into every session, of any project and any pytest, so it imports nothing of the lab
until a schedule is met."""

from __future__ import annotations

import os
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import pytest

import faultlab

if TYPE_CHECKING:
    from lab.schedule.catalog import Scenario
    from lab.testing.project import Project
    from lab.verdicts.results import RunResult

_SUFFIXES = (".yaml", ".yml", ".json")
_SETTINGS = "faultlab.toml"
_TOO_OLD = not hasattr(pytest, "version_tuple")  # which came with pytest 7
_PROJECTS: WeakKeyDictionary[pytest.Config, Project] = WeakKeyDictionary()
_SHARED: WeakKeyDictionary[pytest.Config, str] = WeakKeyDictionary()  # where xdist's workers share a fork server


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("faultlab")
    group.addoption("--faultlab-target", metavar="T", help="the target of schedules, in place of the project's setting")
    group.addoption("--faultlab-strict", action="store_true", help="fail on known violations too")
    about = "folders whose files are all schedules (default: schedules, if the project has settings for faultlab)"
    kind: Any = "args" if _TOO_OLD else "paths"
    parser.addini("faultlab_schedules", about, type=kind)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "faultlab: a schedule that faultlab plays, or a guarantee that it tests")


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    if node.config not in _SHARED:
        folder = _SHARED[node.config] = tempfile.mkdtemp(prefix="pytest-faultlab-")
        node.config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    node.workerinput["faultlab"] = _SHARED[node.config]


def pytest_sessionfinish(session: pytest.Session) -> None:
    if project := _PROJECTS.get(session.config):
        project.close()


def _root(config: pytest.Config) -> Path:
    """pytest does not know that `faultlab.toml` marks a project, so its own root may lie below that."""
    folders = (config.rootpath, *config.rootpath.parents)
    return next((folder for folder in folders if (folder / _SETTINGS).is_file()), config.rootpath)


def _project(config: pytest.Config) -> Project:
    if config not in _PROJECTS:
        faultlab._prefer_own_packages()
        from lab.testing.project import Project

        shared = getattr(config, "workerinput", {}).get("faultlab")
        target, strict = config.getoption("faultlab_target"), config.getoption("faultlab_strict")
        _PROJECTS[config] = Project(_root(config), target, strict=strict, shared=Path(shared) if shared else None)
    return _PROJECTS[config]


def _is_schedule(path: Path, config: pytest.Config) -> bool:
    if path.suffix.lower() not in _SUFFIXES or path.name.startswith("."):
        return False
    if path.stem.endswith(".faultlab"):
        return True
    if folders := config.getini("faultlab_schedules"):
        return any(path.is_relative_to(os.path.abspath(folder)) for folder in folders)
    root = _root(config)
    return path.is_relative_to(root / "schedules") and _settings(root) is not None


def _is_agent_file(path: Path, config: pytest.Config) -> bool:
    if path.suffix.lower() not in _SUFFIXES:
        return False
    adapter = (_settings(root := _root(config)) or {}).get("adapter")
    return isinstance(adapter, str) and path == Path(os.path.normpath(root / adapter))


def _settings(root: Path) -> dict[str, Any] | None:
    """Return a project's settings, or None if it has none. Broken ones are empty: a schedule says what is wrong."""
    own = (root / _SETTINGS).is_file()
    file = root / (_SETTINGS if own else "pyproject.toml")
    text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
    try:
        if own:
            return tomllib.loads(text)
        return dict(tomllib.loads(text).get("tool", {}).get("faultlab", {})) or None if "faultlab" in text else None
    except (ValueError, TypeError, RecursionError, AttributeError):
        return {}


def _collect(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if _is_agent_file(file_path, parent.config):
        return AgentFile.from_parent(parent, path=file_path)
    return ScheduleFile.from_parent(parent, path=file_path) if _is_schedule(file_path, parent.config) else None


def _refuse_to_collect(path: os.PathLike[str], parent: pytest.Collector) -> None:
    if _is_schedule(Path(path), parent.config):
        raise pytest.UsageError(f"{path} is a schedule, and faultlab needs pytest 7 or later to play it")


pytest_collect_file = _refuse_to_collect if _TOO_OLD else _collect


class ScheduleFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            scenario = _project(self.config).scenario(self.path)
        except faultlab.InputError as error:
            raise self.CollectError(str(error)) from None
        item = ScheduleItem.from_parent(self, name=self.path.stem.removesuffix(".faultlab"))
        item.scenario = scenario
        item.add_marker("faultlab")
        yield item


class ScheduleItem(pytest.Item):
    scenario: Scenario

    def setup(self) -> None:
        """It is played here, since pytest counts what goes wrong in a setup as an error."""
        if self.config.getoption("setuponly"):  # as under --setup-plan, no test is to run
            return
        try:
            self._result = _project(self.config).play(self.scenario)
        except (faultlab.Blocked, faultlab.InputError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def runtest(self) -> None:
        project = _project(self.config)
        if self._result.fails(strict=project.strict):
            pytest.fail(project.story(self._result), pytrace=False)
        if self._result.defects:
            pytest.xfail(f"known as {', '.join(sorted(self._result.defects))}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.scenario.name


class AgentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        faultlab._prefer_own_packages()
        from lab.verdicts.guarantees import GUARANTEES

        for name in GUARANTEES:
            item = GuaranteeItem.from_parent(self, name=name)
            item.add_marker("faultlab")
            yield item


class GuaranteeItem(pytest.Item):
    def setup(self) -> None:
        """Play the suite, if no other guarantee has. One that a blocked run leaves in doubt is an error."""
        if self.config.getoption("setuponly"):
            return
        try:
            outcome = _project(self.config).outcome()
        except faultlab.InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self._standing = next(each for each in outcome.guarantees if each.id == self.name)
        reasons = [*outcome.blocked, *(f"{run.scenario}: {run.reasons[0]}" for run in outcome.runs if run.is_blocked)]
        if reasons and self._standing.state != "broken":
            pytest.fail(reasons[0], pytrace=False)

    def runtest(self) -> None:
        standing = self._standing
        if standing.state == "not-tested":
            pytest.skip(standing.summary)
        if standing.state == "broken" and standing.known and not _project(self.config).strict:
            pytest.xfail(standing.summary)
        if standing.state == "broken":
            said = f"{standing.summary}\nUsual fix: {standing.remedy}\nRepeat it: {standing.reproduce}"
            pytest.fail(said, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


@pytest.fixture
def run_schedule(request: pytest.FixtureRequest) -> Callable[..., RunResult]:
    """Plays a schedule on the project's target, and returns its result. A violation fails the test, unless `check` is
    false, and a blocked run is an error."""

    def run(schedule: object, *, check: bool = True) -> RunResult:
        __tracebackhide__ = True
        project = _project(request.config)
        try:
            result = project.play(project.scenario(schedule, name=request.node.name))
        except faultlab.InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if check and result.fails(strict=project.strict):
            pytest.fail(project.story(result), pytrace=False)
        return result

    return run


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if item.config in _PROJECTS and call.excinfo and call.excinfo.errisinstance(faultlab.Blocked) and report.failed:
        report.longrepr, report.faultlab_blocked = str(call.excinfo.value), True


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    return ("error", "E", "ERROR") if getattr(report, "faultlab_blocked", False) else None
