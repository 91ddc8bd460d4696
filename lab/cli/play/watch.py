"""`run --watch`."""

import contextlib
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lab import plugins
from lab.agents.optional.details import Project, details
from lab.agents.optional.packaging import PythonCode, WarmStarts
from lab.cli.options import followed, load_plugins, target_of
from lab.cli.play.outcome import chosen_scenarios, conclude
from lab.cli.play.playing import end_on_signals, options_of, with_proxy
from lab.errors import Blocked, InputError
from lab.hosts.edits import Stamps, changed, stamps, wait_for_change
from lab.report.changes import print_changes
from lab.report.progress import ProgressDisplay
from lab.report.terminal import STYLES, console, near, text
from lab.runner.batch import Runner, Wanted, check_queries
from lab.schedule.catalog import Scenario, files_named
from lab.verdicts.results import RunResult, Skipped

_MOST_NAMED = 3


class _Files(NamedTuple):
    schedules: Stamps
    target: Stamps
    plugins: Stamps  # the adapter's folder, the contracts and the list of known defects


def watch(arguments: Namespace) -> int:
    """Play after each edit until Ctrl-C, and return the last verdict's exit code."""
    for option in ("json", "coverage", "diff", "upstream"):
        if getattr(arguments, option):
            raise InputError(f"--watch does not go with --{option}")
    end_on_signals()
    progress = ProgressDisplay(0, verbose=arguments.verbose)
    with with_proxy(options_of(arguments)) as options, contextlib.closing(Runner(options, progress)) as runner:
        watcher = _Watcher(arguments, runner, progress)
        with contextlib.suppress(KeyboardInterrupt):
            watcher.watch()
        return watcher.exit_code


class _Watcher:
    def __init__(self, arguments: Namespace, runner: Runner, progress: ProgressDisplay) -> None:
        self._arguments, self._runner, self._progress, self._out = arguments, runner, progress, console()
        self._spec = target_of(arguments)
        self._words = arguments.scenarios or details(runner.adapter, Project).suite
        self._known_file = arguments.known.file if arguments.known else None
        self._loaded = self._look()  # the files as they were before the runner read them
        self._current: dict[str, tuple[str, list[RunResult]]] = {}  # by scenario, its text and its runs on today's code
        self._last: dict[str, list[RunResult]] = {}  # by scenario, the runs of the last verdict
        self._failing: set[str] = set()
        self.exit_code = 3

    def _look(self) -> _Files:
        arguments, chosen = self._arguments, self._runner.plugins
        ours = {os.path.abspath(path) for path in (arguments.store, arguments.junit) if path}
        schedules = stamps((word for word in self._words if os.path.exists(word)), ours)
        with contextlib.suppress(InputError):  # the round says what is wrong with a name
            schedules |= stamps(map(str, files_named(self._words).values()))
        own = [*chosen.contracts, *filter(None, [self._known_file])]
        if chosen.adapter_file:
            own.append(str(chosen.adapter_file.parent))
        target = stamps([self._spec] if self._spec and os.path.exists(self._spec) else [], ours | schedules.keys())
        return _Files(schedules, target, stamps(own, ours | schedules.keys()))

    def watch(self) -> None:
        files = self._loaded
        while True:
            self.exit_code = 3
            try:
                if self._round(files):
                    self._keep_dependencies()
            except (InputError, Blocked) as error:
                self.exit_code = 2 if isinstance(error, InputError) else 3
                self._out.print(text(("no verdict", STYLES["blocked"]), f": {error}"))
            if self._look() == files:
                self._out.print(text(("Watching for edits. Ctrl-C ends it.", "dim")))
                wait_for_change(self._look, files)
            before, files = files, self._look()
            edited = [near(file) for old, new in zip(before, files, strict=True) for file in changed(old, new)]
            more = f" and {len(edited) - _MOST_NAMED} more" if len(edited) > _MOST_NAMED else ""
            self._out.print(text("\n", ("Edited", "bold"), f": {', '.join(edited[:_MOST_NAMED])}{more}"))

    def _round(self, files: _Files) -> bool:
        """Play what is due and give a verdict. Return False, with no verdict, if a file was edited meanwhile."""
        self._reload(files)
        scenarios, skipped = chosen_scenarios(self._arguments)
        due = [each for each in scenarios if self._current.get(each.name, ("", []))[0] != each.text]
        due = sorted(due or scenarios, key=lambda scenario: scenario.name not in self._failing)
        for scenario in due:
            check_queries(scenario)
        runner = self._runner
        runner.results.clear()
        with self._progress.start_again(len(due) * self._arguments.repeat):
            target = runner.supplies.install(self._spec)
            # Its code may be anywhere, and may have been edited. An agent file's is never in the fork server.
            if not (target.release or target.sources or runner.plugins.agent_file):
                runner.fork_servers.forget()
            runner.skipped.clear()
            runner.fitting([Wanted(scenario=each, target=self._spec) for each in scenarios])
            unfit, skipped = {each.scenario for each in runner.skipped}, [*skipped, *runner.skipped]
            scenarios, due = ([each for each in some if each.name not in unfit] for some in (scenarios, due))
            results = runner.play(self._wanted(due, files))
        if self._look() != files:
            self._out.print(text(("A file was edited during the runs, so they are not judged.", "dim")))
            return False
        for scenario in due:
            self._current[scenario.name] = scenario.text, [run for run in results if run.scenario == scenario.name]
        self._give_verdict(scenarios, skipped)
        return True

    def _reload(self, files: _Files) -> None:
        plugins_edited = files.plugins != self._loaded.plugins
        if plugins_edited or files.target != self._loaded.target:
            self._current.clear()
            if plugins_edited:
                plugins.forget_loaded()
                self._arguments.known = self._known_file
                load_plugins(self._arguments)
                self._runner.options = replace(self._runner.options, known=self._arguments.known)
            self._runner.reload(plugins=plugins_edited)
        self._loaded = files

    def _wanted(self, scenarios: Sequence[Scenario], files: _Files) -> Iterator[Wanted]:
        for number, scenario in enumerate(each for each in scenarios for _ in range(self._arguments.repeat)):
            if number and self._look() != files:
                return
            yield Wanted(scenario=scenario, target=self._spec, control=self._arguments.control)

    def _give_verdict(self, scenarios: Sequence[Scenario], skipped: Sequence[Skipped]) -> None:
        now = {scenario.name: self._current[scenario.name][1] for scenario in scenarios}
        runs = [run for own in now.values() for run in own]
        if self._last:
            print_changes(self._out, self._last, now)
        self.exit_code = conclude(runs, [], self._arguments, followed(self._arguments), skipped)
        self._last = now
        if not all(run.is_blocked for run in runs):  # or a syntax error would lose the order
            self._failing = {run.scenario for run in runs if run.is_blocked or run.fails(strict=self._arguments.strict)}

    def _keep_dependencies(self) -> None:
        adapter, target = self._runner.adapter, self._runner.supplies.install(self._spec)
        if target.sources and isinstance(adapter, WarmStarts) and isinstance(adapter, PythonCode):
            with self._progress.start_again(0):
                self._runner.fork_servers.keep_dependencies(adapter, target, adapter.own_modules)
