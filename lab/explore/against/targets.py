"""The two targets of a comparison. Each has a runner of its own, so that both stay warm."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from lab.errors import InputError
from lab.history.json_fields import field_of, load_json
from lab.history.store import Store
from lab.plugins import Plugins, in_force, using
from lab.runner.batch import Runner, Wanted
from lab.schedule.catalog import Scenario
from lab.verdicts.results import RunResult, Skipped

_MOST_STORED = 6  # runs of one schedule that are read again


@dataclass
class Contender:
    name: str
    runner: Runner
    like: Wanted  # how each of its runs is played
    store: Store  # the user's

    def play(self, scenarios: Sequence[Scenario]) -> list[RunResult]:
        """Play runs that are only there to be compared."""
        runner, usual = self.runner, self.runner.options.store
        runner.progress.plan(len(scenarios))
        runner.use_store(self.store.against)
        try:
            with using(runner.plugins):
                return runner.play(map(self._wanted, scenarios), counted=False)
        finally:
            runner.use_store(usual)

    def fitting(self, scenarios: Sequence[Scenario]) -> set[str]:
        """Return the names of the scenarios that it can play."""
        self.runner.progress.plan(len(scenarios))
        with using(self.runner.plugins):
            fitting = self.runner.fitting(list(map(self._wanted, scenarios)))
        self.runner.progress.plan(-len(fitting))
        return {each.scenario.name for each in fitting}

    def stored(self, scenario: Scenario) -> list[str]:
        """Return the folders of the latest runs that were made just as its own would be."""
        with using(self.runner.plugins):
            return self._stored.get(self.runner.played_as(self._wanted(scenario)) or "", [])[-_MOST_STORED:]

    @cached_property
    def _stored(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for run in (*self.store.against.runs(), *self.store.runs()):
            if run.result.exists() and (key := field_of(load_json(run.target.read_text()), "played_as", str)):
                found[key].append(str(run.path))
        return found

    def _wanted(self, scenario: Scenario) -> Wanted:
        return replace(self.like, scenario=scenario)


@contextlib.contextmanager
def contenders(runner: Runner, like: Wanted, against: str) -> Iterator[tuple[Contender, Contender]]:
    """Yield the target that `against` names, installed, and the one that `runner` plays."""
    store, plugins = runner.options.store, _plugins_for(against)
    spec = like.target if plugins.agent_file else against
    with using(plugins):
        other = Runner(replace(runner.options, store=store.against, coverage=None, repeat=1), runner.progress)
    with contextlib.closing(other):
        with using(plugins):
            other.supplies.install(spec)
        store.create()
        before = Contender(against, other, replace(like, target=spec, control=None), store)
        before.stored(like.scenario)  # now, or this command's own runs would be taken for them
        yield before, Contender(like.target, runner, like, store)
    own = {each.scenario for each in runner.skipped}
    runner.skipped += [
        Skipped(each.scenario, f"it was not compared, since on {against} {each.reason}")
        for each in other.skipped
        if each.scenario not in own
    ]


def _plugins_for(against: str) -> Plugins:
    """An agent file tests the code beside it, so the other target is another copy of that file."""
    plugins = in_force()
    if not plugins.agent_file:
        return plugins
    file = Path(against) / plugins.agent_file.name if os.path.isdir(against) else Path(against)
    if not (against and file.name == plugins.agent_file.name and os.path.isfile(file)):
        raise InputError(
            f"--against {against[:200]!r}: for an agent file, name another copy of its folder, "
            f"which has its own {plugins.agent_file.name}"
        )
    return structs.replace(plugins, adapter=str(file.absolute()))
