"""Chooses a command's scenarios, and turns its runs into output and an exit code."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from lab.agents.features import playable
from lab.agents.optional.details import Project, details
from lab.agents.registry import adapter
from lab.cli.options import check_names, write_junit
from lab.cli.output import print_json
from lab.explore.scenarios import in_dialect
from lab.report.page import write_pages
from lab.report.summary import print_outcome
from lab.report.terminal import console, with_commands
from lab.schedule.catalog import Scenario, select
from lab.verdicts.contracts import contracts
from lab.verdicts.differences import Compared
from lab.verdicts.exceptions import stale
from lab.verdicts.following import Followed
from lab.verdicts.outcome import outcome_of
from lab.verdicts.results import RunResult, Skipped
from peers.provider.dialects import DIALECTS


def chosen_scenarios(arguments: Namespace) -> tuple[list[Scenario], list[Skipped]]:
    scenarios = select(arguments.scenarios or details(adapter(), Project).suite, contracts())
    if arguments.dialect:
        check_names("dialect", [arguments.dialect], DIALECTS)
        scenarios = [replace(in_dialect(each, arguments.dialect), named=each.named) for each in scenarios]
    return playable(scenarios, adapter())


def conclude(
    results: Sequence[RunResult],
    blocked: Sequence[str],
    arguments: Namespace,
    chosen: Followed | None = None,
    skipped: Sequence[Skipped] = (),
    more: dict[str, object] | None = None,
    compared: Compared | None = None,
) -> int:
    """Report the runs and return the exit code. `more` is added to the JSON."""
    outdated = stale([run for run in results if run.adapter == adapter().name], adapter().data)
    if chosen:
        results = list(map(chosen.required_in, results))
        arguments.strict = True  # a followed violation fails the command, known or not
    differences = compared.differences if compared else ()
    outcome = outcome_of(
        results, strict=arguments.strict, blocked=blocked, stale=outdated, skipped=skipped, differences=differences
    )
    write_pages(results, strict=arguments.strict)
    if chosen:
        outcome = chosen.decide(outcome)
    outcome = structs.replace(outcome, guarantees=with_commands(outcome.guarantees, results))
    write_junit(arguments, outcome)
    if arguments.json:
        print_json(outcome, more or {}, compared or {})
    else:
        print_outcome(console(), outcome, strict=arguments.strict, verbose=arguments.verbose, compared=compared)
    return outcome.exit_code
