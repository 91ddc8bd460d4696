"""A project's settings and its one warm target, for a pytest session."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from lab import plugins
from lab.agents.features import playable
from lab.agents.optional.details import Project as Defaults
from lab.agents.optional.details import details
from lab.api.schedules import Schedule, load, story_of
from lab.cli import settings
from lab.cli.options import known_list
from lab.errors import Blocked
from lab.history.store import Store
from lab.hosts.confining.containment import opened
from lab.report.page import write_pages
from lab.report.terminal import near, with_commands
from lab.runner.batch import NoProgress, Options, Runner, Wanted
from lab.runner.pool import default_jobs
from lab.schedule.catalog import Scenario, select
from lab.verdicts.contracts import contracts
from lab.verdicts.outcome import Outcome, outcome_of
from lab.verdicts.results import RunResult


class Project:
    def __init__(self, root: Path, target: str | None, *, strict: bool, shared: Path | None) -> None:
        """Paths in the settings count from `root`, wherever pytest was started."""
        given = settings.read_settings(root)
        adapter = given.get("adapter", plugins.DEFAULT_ADAPTER)
        folders = [str(root / folder) for folder in given.get("contracts", ())]
        self.strict = strict
        self._plugins = plugins.chosen(str(root / adapter) if plugins.is_file(adapter) else adapter, folders)
        self._target = _located(target, Path.cwd()) if target else _located(given.get("target"), root)
        with plugins.using(self._plugins):
            known = known_list(str(root / given["known"])) if "known" in given else None
        store = Store(root / given.get("store", settings.DEFAULT_STORE))
        containment = opened(given.get("allow", ()), [root / folder for folder in given.get("writable", ())])
        python = str(root / given["python"]) if os.sep in given.get("python", "") else given.get("python")
        self._options = Options(store=store, known=known, shared_forks=shared, containment=containment, python=python)
        self._outcome: Outcome | None = None
        self._runner: Runner | None = None

    def scenario(self, schedule: object, name: str = "schedule") -> Scenario:
        """Of whatever `faultlab.run` takes."""
        folders = self._plugins.contracts
        if isinstance(schedule, Mapping):
            schedule = Schedule(schedule, name=name, contracts=folders)
        elif isinstance(schedule, str | os.PathLike):
            schedule = load(near(os.fspath(schedule)), contracts=folders)
        if not isinstance(schedule, Schedule):
            raise TypeError(f"expected a Schedule, a mapping, a scenario's name or a path, found {schedule!r:.60}")
        return schedule._scenario

    def play(self, scenario: Scenario) -> RunResult:
        """Raises Blocked for a run that is blocked and does not fail."""
        with plugins.using(self._plugins):
            runner = self._runner = self._runner or Runner(self._options, NoProgress())
            wanted = Wanted(scenario=scenario, target=self._target or runner.adapter.default_target)
            try:
                [result] = runner.play([wanted], trial=True)
            except BaseException:  # its worker may be in mid-run
                self.close()
                raise
        if result.is_blocked and not result.fails(strict=self.strict):
            raise Blocked(self.story(result))
        return result

    def outcome(self) -> Outcome:
        """Play all of the suite that the agent file allows, once, and return how the guarantees stand."""
        with plugins.using(self._plugins):
            if self._outcome is None:
                options = replace(self._options, jobs=default_jobs(often_waits=True), shared_forks=None)
                with contextlib.closing(Runner(options, NoProgress())) as runner:
                    suite = select(details(runner.adapter, Defaults).suite, contracts())
                    try:
                        runner.play_all([Wanted(scenario=each) for each in playable(suite, runner.adapter)[0]])
                    except Blocked as error:
                        runner.blocked.append(str(error))
                write_pages(runner.results, strict=self.strict)
                outcome = outcome_of(runner.results, strict=self.strict, blocked=runner.blocked)
                self._outcome = structs.replace(outcome, guarantees=with_commands(outcome.guarantees, runner.results))
            return self._outcome

    def story(self, result: RunResult) -> str:
        with plugins.using(self._plugins):
            write_pages([result], strict=self.strict)
            return story_of(result)

    def close(self) -> None:
        if self._runner:
            self._runner.close()
            self._runner = None


def _located(target: str | None, folder: Path) -> str | None:
    """A test may change the current folder."""
    return str(folder / target) if target and os.path.isdir(folder / target) else target
