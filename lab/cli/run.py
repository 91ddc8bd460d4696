"""`run` and `check`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from lab.cli.options import check_names, followed, write_junit
from lab.cli.output import print_json
from lab.errors import InputError, unknown
from lab.explore.scenarios import in_dialect
from lab.history.store import Store
from lab.report.page import write_pages
from lab.report.summary import print_outcome
from lab.report.terminal import console
from lab.runner.judging import recheck
from lab.schedule.catalog import select
from lab.targets.openhands.target import DEFAULT_RELEASE
from lab.verdicts.contracts import contracts, controls
from lab.verdicts.exceptions import stale
from lab.verdicts.following import Followed
from lab.verdicts.results import RunResult, outcome_of
from peers.provider.dialects import DIALECTS


def run(arguments: Namespace) -> int:
    words, control = arguments.scenarios, arguments.control
    if control is not None:
        if control not in controls():
            raise InputError(unknown("control", control, controls()))
        words = words or [controls()[control][1].scenario]
    if arguments.upstream and not words:
        raise InputError("--upstream needs a scenario to be named: each run may spend up to --max-requests")
    scenarios = select(words, contracts())
    if arguments.dialect:
        check_names("dialect", [arguments.dialect], DIALECTS)
        scenarios = [in_dialect(each, arguments.dialect) for each in scenarios]
    chosen = followed(arguments)
    if arguments.code and not chosen:
        raise InputError("--code goes with --contract")
    write_junit(arguments)

    from lab.cli.playing import play
    from lab.runner.batch import Wanted

    target = DEFAULT_RELEASE if arguments.target is None else arguments.target
    batch = play([Wanted(scenario=each, target=target, control=control) for each in scenarios], arguments)
    return conclude(batch.results, batch.blocked, arguments, chosen)


def check(arguments: Namespace) -> int:
    return conclude([recheck(Store(Path(arguments.store)).find(arguments.run), arguments.known)], [], arguments)


def conclude(
    results: Sequence[RunResult], blocked: Sequence[str], arguments: Namespace, chosen: Followed | None = None
) -> int:
    outcome = outcome_of(results, strict=arguments.strict, blocked=blocked, stale=stale(results))
    write_pages(results)
    if chosen:
        outcome = chosen.decide(outcome)
    write_junit(arguments, outcome)
    if arguments.json:
        print_json(outcome)
    else:
        print_outcome(console(), outcome)
    return outcome.exit_code
