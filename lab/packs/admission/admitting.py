"""Takes a candidate, builds it and plays the roster on it. This is run from the bundle's own copy."""

import contextlib
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import structs

from lab.agents.confining import needed_folders
from lab.agents.optional.packaging import Candidates
from lab.agents.registry import require
from lab.agents.target import Target
from lab.errors import Blocked, InputError
from lab.history.store import RunFolder
from lab.hosts.confining.sandbox import check_confinement, installation, system_folders
from lab.hosts.installing.tools import ToolFailed
from lab.hosts.scratch import scratch_folder
from lab.packs.admission.candidate import Candidate, digest_of, take
from lab.packs.admission.definition import Definition
from lab.packs.admission.results import Judged, judge_roster
from lab.packs.admission.verifier import Order
from lab.runner.batch import Runner, Wanted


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
                self._build(runner, baseline, scratch, projects)
            except ToolFailed as error:
                raise Blocked(f"the candidate could not be built:\n{error}") from None
            runner.play(self._wanted(runner, self._candidate.target))

    def _check_hidden(self, baseline: Target) -> None:
        seen = [*system_folders(), *installation(sys.executable), *needed_folders([baseline], [])]
        if os.path.isdir(word := self._order.target or ""):
            built, others = require(Candidates, "admit").projects_in(Path(word), word)
            seen += [*built, *others]
        for path in self._order.hidden:
            if around := [each for each in seen if Path(path).resolve().is_relative_to(each.resolve())]:
                raise InputError(f"{path} is in {around[0]}, which the candidate can read; keep it elsewhere")

    def _build(self, runner: Runner, baseline: Target, scratch: Path, projects: list[Path]) -> None:
        assert self._candidate
        builder, label = require(Candidates, "admit"), self._candidate.target
        built = builder.build_candidate(
            label, projects, baseline, scratch, runner.supplies.how, confined=self._order.confined
        )
        digests = {Path(wheel).name: hashlib.sha256(Path(wheel).read_bytes()).hexdigest() for wheel in built.wheels}
        self._candidate = structs.replace(self._candidate, wheels=digests)
        if (kept := self._order.wheels) and built.wheels:
            os.makedirs(kept, exist_ok=True)
            for wheel in built.wheels:
                shutil.copy(wheel, kept)
        if not projects:
            self._candidate = structs.replace(
                self._candidate, digest=digest_of(Path(built.server.code, builder.namespace))
            )
        runner.supplies.adopt(built.server, built.sdk)

    def _wanted(self, runner: Runner, target: str) -> Iterator[Wanted]:
        for scenario in (each.scenario() for each in self._definition.roster):
            if time.monotonic() > self._deadline:
                runner.blocked.append("the bundle's time budget ran out")
                return
            try:
                for server in scenario.schedule.servers.values():
                    if server.target:
                        _release(runner, server.target)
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
    """Install a release that the bundle names. A missing one blocks, since it is no mistake of the user's."""
    try:
        return runner.supplies.install(release)
    except InputError as error:
        raise Blocked(f"the bundle needs {release}: {error}") from None
