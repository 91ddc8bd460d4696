"""What the commands that play schedules have in common."""

import contextlib
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

import structlog

from lab.cli.options import baseline, upstream
from lab.conductor.toxiproxy_server import toxiproxy_server
from lab.errors import Blocked, InputError
from lab.history.store import Store
from lab.report.progress import ProgressDisplay
from lab.runner.batch import Options, Runner, Wanted
from lab.runner.judging import rules_digest, table_rows
from lab.runner.pool import default_jobs


def play(wanted: Sequence[Wanted], arguments: Namespace) -> Runner:
    with running(arguments, len(wanted) * getattr(arguments, "repeat", 1)) as runner:
        runner.play_all(wanted)
    return runner


@contextlib.contextmanager
def running(arguments: Namespace, total: int = 0, *, loads: bool = True) -> Iterator[Runner]:
    """Ctrl-C, and whatever blocks the work, end the `with` block and are noted in the runner's `blocked`.

    Without `loads`, the histories are left for `sql` to load when it needs them.
    """
    release, live = baseline(arguments), upstream(arguments)
    structlog.configure(logger_factory=structlog.WriteLoggerFactory(sys.stderr))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
            signal.signal(number, signal.default_int_handler)
    with ProgressDisplay(total) as progress, contextlib.ExitStack() as stack:
        address = getattr(arguments, "toxiproxy", None)
        if getattr(arguments, "proxy", "exact") == "toxiproxy" or address is not None:
            address = stack.enter_context(toxiproxy_server(address))
        options = Options(
            store=Store(Path(arguments.store)),
            baseline=release,
            python=arguments.python,
            stock=arguments.stock,
            proxy="toxiproxy" if address else "exact",
            toxiproxy=address,
            upstream=live,
            repeat=getattr(arguments, "repeat", 1),
            confined=getattr(arguments, "confined", False),
            known=getattr(arguments, "known", None),
            jobs=arguments.jobs or default_jobs(),
        )
        runner = Runner(options, progress)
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
