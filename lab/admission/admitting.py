"""Takes a candidate, builds it and plays the roster on it. This is run from the bundle's own copy."""

import contextlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from lab.admission.building import Builder, wheel_digests
from lab.admission.candidate import Candidate, digest_of, take
from lab.admission.definition import Definition
from lab.admission.results import Judged, judge_roster
from lab.admission.verifier import Order
from lab.errors import Blocked, InputError
from lab.history.store import RunFolder
from lab.hosts.sandbox import check_confinement, installation, system_folders
from lab.hosts.scratch import scratch_folder
from lab.hosts.tools import ToolFailed
from lab.runner.batch import Runner, Wanted
from lab.targets.openhands.clients import needed_folders
from lab.targets.openhands.companions import sdk_program
from lab.targets.openhands.source import find_source
from lab.targets.openhands.target import NAMESPACE, PACKAGES, Target


class Admission:
    def __init__(self, definition: Definition, order: Order) -> None:
        self._definition, self._order = definition, order
        self._deadline = time.monotonic() + (definition.budget_s or float("inf"))
        self._candidate: Candidate | None = None
        self._unplayed: dict[str, str] = {}  # by name, why

    def play(self, runner: Runner) -> None:
        with scratch_folder() as scratch, contextlib.closing(runner):
            self._candidate, projects = take(self._order.target or "", self._order.base, scratch)
            if self._order.confined:
                check_confinement()
            baseline = _release(runner, self._definition.baseline)
            if self._order.confined:
                self._check_hidden(baseline)
            try:
                self._build(
                    runner, Builder(scratch, baseline, confined=self._order.confined, say=runner.progress.say), projects
                )
            except ToolFailed as error:
                raise Blocked(f"the candidate could not be built:\n{error}") from None
            runner.play(self._wanted(runner, self._candidate.target))

    def _check_hidden(self, baseline: Target) -> None:
        seen = [*system_folders(), *installation(sys.executable), *needed_folders([baseline], [])]
        if os.path.isdir(word := self._order.target or ""):
            source = find_source(Path(word), word)
            seen += [*source.projects, *source.others]
        for path in self._order.hidden:
            if around := [each for each in seen if Path(path).resolve().is_relative_to(each.resolve())]:
                raise InputError(f"{path} is in {around[0]}, which the candidate can read; keep it elsewhere")

    def _build(self, runner: Runner, builder: Builder, projects: list[Path]) -> None:
        assert self._candidate
        label, release = self._candidate.target, self._definition.baseline
        if projects:
            wanted = builder.build_wheels(projects)
            self._candidate = structs.replace(self._candidate, wheels=wheel_digests(wanted))
            if kept := self._order.wheels:
                os.makedirs(kept, exist_ok=True)
                for wheel in wanted:
                    shutil.copy(wheel, kept)
        else:
            release = label.removeprefix("v")
            wanted = [f"{name}=={release}" for name in PACKAGES]
        server, sdk = builder.install(label, wanted, runner.day_of(release))
        if not projects:
            self._candidate = structs.replace(self._candidate, digest=digest_of(Path(server.code, NAMESPACE)))
        runner.adopt(server, sdk_program(sdk))

    def _wanted(self, runner: Runner, target: str) -> Iterator[Wanted]:
        for scenario in (each.scenario() for each in self._definition.roster):
            if time.monotonic() > self._deadline:
                runner.blocked.append("the bundle's time budget ran out")
                return
            try:
                for server in filter(lambda each: each.target, scenario.schedule.servers.values()):
                    _release(runner, server.target or "")
            except Blocked as error:
                self._unplayed[scenario.name] = str(error)
            else:
                yield Wanted(scenario=scenario, target=target)

    def judged(self, runner: Runner) -> Judged:
        left = [(each.scenario, RunFolder(Path(each.dir))) for each in runner.results]
        folders: list[RunFolder | str] = []
        for name in (each.name for each in self._definition.roster):
            if played := next((each for each in left if each[0] == name), None):
                left.remove(played)
            folders.append(played[1] if played else self._unplayed.get(name, "it was not run"))
        return structs.replace(judge_roster(self._definition, folders, runner.blocked), candidate=self._candidate)


def _release(runner: Runner, release: str) -> Target:
    """One that the bundle names. That it is missing is no mistake of the user's."""
    try:
        return runner.install(release)
    except InputError as error:
        raise Blocked(f"the bundle needs {release}: {error}") from None
