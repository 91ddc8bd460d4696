"""What the commands that play schedules have in common."""

import contextlib
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import structlog

from lab.conductor.toxiproxy_server import toxiproxy_server
from lab.errors import Blocked, InputError
from lab.history.store import Store
from lab.report.progress import ProgressDisplay
from lab.runner.batch import Batch, Options, Wanted, run_batch
from lab.runner.judging import rules_digest, table_rows
from lab.runner.pool import default_jobs
from lab.targets.openhands.install import RELEASE


def play(wanted: Sequence[Wanted], arguments: Namespace) -> Batch:
    baseline = getattr(arguments, "baseline", None)
    if baseline is not None and not RELEASE.fullmatch(baseline):
        raise InputError(f"--baseline takes a release, such as 1.58.2, not {baseline!r}")
    options = Options(
        store=Store(Path(arguments.store)),
        baseline=baseline and baseline.removeprefix("v"),
        python=arguments.python,
        stock=arguments.stock,
        proxy=getattr(arguments, "proxy", "exact"),
        toxiproxy=getattr(arguments, "toxiproxy", None),
        repeat=getattr(arguments, "repeat", 1),
        jobs=arguments.jobs or default_jobs(),
    )
    structlog.configure(logger_factory=structlog.WriteLoggerFactory(sys.stderr))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
            signal.signal(number, signal.default_int_handler)
    with ProgressDisplay(len(wanted) * options.repeat) as progress, contextlib.ExitStack() as stack:
        if options.proxy == "toxiproxy" or options.toxiproxy is not None:
            try:
                address = stack.enter_context(toxiproxy_server(options.toxiproxy))
            except Blocked as error:
                return Batch(blocked=[str(error)])
            options = replace(options, proxy="toxiproxy", toxiproxy=address)
        batch = run_batch(wanted, options, progress)
        if batch.results and not batch.blocked:
            from lab.history.database import refresh

            progress.running("Loading the histories into DuckDB")
            with contextlib.suppress(KeyboardInterrupt, InputError):  # `sql` does, or reports, what is left
                refresh(options.store, table_rows, rules_digest())
    return batch
