"""Many runs: install what they need, warm a fork server, and hand them to the workers."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from lab.errors import Blocked, InputError
from lab.history.history import History
from lab.history.records import RunBegan
from lab.history.store import Store
from lab.hosts.fork_server import fork_server
from lab.hosts.scratch import reserved_port
from lab.runner.job import Job
from lab.runner.pool import Pool
from lab.schedule.catalog import Scenario
from lab.schedule.steps import Expect
from lab.targets.openhands import launch
from lab.targets.openhands.install import Installer
from lab.targets.openhands.patches import PATCHES
from lab.targets.openhands.target import DEFAULT_RELEASE, Target
from lab.verdicts.results import RunResult


class Progress(Protocol):
    def say(self, doing: str) -> None: ...

    def running(self, scenario: str) -> None: ...

    def finished(self, result: RunResult) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """One scenario on one target."""

    scenario: Scenario
    target: str = DEFAULT_RELEASE
    control: str | None = None


@dataclass(frozen=True, kw_only=True)
class Options:
    store: Store
    baseline: str | None = None
    python: str | None = None
    stock: bool = False
    proxy: str = "exact"
    toxiproxy: str | None = None  # the address of one that is already running
    repeat: int = 1
    jobs: int = 1


@dataclass
class Batch:
    results: list[RunResult] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)


def run_batch(wanted: Sequence[Wanted], options: Options, progress: Progress) -> Batch:
    """Bad input raises before anything runs. All else, Ctrl-C included, is in what comes back."""
    for each in wanted:
        _check_queries(each.scenario)
    installer = Installer(python=options.python, baseline=options.baseline, say=progress.say)
    options.store.create()
    batch = Batch()

    def finished(result: RunResult) -> None:
        batch.results.append(result)
        progress.finished(result)

    try:
        targets = _install(wanted, installer, batch)
        ready = [each for each in wanted if all(word in targets for word in _words(each).values())]
        with contextlib.closing(Pool(min(options.jobs, len(ready) * options.repeat), options.store)) as pool:
            for word, group in _by_fork_server(ready, options).items():
                with forks(targets[word], options, progress.say) if word else contextlib.nullcontext() as address:
                    jobs = [make_job(each, targets, address, options) for each in group]
                    repeated = (job for job in jobs for _ in range(options.repeat))
                    pool.play(repeated, lambda job: progress.running(job.began.scenario), finished)
    except KeyboardInterrupt:
        batch.blocked.append(f"interrupted after {len(batch.results)} of {len(wanted) * options.repeat} runs")
    batch.results.sort(key=lambda result: result.id)
    return batch


def _by_fork_server(wanted: Sequence[Wanted], options: Options) -> dict[str | None, list[Wanted]]:
    """Runs by the target whose fork server they share. A patched server is started the stock way."""
    forked = {each.target for each in wanted if not options.stock and each.control not in PATCHES}
    groups: dict[str | None, list[Wanted]] = {}
    for each in wanted:
        groups.setdefault(each.target if each.target in forked else None, []).append(each)
    return groups


def _words(wanted: Wanted) -> dict[str, str]:
    return {name: server.target or wanted.target for name, server in wanted.scenario.schedule.servers.items()}


def _install(wanted: Sequence[Wanted], installer: Installer, batch: Batch) -> dict[str, Target]:
    targets = {}
    for word in dict.fromkeys(word for each in wanted for word in (each.target, *_words(each).values())):
        try:
            targets[word] = installer.install(word)
        except Blocked as error:
            batch.blocked.append(str(error))
            if all(each.target == word for each in wanted):
                break
    return targets


@contextlib.contextmanager
def forks(target: Target, options: Options, say: Callable[[str], None]) -> Iterator[str | None]:
    if options.stock or target.image:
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
        exercises=wanted.scenario.schedule.exercises,
        control=wanted.control,
        stock=options.stock,
        proxy=options.proxy,
    )
    return Job(
        began=began,
        text=wanted.scenario.text,
        toxiproxy=options.toxiproxy,
        targets={server: targets[word] for server, word in words.items()},
        fork_servers={server: fork_address for server, word in words.items() if fork_address and word == wanted.target},
    )


def _check_queries(scenario: Scenario) -> None:
    for step in scenario.schedule.all_steps():
        if isinstance(step, Expect) and step.claims.sql:
            from lab.history.database import count_rows

            try:
                count_rows(History(), step.claims.sql, within_s=step.within_s)
            except InputError as error:
                raise InputError(f"{scenario.name}:{step.line}: {error}") from None
