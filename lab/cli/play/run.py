"""`run` and `check`."""

from argparse import Namespace
from pathlib import Path

from lab.agents.optional.controls import Controls
from lab.agents.planting import controls
from lab.agents.registry import require
from lab.cli.options import check_names, followed, target_of, write_junit
from lab.cli.play.outcome import chosen_scenarios, conclude
from lab.errors import InputError
from lab.history.store import Store
from lab.runner.judging import recheck


def run(arguments: Namespace) -> int:
    if arguments.control is not None:
        require(Controls, "--control")
        check_names("control", [arguments.control], controls())
        arguments.scenarios = arguments.scenarios or [controls()[arguments.control][1].scenario]
    if arguments.upstream and not arguments.scenarios:
        raise InputError("--upstream needs a scenario to be named: each run may spend up to --max-requests")
    if arguments.code and not arguments.contract:
        raise InputError("--code goes with --contract")
    if arguments.against is not None and (arguments.watch or arguments.upstream or arguments.contract):
        raise InputError("--against does not go with --watch, --upstream or --contract")
    scenarios, skipped = chosen_scenarios(arguments)
    chosen = followed(arguments)
    write_junit(arguments)
    if arguments.watch:
        from lab.cli.play.watch import watch

        return watch(arguments)

    from lab.cli.play.coverage import coverage_of, prepare_coverage, show_coverage
    from lab.cli.play.playing import options_of, running
    from lab.runner.batch import Wanted

    wanted = [Wanted(scenario=each, target=target_of(arguments), control=arguments.control) for each in scenarios]
    compared = None
    with running(options_of(arguments), len(wanted) * arguments.repeat) as runner:
        prepare_coverage(runner, arguments)
        if arguments.against is None:
            runner.play_all(wanted)
        else:
            from lab.explore.against.comparing import play_against

            compared = play_against(runner, wanted, arguments.against)
    more = show_coverage(coverage_of(runner, arguments), arguments)
    return conclude(runner.results, runner.blocked, arguments, chosen, [*skipped, *runner.skipped], more, compared)


def check(arguments: Namespace) -> int:
    return conclude([recheck(Store(Path(arguments.store)).find(arguments.run), arguments.known)], [], arguments)
