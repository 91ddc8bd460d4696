"""What the commands that play schedules have in common."""

import contextlib
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import structlog

from lab.agents.optional.packaging import WarmStarts
from lab.agents.registry import adapter, has_agent_file
from lab.cli.options import baseline, containment, upstream
from lab.conductor.processes.toxiproxy_server import toxiproxy_server
from lab.errors import Blocked, InputError
from lab.history.store import Store
from lab.report.progress import ProgressDisplay
from lab.runner.batch import Options, Runner, Wanted
from lab.runner.judging import rules_digest, table_rows
from lab.runner.pool import default_jobs


def options_of(arguments: Namespace, *, generated: bool = False) -> Options:
    is_forked = isinstance(adapter(), WarmStarts) and not arguments.stock
    return Options(
        store=Store(Path(arguments.store)),
        baseline=baseline(arguments),
        python=arguments.python,
        stock=arguments.stock,
        proxy="exact" if arguments.toxiproxy is None and arguments.proxy == "exact" else "toxiproxy",
        toxiproxy=arguments.toxiproxy,
        upstream=upstream(arguments),
        repeat=arguments.repeat,
        known=arguments.known,
        containment=containment(arguments),
        jobs=arguments.jobs or default_jobs(often_waits=(generated and is_forked) or has_agent_file()),
        coverage="functions" if vars(arguments).get("coverage") else None,
        verbose=arguments.verbose,
    )


def end_on_signals() -> None:
    """Treat SIGTERM and SIGHUP as Ctrl-C."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
            signal.signal(number, signal.default_int_handler)


def play(wanted: Sequence[Wanted], options: Options) -> Runner:
    with running(options, len(wanted) * options.repeat) as runner:
        runner.play_all(wanted)
    return runner


@contextlib.contextmanager
def with_proxy(options: Options) -> Iterator[Options]:
    """Start Toxiproxy if it is asked for, so that a missing one is found before any run."""
    if options.proxy != "toxiproxy":
        yield options
        return
    with toxiproxy_server(options.toxiproxy) as address:
        yield replace(options, toxiproxy=address)


@contextlib.contextmanager
def running(options: Options, total: int = 0, *, loads: bool = True) -> Iterator[Runner]:
    """Yield a runner.

    Ctrl-C, and whatever blocks the work, end the `with` block and are noted in the runner's `blocked`. Without `loads`,
    the histories are left for `sql` to load when it needs them.
    """
    structlog.configure(logger_factory=structlog.WriteLoggerFactory(sys.stderr))
    end_on_signals()
    with ProgressDisplay(total, verbose=options.verbose) as progress, contextlib.ExitStack() as stack:
        runner = Runner(stack.enter_context(with_proxy(options)), progress)
        try:
            with contextlib.closing(runner):
                yield runner
        except Blocked as error:
            runner.blocked.append(str(error))
        except KeyboardInterrupt:
            planned = f" of {progress.total}" if progress.total >= len(runner.results) else ""
            runner.blocked.append(f"interrupted after {len(runner.results)}{planned} runs")
        if loads and runner.results and not runner.blocked:
            from lab.history.database import refresh

            progress.running("Loading the histories into DuckDB")
            with contextlib.suppress(KeyboardInterrupt, InputError):  # `sql` does, or reports, what is left
                refresh(options.store, table_rows, rules_digest())
