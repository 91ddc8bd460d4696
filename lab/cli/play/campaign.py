"""`campaign` and `promote`."""

import contextlib
import errno
from argparse import Namespace
from pathlib import Path

from lab.agents.registry import adapter
from lab.campaign import corpus, pages, summary
from lab.campaign.cluster import on_cluster
from lab.campaign.engine import Engine, locally
from lab.campaign.investigating import keep_reproducers
from lab.campaign.ledger import Header, Ledger
from lab.campaign.plan import find_file, read_plan
from lab.campaign.roster import roster
from lab.cli.destinations import write_output, writing
from lab.cli.options import baseline, quantity
from lab.cli.output import print_json, print_reasons_blocked, tell
from lab.cli.play.playing import options_of, running
from lab.errors import Blocked, InputError
from lab.explore.findings import Investigator
from lab.history.store import Store
from lab.history.text import write_json
from lab.report.junit import junit_xml
from lab.report.summary import print_fixed, print_unjudged
from lab.report.terminal import STYLES, console, near, text
from lab.schedule.shapes import LONG_DURATION
from lab.verdicts.contracts import own_contracts
from lab.verdicts.outcome import outcome_of
from lab.verdicts.results import RunResult, Skipped

_COPIES = {"html": "report.html", "markdown": "report.md", "junit": "junit.xml"}


def campaign(arguments: Namespace) -> int:
    store = Store(Path(arguments.store))
    budget_s = quantity("--budget", LONG_DURATION, arguments.budget)
    if other := next((each for each in Ledger.all(store) if each.header.adapter != adapter().name), None):
        # Its findings and its corpus would be taken for this agent's.
        raise InputError(
            f"the store {store.path} has campaigns of the adapter {other.header.adapter!r}; give another --store"
        )
    try:
        for option in _COPIES:
            write_output(getattr(arguments, option), b"")
        ledger = _unfinished(store, arguments) if arguments.resume else _begin(store, arguments)
        with ledger.held():
            return _run(ledger, budget_s or ledger.header.budget_s, arguments)
    except OSError as error:
        cure = ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cure = "; make room, as with `faultlab prune`, and then use --resume"
        raise Blocked(f"cannot write to the store {store.path}: {error.strerror}{cure}") from None


def _begin(store: Store, arguments: Namespace) -> Ledger:
    if not arguments.file:
        raise InputError("name a campaign or its file, or give --resume")
    file = find_file(arguments.file)
    plan = read_plan(file)
    targets = tuple(dict.fromkeys(arguments.target or plan.targets or [adapter().default_target]))
    kept = [(f"corpus/{each.name}", each.text) for each in corpus.reproducers(store).values()]
    skipped: list[Skipped] = []
    items = roster(plan, file.parent, targets, kept, skipped)
    header = Header(
        name=file.stem,
        about=plan.about,
        targets=targets,
        baseline=baseline(arguments),
        stock=arguments.stock,
        budget_s=plan.budget_s,
        known=arguments.known,
        adapter=adapter().name,
        own_contracts=own_contracts(),
        skipped=tuple(dict.fromkeys(skipped)),
    )
    store.create()
    return Ledger.create(store, header, items)


def _unfinished(store: Store, arguments: Namespace) -> Ledger:
    """Return the latest campaign of that name or id. Resuming one that has ended only writes its report again."""
    word = arguments.file and Path(arguments.file).stem
    found = [each for each in Ledger.all(store) if word in (None, each.id, each.header.name)]
    if not found:
        raise InputError(f"the store {store.path} has no campaign {word + ' ' if word else ''}to resume")
    ledger, header = found[-1], found[-1].header
    if arguments.target and tuple(dict.fromkeys(arguments.target)) != header.targets:
        raise InputError(f"campaign {ledger.id} is on {', '.join(header.targets)}; its roster cannot change")
    if arguments.known and arguments.known.text != (header.known and header.known.text):
        raise InputError(f"campaign {ledger.id} began with another list of known defects, which cannot change")
    if own_contracts() != header.own_contracts:
        began_with = ", ".join(header.own_contracts) or "none"
        raise InputError(f"campaign {ledger.id} began with other --contracts ({began_with}), which cannot change")
    return ledger


def _run(ledger: Ledger, budget_s: float | None, arguments: Namespace) -> int:
    arguments.baseline, arguments.stock = ledger.header.baseline, ledger.header.stock
    arguments.known = ledger.header.known
    with running(options_of(arguments)) as runner:
        runner.progress.say(f"Campaign {ledger.id}")
        engine = Engine(ledger, runner.progress, budget_s)
        cluster = arguments.scheduler and on_cluster(arguments.scheduler, ledger.id, runner.options.containment)
        with cluster or contextlib.nullcontext(locally(runner)) as player:
            engine.play(player)
        investigator = None if arguments.no_shrink else Investigator(runner, attempts=arguments.attempts)
        keep_reproducers(ledger, summary.played(ledger), investigator, lambda: not engine.out_of_time)
    ledger.recover()
    results = summary.played(ledger)
    stopped = [
        "interrupted; --resume does the rest" if each.startswith("interrupted") else each for each in runner.blocked
    ]
    if engine.out_of_time and not all(run for _, run in results):
        stopped.append("the time budget ran out; --resume does the rest")
    if runner.blocked:
        keep_reproducers(ledger, results, None, lambda: False)
    found = summary.summarise(ledger, results, engine.troubles, stopped, strict=arguments.strict)
    runs = [run for _, run in results if run]
    missed = [f"the control {each.name} was not detected" for each in found.controls if each.verdict == "fail"]
    outcome = outcome_of(
        [run for run in runs if not run.control],
        strict=arguments.strict,
        blocked=[*missed, *found.blocked],
        skipped=ledger.header.skipped,
    )
    write_json(ledger.report, found)
    made = (
        pages.as_html(found).encode(),
        pages.as_markdown(found).encode(),
        junit_xml(outcome, strict=arguments.strict),
    )
    for (option, name), content in zip(_COPIES.items(), made, strict=True):
        (ledger.path / name).write_bytes(content)
        write_output(getattr(arguments, option), content)
    if arguments.json:
        print_json(found, dir=str(ledger.path), runs=runs)
    else:
        _print(found, list(outcome.runs), ledger, verbose=arguments.verbose)
    return found.exit_code


def _print(found: summary.Summary, runs: list[RunResult], ledger: Ledger, *, verbose: bool) -> None:
    out = console()
    shown = [each for each in found.findings if not (each.advisory or (each.exception and each.shown))]
    for each in sorted(shown, key=lambda each: (each.state == "fixed", each.state == "unchecked")):
        style = STYLES["pass" if each.state == "fixed" else "blocked" if each.state == "unchecked" else "fail"]
        out.print(text((f"{each.state:<10}", style), each.signature, (f"  {each.shown} of {each.attempts}", "dim")))
        out.print(text(f"  {pages.NEXT_STEPS[each.next_step]}. {each.why}"))
    print_fixed(out, runs)
    print_unjudged(out, runs, verbose=verbose)
    for proof in (each for each in found.controls if each.verdict == "fail"):
        out.print(text(("missed", STYLES["fail"]), f": the control {proof.name}: {proof.detail}"))
    print_reasons_blocked(found.blocked[:20])
    out.print(text((pages.headline(found), "bold")))
    out.print(text("Report: ", (near(str(ledger.path / _COPIES["html"])), "cyan")))


def promote(arguments: Namespace) -> int:
    name, scenario = corpus.as_scenario(Store(Path(arguments.store)), arguments.finding)
    file = Path(arguments.to or f"{name}.yaml")
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as out:
            out.write(scenario)
    return tell(arguments, str(file), file=str(file.absolute()))
