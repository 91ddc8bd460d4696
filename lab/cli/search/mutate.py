"""`mutate`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lab.agents.features import playable
from lab.agents.optional.details import Project, details
from lab.agents.optional.packaging import PythonCode
from lab.agents.registry import adapter, require
from lab.cli.options import check_names, listed, target_of
from lab.cli.output import print_json, print_reasons_blocked
from lab.cli.play.playing import options_of, running
from lab.errors import InputError
from lab.history.store import Store
from lab.history.text import read_text
from lab.mutation.ledger import Ledger
from lab.mutation.mutants import mutants_of
from lab.mutation.trials import Standing, Trials
from lab.report.terminal import STYLES, console, text
from lab.schedule.catalog import select
from lab.schedule.document import MAX_FILE_BYTES, Problem, parse_document
from lab.schedule.shapes import pairs, scalar
from lab.verdicts.contracts import contracts

_COUNTED = ("caught", "survived", "not-reached")
_SHOWN_CHARS = 100


def mutate(arguments: Namespace) -> int:
    require(PythonCode, "mutate")
    project, target = details(adapter(), Project), target_of(arguments)
    scenarios = playable(select(arguments.scenarios or project.suite, contracts()), adapter())[0]
    scenarios = [scenario for scenario in scenarios if scenario.schedule.needs_server]
    harmless = _harmless(arguments.harmless) if arguments.harmless else {}
    options = options_of(arguments)
    options.store.create()
    options = replace(options, store=Store(options.store.path / "mutation"))  # such runs say nothing of the target
    options.store.create()
    trials, mutants = None, []
    with running(replace(options, coverage="lines"), loads=False) as runner:
        code = runner.supplies.code(target)
        mutants = mutants_of(code, listed(arguments.files) or project.core_files, arguments.seed)
        if only := listed(arguments.only):
            check_names("mutant", only, [mutant.id for mutant in mutants])
            mutants = [mutant for mutant in mutants if mutant.id in only]
        else:
            mutants = mutants[arguments.skip :][: arguments.mutants]
        if not (mutants and code.functions):
            raise InputError("no mutant is left to draw from these files")
        ledger = Ledger(options.store.path / f"{code.digest}.jsonl")
        trials = Trials(
            ledger,
            scenarios,
            target,
            root=Path(code.target.code),
            most=arguments.most,
            minutes=arguments.minutes,
            against=arguments.against,
        )
        trials.survey(runner)
    if trials and not runner.blocked:
        with running(options, loads=False) as runner:
            trials.play(runner, mutants)
    standings = [trials.standing(mutant, harmless.get(mutant.id)) for mutant in mutants] if trials else []
    return _conclude(standings, runner.blocked, arguments)


def _harmless(file: str) -> dict[str, str]:
    try:
        given = pairs(parse_document(read_text(Path(file), MAX_FILE_BYTES)), "the list of harmless mutants")
        reasons = {name: scalar(node, "a reason").strip() for name, node in given.values.items()}
        for name in (name for name, reason in reasons.items() if not reason):
            raise Problem(given.key_lines[name], f"{name} needs a reason")
    except Problem as problem:
        raise InputError(f"{file}:{problem.line}: {problem.cause}") from None
    return reasons


def _conclude(standings: Sequence[Standing], blocked: list[str], arguments: Namespace) -> int:
    """Report the mutants and return the exit code. The rate measures the lab, so no rate is a failure."""
    counts = Counter(each.fate for each in standings)
    if counts["not-played"]:
        blocked = [*blocked, f"{counts['not-played']} mutants are still to be played; the same command goes on"]
    counted = [each for each in standings if each.fate in _COUNTED]
    harmful = [each for each in counted if not each.harmless]
    rate, of_harmful = (counts["caught"] / len(part) if part else None for part in (counted, harmful))
    by_contracts = sum(bool(each.contract) for each in counted) / len(counted) if counted else None
    code = 3 if blocked else 0
    if arguments.json:
        rates = {"rate": rate, "rate_without_harmless": of_harmful, "rate_by_contracts": by_contracts}
        print_json(rates, exit_code=code, blocked=blocked, counts=counts, mutants=standings)
        return code
    out = console()
    for each in sorted(standings, key=lambda standing: (standing.fate, standing.file, standing.line)):
        if not arguments.verbose and (each.fate in ("caught", "not-played") or each.harmless):
            continue
        style = STYLES["pass" if each.fate == "caught" else "known"]
        out.print(text((each.fate.replace("-", " "), style), f"  {each.id}  {each.file}:{each.line}  {each.function}"))
        out.print(text((f"  {each.kind}: {each.before[:_SHOWN_CHARS]}", "dim")))
        if each.fate == "caught":
            by = f"{each.contract} {each.code}" if each.contract else "A difference"
            out.print(text(f"  {by} in {each.scenario}: {each.observation}"))
        elif each.harmless:
            out.print(text(f"  harmless: {each.harmless}"))
        elif each.fate == "survived":
            out.print(
                text(f"  played {each.played} of the {each.reached_by} scenarios that run it; {each.blocked} blocked")
            )
    print_reasons_blocked(blocked)
    said = ", ".join(f"{count} {fate.replace('-', ' ')}" for fate, count in counts.most_common())
    if rate is not None:
        said += f": {rate:.0%} caught"
    if of_harmful is not None and len(harmful) < len(counted):
        said += f", or {of_harmful:.0%} without the {len(counted) - len(harmful)} harmless"
    if arguments.against and by_contracts is not None:
        said += f"; the contracts alone caught {by_contracts:.0%}"
    out.print(text((said or "no mutant was made", "bold")))
    return code
