"""Many runs: install what they need, warm a fork server, and hand them to the workers."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, cast

import msgspec

from lab.agents import features
from lab.agents.optional.controls import Controls
from lab.agents.optional.details import Project, details
from lab.agents.optional.packaging import WarmStarts
from lab.agents.registry import adapter, default_release, has_agent_file
from lab.agents.target import Installing, Target
from lab.conductor.setup import Provisions
from lab.errors import Blocked, InputError
from lab.history.history import History
from lab.history.records import RunBegan
from lab.history.store import Store
from lab.history.text import encode_json
from lab.hosts.confining.containment import Containment, check_containment, opened
from lab.hosts.processes.tracing import Edit, Tracing
from lab.plugins import in_force
from lab.runner.first_run import FirstRun, Learned
from lab.runner.forks import Forks, ForkServers
from lab.runner.job import Job
from lab.runner.judging import rules_digest
from lab.runner.pool import Pool
from lab.runner.supplies import Supplies
from lab.schedule.catalog import Scenario
from lab.schedule.steps import CompareApi, Elapse, Expect, PowerLoss
from lab.verdicts.contracts import own_contracts
from lab.verdicts.exceptions import KnownList
from lab.verdicts.results import RunResult, Skipped
from peers.provider.script import Upstream

if TYPE_CHECKING:
    from lab.agents.agent_file.adapter import AgentFile

_MOST_REFUSALS = 20


class Progress(Protocol):
    def say(self, doing: str, *, lasting: bool = False) -> None: ...

    def plan(self, more: int, minutes: float | None = None) -> None:
        """Announce more runs. `minutes` is the time after which no run will be started."""

    def running(self, scenario: str) -> None: ...

    def finished(self, result: RunResult) -> None: ...


class NoProgress:
    def say(self, doing: str, *, lasting: bool = False) -> None: ...

    def plan(self, more: int, minutes: float | None = None) -> None: ...

    def running(self, scenario: str) -> None: ...

    def finished(self, result: RunResult) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """One scenario on one target."""

    scenario: Scenario
    target: str = field(default_factory=lambda: adapter().default_target)
    control: str | None = None
    stock: bool = False  # even if the others are forked
    probe: bool = False  # record the points inside storage, even if the schedule needs none
    edit: Edit | None = None  # a mutant, which is made in the server's memory


@dataclass(frozen=True, kw_only=True)
class Options:
    store: Store
    baseline: str | None = None
    python: str | None = None
    stock: bool = False
    proxy: str = "exact"
    toxiproxy: str | None = None  # the address of one that is already running
    upstream: Upstream | None = None
    repeat: int = 1
    jobs: int = 1
    confined: bool = False  # goes with `stock`
    known: KnownList | None = None
    containment: Containment | None = field(default_factory=Containment)  # None under --no-containment
    coverage: Literal["functions", "lines"] | None = None
    shared_forks: Path | None = None  # a folder through which runners in several processes share their fork servers
    verbose: bool = False  # the progress has a line for each run


class Runner:
    """A player of runs, which installs targets and keeps the workers and one fork server warm between calls."""

    def __init__(self, options: Options, progress: Progress) -> None:
        self.options, self.progress = options, progress
        self.results: list[RunResult] = []  # of all runs but trials
        self.blocked: list[str] = []
        self.entered_on_import: set[str] = set()  # under coverage, the functions that the fork server entered
        self.adapter, self.plugins = adapter(), in_force()
        self.supplies = Supplies(
            self.adapter, Installing(say=progress.say, python=options.python, baseline=options.baseline)
        )
        self._pool = Pool(options.jobs)
        self.containment = self._containment()
        self.skipped: list[Skipped] = []  # what turned out not to fit the agent
        self._learned: Learned | None = None  # of an agent file, on the target that was played last
        self._learned_on = ""
        self._refused: set[str] = set()
        self.fork_servers = ForkServers(progress.say, self.containment, options.shared_forks)

    def _containment(self) -> Containment | None:
        """Return what the options open, with what the adapter does. Confinement is stricter, and takes its place."""
        given, project = self.options.containment, details(self.adapter, Project)
        if given is None or self.options.confined:
            return None
        if not (project.allow or project.writable):
            return given
        return opened([*project.allow, *given.named], [*project.writable, *given.writable])

    def close(self) -> None:
        with contextlib.closing(self.fork_servers):
            self._pool.close()
        self.results.sort(key=lambda result: result.id)

    def reload(self, *, plugins: bool) -> None:
        """Forget what was loaded, after an edit of the target, or of the adapter or a contract if `plugins`."""
        if plugins:
            self._pool.close()
            self.adapter, self._learned = adapter(), None
            self.containment = self.fork_servers.containment = self._containment()
        self.supplies = Supplies(self.adapter, self.supplies.how)

    def use_store(self, store: Store) -> None:
        self.options = replace(self.options, store=store)

    def play(self, wanted: Iterable[Wanted], *, trial: bool = False, counted: bool = True) -> list[RunResult]:
        """Play runs and return their results in order. Forked runs need one target. Trials are not shown or counted."""
        folders: list[str] = []
        results: dict[str, RunResult] = {}

        def started(job: Job) -> None:
            folders.append(job.folder)
            if not trial:
                self.progress.running(job.began.scenario)

        def finished(result: RunResult) -> None:
            results[result.dir] = result
            if not trial:
                self.results += [result] if counted else []
                self.progress.finished(result)

        self.stream(wanted, started, finished)
        return [results[folder] for folder in folders]

    def stream(
        self, wanted: Iterable[Wanted], started: Callable[[Job], None], finished: Callable[[RunResult], None]
    ) -> None:
        """Play runs and keep no results. Each run is started before the next is asked for."""
        self.options.store.create()
        self.options.store.check_room()

        def tell_and_finish(result: RunResult) -> None:
            self._tell_refused(result.refused)
            finished(result)

        waiting = iter(wanted)
        for first in islice(waiting, 1):  # the runs of an agent file come one target at a time
            self.learn(first.target)
            waiting = chain([first], waiting)
        self._pool.play(map(self._job, waiting), self.options.store, started, tell_and_finish)

    def learn(self, spec: str) -> Learned | None:
        """Return what the first run of an agent file shows, or raise Blocked with what is wrong with the file."""
        if has_agent_file() and not (self._learned and self._learned_on == spec):
            target, play = self.supplies.install(spec), partial(self._play_alone, spec)
            first_run = FirstRun(cast("AgentFile", self.adapter), target, play, self.progress.say)
            self._learned = None
            self._learned, self._learned_on = first_run.learn(None if self.options.stock else self.fork_servers), spec
        return self._learned

    def _play_alone(self, spec: str, scenario: Scenario, import_log: str) -> RunResult:
        """Play a run that is not counted. One that notes its imports starts the stock way."""
        self.options.store.create()
        job, results = self._job(Wanted(scenario=scenario, target=spec, stock=bool(import_log))), list[RunResult]()
        job = msgspec.structs.replace(job, provisions=msgspec.structs.replace(job.provisions, import_log=import_log))
        self._pool.play([job], self.options.store, lambda _: None, results.append)
        return results[0]

    def fitting(self, wanted: Sequence[Wanted]) -> list[Wanted]:
        """Return those that fit how the agent was seen to ask its model, and note the others as skipped."""
        kept = []
        for each in wanted:
            learned = None if each.scenario.named else self.learn(each.target)
            why = learned and learned.unfit(each.scenario)
            if learned and each.scenario.schedule.slows_disk and not self.containment:
                why = "it needs containment, whose guard holds the writes"
            if not each.scenario.named and each.scenario.schedule.has(PowerLoss) and not self.containment:
                why = "it needs containment, whose guard sees the syncs"
            if why:
                self.skipped.append(Skipped(each.scenario.name, why))
            else:
                kept.append(each)
        self.progress.plan((len(kept) - len(wanted)) * self.options.repeat)
        return kept

    def _tell_refused(self, sentences: Iterable[str]) -> None:
        """Say the first few things that containment refused, each once. A run's own folder has all of its own."""
        for sentence in sentences:
            if sentence not in self._refused and len(self._refused) < _MOST_REFUSALS:
                self._refused.add(sentence)
                self.progress.say(sentence, lasting=True)

    def play_all(self, wanted: Sequence[Wanted]) -> None:
        """Play runs on any targets. Bad input raises before anything runs; a target that cannot be had is noted."""
        for each in wanted:
            check_queries(each.scenario)
        self.options.store.create()
        for spec in dict.fromkeys(spec for each in wanted for spec in self._specs(each)):
            try:
                self.supplies.install(spec)
            except Blocked as error:
                self.blocked.append(str(error))
                if all(each.target == spec for each in wanted):
                    return
        groups: dict[str | None, list[Wanted]] = {}
        forked = {each.target for each in wanted if self._forks(each) or has_agent_file()}
        for each in wanted:
            if all(spec in self.supplies.targets for spec in self._specs(each)):
                groups.setdefault(each.target if each.target in forked else None, []).append(each)
        for group in map(self.fitting, groups.values()):
            if has_agent_file():  # its runs are short, so those that let time pass go first and the others fill it
                group.sort(key=lambda each: not each.scenario.schedule.has(Elapse))
            self.play(each for each in group for _ in range(self.options.repeat))

    def _specs(self, wanted: Wanted) -> list[str]:
        """Return the targets that a run needs. An unplayable scenario may name some that the adapter does not know."""
        if features.lacking(wanted.scenario, self.adapter):
            return [wanted.target]
        return [wanted.target, *_server_targets(wanted).values()]

    def _forks(self, wanted: Wanted) -> bool:
        """Return whether a run's server is forked. A patched copy of a server is started the stock way."""
        agent, control = self.adapter, wanted.control
        patched = isinstance(agent, Controls) and control in agent.patches and control not in agent.in_memory
        return isinstance(self.adapter, WarmStarts) and not (self.options.stock or wanted.stock or patched)

    def _fork_server(self, wanted: Wanted, target: Target) -> Forks:
        if not self._forks(wanted):
            return Forks()
        if not (forks := self.fork_servers.running(target)):
            self._pool.warm_up()
            tracing = self.supplies.code(wanted.target).tracing if self.options.coverage == "functions" else None
            forks = self.fork_servers.start(cast(WarmStarts, self.adapter), target, tracing)
            self.entered_on_import |= forks.entered
            self._tell_refused(forks.refused)
            if forks.why_none:
                self.progress.say(f"There is no fork server, so servers start the slow way: {forks.why_none}")
        return forks

    def _tracing(self, wanted: Wanted) -> dict[str, Tracing]:
        """Return each server's tracing. Only those on the run's own target get coverage or a mutant."""
        found, schedule, coverage = {}, wanted.scenario.schedule, self.options.coverage
        for server, spec in _server_targets(wanted).items():
            if not schedule.servers[server].target and (coverage or wanted.edit):
                tracing = self.supplies.code(spec).tracing
                found[server] = msgspec.structs.replace(tracing, lines=coverage == "lines", edit=wanted.edit)
            elif schedule.code_points:
                found[server] = self.supplies.code(spec).tracing
        return found

    def _cannot_contain(self, target: Target) -> str | None:
        try:
            if self.containment:
                check_containment(in_image=bool(target.image))
        except Blocked as error:
            return str(error)
        return None

    def played_as(self, wanted: Wanted) -> str | None:
        """Return a digest of all that decides how a run goes, or None if the target may change under its name."""
        options, target = self.options, self.supplies.install(wanted.target)
        if not (target.release or target.image or target.sources) or options.upstream:
            return None
        how = [options.stock or wanted.stock, options.proxy, options.coverage, options.confined, self.containment]
        what = [self.adapter.name, target.label, target.build, wanted.control, wanted.edit, wanted.scenario.text]
        return hashlib.sha256(encode_json([how, what, rules_digest()])).hexdigest()[:16]

    def _job(self, wanted: Wanted) -> Job:
        options, schedule, specs = self.options, wanted.scenario.schedule, _server_targets(wanted)
        target = self.supplies.install(wanted.target)
        refusal = self._cannot_contain(target) or features.lacking(wanted.scenario, self.adapter)
        refusal = refusal or self.supplies.missing_function(schedule, specs.values())
        began = RunBegan(
            scenario=wanted.scenario.name,
            target=target.label,
            baseline=target.release or options.baseline or default_release(),
            compared_with=options.baseline if schedule.has(CompareApi) else None,
            exercises=schedule.exercises,
            control=wanted.control,
            stock=options.stock or wanted.stock,
            proxy=options.proxy,
            known_file=options.known.file if options.known else None,
            known=options.known.text if options.known else None,
            adapter=self.adapter.name,
            declared=features.declared(self.adapter),
            own_contracts=own_contracts(),
            contained=bool(self.containment),
            python=options.python if self.plugins.agent_file else None,
        )
        job = partial(Job, began=began, text=wanted.scenario.text, plugins=self.plugins)
        forks = Forks() if refusal else self._fork_server(wanted, target)
        if refusal := refusal or forks.refusal:
            return job(provisions=Provisions(targets={}), refusal=refusal)
        targets = {server: self.supplies.install(spec) for server, spec in specs.items()}
        address = forks.address
        provisions = Provisions(
            targets=targets,
            fork_servers={server: address for server, spec in specs.items() if address and spec == wanted.target},
            control=wanted.control,
            toxiproxy=options.toxiproxy,
            probe=wanted.probe,
            upstream=options.upstream,
            clients=self.supplies.clients(schedule, wanted.target),
            api_baseline=self.supplies.api_baseline(schedule, target),
            confined=options.confined,
            containment=self.containment,
            tracing=self._tracing(wanted),
            coverage=bool(options.coverage),
            allowed=self.containment.named if self.containment else tuple(details(self.adapter, Project).allow),
            effects_are_named=bool(self._learned and self._learned.effects_are_named),
        )
        return job(provisions=provisions, build=target.build, played_as=self.played_as(wanted))


def _server_targets(wanted: Wanted) -> dict[str, str]:
    return {name: server.target or wanted.target for name, server in wanted.scenario.schedule.servers.items()}


def check_queries(scenario: Scenario) -> None:
    for step in scenario.schedule.all_steps():
        if isinstance(step, Expect) and step.claims.sql:
            from lab.history.database import count_rows

            try:
                count_rows(History(), step.claims.sql, within_s=step.within_s)
            except InputError as error:
                raise InputError(f"{scenario.name}:{step.line}: {error}") from None
