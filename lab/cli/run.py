"""`run` and `check`."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from lab.cli.options import check_names, followed, target_of, write_junit
from lab.cli.output import print_json
from lab.errors import InputError
from lab.explore.scenarios import in_dialect
from lab.history.store import Store
from lab.report.page import write_pages
from lab.report.summary import print_outcome
from lab.report.terminal import console
from lab.runner.judging import recheck
from lab.schedule.catalog import Scenario, select
from lab.targets.extras import Controls, refinements
from lab.targets.features import playable
from lab.targets.registry import adapter, require
from lab.verdicts.contracts import contracts, controls
from lab.verdicts.exceptions import stale
from lab.verdicts.following import Followed
from lab.verdicts.outcome import outcome_of
from lab.verdicts.results import RunResult, Skipped
from peers.provider.dialects import DIALECTS


def run(arguments: Namespace) -> int:
    if arguments.control is not None:
        require(Controls, "--control")
        check_names("control", [arguments.control], controls())
        arguments.scenarios = arguments.scenarios or [controls()[arguments.control][1].scenario]
    if arguments.upstream and not arguments.scenarios:
        raise InputError("--upstream needs a scenario to be named: each run may spend up to --max-requests")
    if arguments.code and not arguments.contract:
        raise InputError("--code goes with --contract")
    scenarios, skipped = chosen_scenarios(arguments)
    chosen = followed(arguments)
    write_junit(arguments)
    if arguments.watch:
        from lab.cli.watch import watch

        return watch(arguments)

    from lab.cli.coverage import coverage_of, prepare_coverage, show_coverage
    from lab.cli.playing import options_of, running
    from lab.runner.batch import Wanted

    wanted = [Wanted(scenario=each, target=target_of(arguments), control=arguments.control) for each in scenarios]
    with running(options_of(arguments), len(wanted) * arguments.repeat) as runner:
        prepare_coverage(runner, arguments)
        runner.play_all(wanted)
    more = show_coverage(coverage_of(runner, arguments), arguments)
    return conclude(runner.results, runner.blocked, arguments, chosen, skipped, more)


def chosen_scenarios(arguments: Namespace) -> tuple[list[Scenario], list[Skipped]]:
    scenarios = select(arguments.scenarios or refinements(adapter()).suite, contracts())
    if arguments.dialect:
        check_names("dialect", [arguments.dialect], DIALECTS)
        scenarios = [replace(in_dialect(each, arguments.dialect), named=each.named) for each in scenarios]
    return playable(scenarios, adapter())


def check(arguments: Namespace) -> int:
    return conclude([recheck(Store(Path(arguments.store)).find(arguments.run), arguments.known)], [], arguments)


def conclude(
    results: Sequence[RunResult],
    blocked: Sequence[str],
    arguments: Namespace,
    chosen: Followed | None = None,
    skipped: Sequence[Skipped] = (),
    more: dict[str, object] | None = None,
) -> int:
    """`more` is added to the JSON."""
    outdated = stale([run for run in results if run.adapter == adapter().name], adapter().data)
    if chosen:
        results = list(map(chosen.required_in, results))
        arguments.strict = True  # a followed violation fails the command, known or not
    outcome = outcome_of(results, strict=arguments.strict, blocked=blocked, stale=outdated, skipped=skipped)
    write_pages(results, strict=arguments.strict)
    if chosen:
        outcome = chosen.decide(outcome)
    write_junit(arguments, outcome)
    if arguments.json:
        print_json(msgspec.structs.asdict(outcome) | (more or {}))
    else:
        print_outcome(console(), outcome, strict=arguments.strict, verbose=arguments.verbose)
    return outcome.exit_code
