"""`compare`."""

from argparse import Namespace
from pathlib import Path

from lab import plugins
from lab.agents.features import playable
from lab.agents.optional.details import Project, details
from lab.agents.registry import LIBRARIES, SHIPPED_ADAPTERS, adapter
from lab.cli import settings
from lab.cli.destinations import writing
from lab.cli.options import load_plugins, write_junit
from lab.cli.output import print_json
from lab.cli.play.playing import options_of, play
from lab.errors import InputError
from lab.history.text import write_json
from lab.report.findings import print_matrix
from lab.report.summary import print_blocked, print_counts, print_new, state_of
from lab.report.table.columns import column_of
from lab.report.table.pages import write_table
from lab.report.terminal import console, near, text
from lab.report.text import counted
from lab.runner.batch import Wanted
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts
from lab.verdicts.guarantees import GUARANTEES
from lab.verdicts.outcome import outcome_of
from lab.verdicts.results import FORMAT, RunResult, Skipped


def compare(arguments: Namespace) -> int:
    if arguments.adapter not in (None, settings.read_settings().get("adapter")):
        raise InputError("compare takes its agents from --adapters, as in --adapters codex,gemini")
    scenarios, agents = select(arguments.scenarios or ["portable"], contracts()), _agents(arguments)
    folder = Path(arguments.out or Path(arguments.store, "comparison"))
    with writing(folder):
        (folder / "runs").mkdir(parents=True, exist_ok=True)
    write_junit(arguments)
    runs: list[RunResult] = []
    skipped: list[Skipped] = []
    columns, blocked = [], []
    interrupted = False
    for chosen, target in agents:
        with plugins.using(chosen):
            kept, left_out = playable(scenarios, adapter())
            results: list[RunResult] = []
            if not interrupted:
                batch = play([Wanted(scenario=each, target=target) for each in kept], options_of(arguments))
                results, interrupted = batch.results, any(each.startswith("interrupted") for each in batch.blocked)
                blocked += [f"{adapter().name}: {reason}" for reason in batch.blocked]
                left_out += batch.skipped
            kept = [each for each in kept if all(each.name != one.scenario for one in left_out)]
            columns.append(column_of(results, target, folder, kept))
        runs += results
        skipped += left_out
    outcome = outcome_of(runs, strict=arguments.strict, blocked=blocked, skipped=skipped)
    write_json(folder / "matrix.json", {"format": FORMAT, "matrix": columns})
    write_table(columns, folder)
    write_junit(arguments, outcome)
    if arguments.json:
        print_json(outcome, matrix=columns, dir=str(folder.absolute()))
        return outcome.exit_code
    out = console()
    cells = {(column.name, each.id): state_of(each)[0] for column in columns for each in column.guarantees}
    print_matrix(out, "Agent", [each.name for each in columns], list(GUARANTEES), cells)
    for column in columns:
        if column.not_played:
            out.print(text(f"Not played on {column.name}: {counted(len(column.not_played), 'schedule')}"))
    print_blocked(out, runs)
    print_new(out, runs)
    print_counts(out, outcome, verbose=arguments.verbose)
    out.print(text("Matrix: ", (near(str(folder / "matrix.html")), "cyan"), ", with .md and .json beside it"))
    return outcome.exit_code


def _agents(arguments: Namespace) -> list[tuple[plugins.Plugins, str]]:
    """Load each agent, to refuse a bad one early. A command may hold commas, so `acp=COMMAND` is never split."""
    given = arguments.adapters or [*LIBRARIES, *(name for name in SHIPPED_ADAPTERS if name not in ("acp", *LIBRARIES))]
    words = [word.strip() for each in given for word in ([each] if each.startswith("acp=") else each.split(","))]
    agents = []
    for name, _, target in (word.partition("=") for word in dict.fromkeys(words)):
        with plugins.using(chosen := plugins.chosen(name, plugins.in_force().contracts)):
            load_plugins(arguments)
            targets = [target] if target else details(adapter(), Project).rows() or [adapter().default_target]
            agents += [(chosen, each) for each in targets]
    return agents
