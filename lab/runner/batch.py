"""Many runs: install what they need, warm a fork server, and hand them to the workers."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Protocol

import msgspec
from packaging.version import Version

from lab.errors import Blocked, InputError
from lab.history.history import History
from lab.history.records import RunBegan
from lab.history.store import Store
from lab.hosts.fork_server import fork_server
from lab.hosts.scratch import reserved_port
from lab.runner.job import Job
from lab.runner.pool import Pool
from lab.schedule.catalog import Scenario
from lab.schedule.steps import CompareApi, Connect, Expect, Standalone
from lab.targets.openhands import launch
from lab.targets.openhands.clients import Client, python_client, typescript_client
from lab.targets.openhands.companions import SDK_ALONE, ApiBaseline, api_baseline, sdk_alone
from lab.targets.openhands.install import Installer
from lab.targets.openhands.patches import PATCHES
from lab.targets.openhands.target import DEFAULT_RELEASE, Target
from lab.verdicts.exceptions import KnownList
from lab.verdicts.results import RunResult
from peers.provider.script import Upstream


class Progress(Protocol):
    def say(self, doing: str) -> None: ...

    def plan(self, more: int) -> None: ...

    def running(self, scenario: str) -> None: ...

    def finished(self, result: RunResult) -> None: ...


class Silence:
    def say(self, doing: str) -> None: ...

    def plan(self, more: int) -> None: ...

    def running(self, scenario: str) -> None: ...

    def finished(self, result: RunResult) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """One scenario on one target."""

    scenario: Scenario
    target: str = DEFAULT_RELEASE
    control: str | None = None
    stock: bool = False  # even if the others are forked
    probe: bool = False  # record the points inside storage, even if the schedule needs none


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


class Runner:
    """Installs targets, and keeps the workers and one fork server warm from one call of `play` to the next."""

    def __init__(self, options: Options, progress: Progress) -> None:
        self.options, self.progress = options, progress
        self.results: list[RunResult] = []  # of all runs but trials
        self.blocked: list[str] = []
        self._installer = Installer(python=options.python, baseline=options.baseline, say=progress.say)
        self._targets: dict[str, Target] = {}
        self._clients: dict[tuple[str, str], Client] = {}
        self._pool = Pool(options.jobs)
        self._forking = contextlib.ExitStack()
        self._forked: tuple[str, str | None] | None = None  # the target, and its fork server's address

    def close(self) -> None:
        with self._forking:
            self._pool.close()
        self.results.sort(key=lambda result: result.id)

    def use_store(self, store: Store) -> None:
        self.options = replace(self.options, store=store)

    def install(self, word: str) -> Target:
        if word not in self._targets:
            self._targets[word] = self._installer.install(word)
        return self._targets[word]

    def adopt(self, target: Target, sdk: Client) -> None:
        """One that was installed in some other way, with its SDK alone."""
        self._targets[target.label], self._clients[SDK_ALONE, target.label] = target, sdk

    def day_of(self, release: str) -> datetime | None:
        return self._installer.day_of(release)

    def releases(self, low: str, high: str) -> list[str]:
        return self._installer.releases(low, high)

    def play(self, wanted: Iterable[Wanted], *, trial: bool = False) -> list[RunResult]:
        """The results, in order. Runs that fork must all have one target. Trials are not shown or counted."""
        folders: list[str] = []
        results: dict[str, RunResult] = {}

        def started(job: Job) -> None:
            folders.append(job.folder)
            if not trial:
                self.progress.running(job.began.scenario)

        def finished(result: RunResult) -> None:
            results[result.dir] = result
            if not trial:
                self.results.append(result)
                self.progress.finished(result)

        self.stream(wanted, started, finished)
        return [results[folder] for folder in folders]

    def stream(
        self, wanted: Iterable[Wanted], started: Callable[[Job], None], finished: Callable[[RunResult], None]
    ) -> None:
        """Keeps nothing. Each run is started before the next is asked for."""
        self.options.store.create()
        self.options.store.check_room()
        self._pool.play(map(self._job, wanted), self.options.store, started, finished)

    def play_all(self, wanted: Sequence[Wanted]) -> None:
        """On any targets. Bad input raises before anything runs, and a target that cannot be had is noted."""
        for each in wanted:
            check_queries(each.scenario)
        self.options.store.create()
        for word in dict.fromkeys(word for each in wanted for word in (each.target, *_words(each).values())):
            try:
                self.install(word)
            except Blocked as error:
                self.blocked.append(str(error))
                if all(each.target == word for each in wanted):
                    return
        groups: dict[str | None, list[Wanted]] = {}
        forked = {each.target for each in wanted if self._forks(each)}
        for each in wanted:
            if all(word in self._targets for word in (each.target, *_words(each).values())):
                groups.setdefault(each.target if each.target in forked else None, []).append(each)
        for group in groups.values():
            self.play(each for each in group for _ in range(self.options.repeat))

    def _forks(self, wanted: Wanted) -> bool:
        """A patched server is started the stock way."""
        return not (self.options.stock or wanted.stock or wanted.control in PATCHES)

    def _job(self, wanted: Wanted) -> Job:
        for word in (wanted.target, *_words(wanted).values()):
            self.install(word)
        if self._forks(wanted) and (self._forked is None or self._forked[0] != wanted.target):
            self._forking.close()
            self._pool.warm_up()
            address = self._forking.enter_context(forks(self._targets[wanted.target], self.progress.say))
            self._forked = wanted.target, address
        address = self._forked[1] if self._forked and self._forks(wanted) else None
        schedule = wanted.scenario.schedule
        words = {step.client for step in schedule.all_steps() if isinstance(step, Connect)}
        words |= {SDK_ALONE} if schedule.has(Standalone) else set()
        return msgspec.structs.replace(
            make_job(wanted, self._targets, address, self.options),
            clients={word: self._client(word, wanted.target) for word in words if word},
            api_baseline=self._api_baseline(self._targets[wanted.target]) if schedule.has(CompareApi) else None,
        )

    def _api_baseline(self, target: Target) -> ApiBaseline:
        """Unless one is named, a release is not held to a later one."""
        usual = min(target.release or DEFAULT_RELEASE, DEFAULT_RELEASE, key=Version)
        return api_baseline(self.options.baseline or usual, self.install)

    def _client(self, word: str, target: str) -> Client:
        """One that cannot be had blocks only the runs that need it."""
        if (word, target) not in self._clients:
            transport, _, version = word.partition("@")
            try:
                if transport == "typescript":
                    client = typescript_client(version, self.progress.say)
                elif word == SDK_ALONE:
                    client = sdk_alone(self._targets[target], self.progress.say)
                else:
                    released = self._targets[target].image or self._targets[target].held_to
                    usual = self.options.baseline or DEFAULT_RELEASE if released else target
                    client = python_client(self.install(version or usual))
            except (Blocked, InputError) as error:
                client = Client(label=word, missing=str(error))
            self._clients[word, target] = client
        return self._clients[word, target]


def _words(wanted: Wanted) -> dict[str, str]:
    return {name: server.target or wanted.target for name, server in wanted.scenario.schedule.servers.items()}


@contextlib.contextmanager
def forks(target: Target, say: Callable[[str], None]) -> Iterator[str | None]:
    if target.image:
        yield None
        return
    say(f"Loading {target.label} into a fork server")
    with (
        reserved_port() as dead_end,
        fork_server(
            target.python, launch.WARM_SCRIPT, lambda folder: launch.fork_server_environment(target, folder, dead_end)
        ) as address,
    ):
        yield address


def make_job(wanted: Wanted, targets: dict[str, Target], fork_address: str | None, options: Options) -> Job:
    target, words = targets[wanted.target], _words(wanted)
    began = RunBegan(
        scenario=wanted.scenario.name,
        target=target.label,
        baseline=target.release or options.baseline or DEFAULT_RELEASE,
        compared_with=options.baseline if wanted.scenario.schedule.has(CompareApi) else None,
        exercises=wanted.scenario.schedule.exercises,
        control=wanted.control,
        stock=options.stock or wanted.stock,
        proxy=options.proxy,
        known_file=options.known.file if options.known else None,
        known=options.known.text if options.known else None,
    )
    return Job(
        began=began,
        text=wanted.scenario.text,
        build=target.build,
        toxiproxy=options.toxiproxy,
        probe=wanted.probe,
        confined=options.confined,
        upstream=options.upstream,
        targets={server: targets[word] for server, word in words.items()},
        fork_servers={server: fork_address for server, word in words.items() if fork_address and word == wanted.target},
    )


def check_queries(scenario: Scenario) -> None:
    for step in scenario.schedule.all_steps():
        if isinstance(step, Expect) and step.claims.sql:
            from lab.history.database import count_rows

            try:
                count_rows(History(), step.claims.sql, within_s=step.within_s)
            except InputError as error:
                raise InputError(f"{scenario.name}:{step.line}: {error}") from None
