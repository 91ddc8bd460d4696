"""`run` and `check`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from lab.cli.output import print_json
from lab.errors import InputError, unknown
from lab.history.store import Store
from lab.report.junit import junit_xml
from lab.report.terminal import console, print_outcome
from lab.runner.judging import judge_run
from lab.schedule.catalog import select
from lab.targets.openhands.target import DEFAULT_RELEASE
from lab.verdicts.contracts import contracts, controls
from lab.verdicts.exceptions import stale
from lab.verdicts.results import RunResult, outcome_of


def run(arguments: Namespace) -> int:
    words, control = arguments.scenarios, arguments.control
    if control is not None:
        if control not in controls():
            raise InputError(unknown("control", control, controls()))
        words = words or [controls()[control][1].scenario]
    scenarios = select(words, contracts())
    _write_junit(arguments.junit, b"")  # find out now, not after the runs, that it cannot be written

    from lab.cli.playing import play
    from lab.runner.batch import Wanted

    target = DEFAULT_RELEASE if arguments.target is None else arguments.target
    batch = play([Wanted(scenario=each, target=target, control=control) for each in scenarios], arguments)
    return _conclude(batch.results, batch.blocked, arguments)


def check(arguments: Namespace) -> int:
    return _conclude([judge_run(Store(Path(arguments.store)).find(arguments.run))], [], arguments)


def _conclude(results: Sequence[RunResult], blocked: Sequence[str], arguments: Namespace) -> int:
    outcome = outcome_of(results, strict=arguments.strict, blocked=blocked, stale=stale(results))
    if arguments.junit:
        _write_junit(arguments.junit, junit_xml(outcome, strict=arguments.strict))
    if arguments.json:
        print_json(outcome)
    else:
        print_outcome(console(), outcome)
    return outcome.exit_code


def _write_junit(file: str | None, xml: bytes) -> None:
    try:
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            with open(file, "wb" if xml else "ab") as out:
                out.write(xml)
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}") from None
