"""`bisect` and `relations`: the commands whose verdict comes from comparing runs."""

from argparse import Namespace
from collections.abc import Sequence

from packaging.version import Version

from lab.cli.options import check_names, followed, listed, one_scenario, release, target_of
from lab.cli.output import print_json, print_reasons_blocked
from lab.cli.play.playing import options_of, running
from lab.errors import InputError
from lab.explore import relations as metamorphic
from lab.explore.bisect import Bisector
from lab.report.terminal import STYLES, console, text
from lab.runner.batch import Runner
from lab.schedule.catalog import select
from lab.verdicts.contracts import contracts
from lab.verdicts.results import EXIT_CODES, verdict_of
from lab.verdicts.standings import standings


def bisect(arguments: Namespace) -> int:
    scenario, chosen = one_scenario(arguments.scenario), followed(arguments)
    good, bad = (release(f"--{name}", getattr(arguments, name)) for name in ("good", "bad"))
    if Version(good) == Version(bad):
        raise InputError("--good and --bad are the same release")
    if arguments.against is not None and (arguments.contract or arguments.code):
        raise InputError("--against does not go with --contract or --code")
    arguments.stock |= arguments.against is None  # the two ends of a comparison are played often enough to be forked
    with running(options_of(arguments)) as runner:
        bisector = Bisector(runner, scenario, good, bad)
        if arguments.against is None:
            bisector.bisect(chosen.contract if chosen else None, arguments.code)
        else:
            bisector.bisect_differences(arguments.against)
    found = bisector.found
    if found.release and not arguments.json:
        what = f"{found.contract} {found.code or ''}".rstrip()
        how = "broke in" if found.direction == "broke" else "was fixed in"
        if found.differences:
            what, how = "What the outside sees", "changed in"
        console().print(text((f"{what} {how} {found.release}", "bold"), f" (the release before is {found.before})"))
        for sentence in found.differences:
            console().print(text(f"  {sentence}"))
        if found.skipped:
            console().print(text(f"or in one of these between them, which are blocked: {', '.join(found.skipped)}"))
    return _conclude(runner, [], arguments, bisect=found)


def relations(arguments: Namespace) -> int:
    names = listed(arguments.only) or list(metamorphic.RELATIONS)
    check_names("relation", names, metamorphic.RELATIONS)
    scenarios = select(arguments.scenarios or [metamorphic.SCENARIO], contracts())
    found: list[metamorphic.Comparison] = []
    with running(options_of(arguments)) as runner:
        for scenario in scenarios:
            target = target_of(arguments)
            found += metamorphic.compare(runner, scenario, names, target, controls=arguments.controls)
    if not (found or runner.blocked):
        runner.blocked.append("none of these relations applies")
    if not arguments.json:
        for each in found:
            word = "caught" if each.control and each.verdict == "pass" else each.verdict
            head = f"{each.scenario}  {each.relation:<14}"
            console().print(text(head, (f"{word:<8}", STYLES[each.verdict]), each.detail))
    return _conclude(runner, [each.verdict for each in found], arguments, relations=found)


def _conclude(runner: Runner, verdicts: Sequence[str], arguments: Namespace, **more: object) -> int:
    verdict = verdict_of(failed="fail" in verdicts, blocked=bool(runner.blocked) or "blocked" in verdicts)
    said = {"verdict": verdict, "exit_code": EXIT_CODES[verdict], "blocked": runner.blocked}
    if arguments.json:
        print_json(said, more, guarantees=standings(runner.results, runner.blocked), runs=runner.results)
    else:
        print_reasons_blocked(runner.blocked)
    return EXIT_CODES[verdict]
