"""`model`."""

from argparse import Namespace

from lab.cli.options import target_of, write_junit
from lab.cli.play.outcome import conclude
from lab.cli.play.playing import options_of, running
from lab.explore.scenarios import scenario_of
from lab.packs.formal import alloy
from lab.packs.formal.agreement import Checked, checked
from lab.packs.formal.models import Model, select_models
from lab.report.terminal import STYLES, console, text
from lab.runner.batch import Wanted


def model(arguments: Namespace) -> int:
    models = select_models(arguments.models)
    write_junit(arguments)
    commands: dict[str, tuple[Model, alloy.Command]] = {}
    with running(options_of(arguments)) as runner:
        jar = alloy.install(runner.progress.say)
        for each in models:
            runner.progress.say(f"Checking {each.name}")
            found = alloy.execute(jar, each.text, each.name)
            commands |= {f"{each.name}/{command.name}": (each, command) for command in found}
        wanted = [
            Wanted(scenario=scenario_of(name, each.draft(command.trace.steps)), target=target_of(arguments))
            for name, (each, command) in commands.items()
            if command.trace and not command.trace.repaired
        ]
        runner.progress.plan(len(wanted))
        runner.play_all(wanted)
    results = {result.scenario: result for result in runner.results}
    checks = [checked(each, command, results.get(name)) for name, (each, command) in commands.items()]
    problems = [f"{check.model}/{check.command}: {problem}" for check in checks for problem in check.problems]
    if not arguments.json:
        for check in checks:
            verdict = ("  the server agrees", STYLES["pass"]) if check.run and not check.problems else ""
            console().print(text((f"{check.model}/{check.command}", "bold"), f"  {_finding(check)}", verdict))
    return conclude(runner.results, [*runner.blocked, *problems], arguments, more={"models": checks})


def _finding(check: Checked) -> str:
    if not check.found:
        return f"no {'counterexample' if check.kind == 'check' else 'trace'} within {check.bounds}"
    what = "counterexample" if check.kind == "check" else "trace"
    return f"{what}{' of the repaired design' if check.repaired else ''}: {', '.join(check.steps)}"
