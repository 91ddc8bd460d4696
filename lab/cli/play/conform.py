"""`conform`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from lab.agents.conformance import ADVICE, FILE_ADVICE, conformance_scenarios, decoder_flaws, reader_flaws
from lab.agents.decoder import Decoder
from lab.agents.features import playable
from lab.agents.registry import adapter, has_agent_file
from lab.cli.options import target_of
from lab.cli.output import print_json, print_reasons_blocked
from lab.cli.play.playing import options_of, running
from lab.errors import Blocked
from lab.history.journal import read_journal
from lab.history.store import RunFolder
from lab.report.terminal import STYLES, console, text
from lab.runner.batch import Wanted
from lab.translate.decoding import Decoding
from lab.verdicts.results import EXIT_CODES, RunResult, verdict_of
from lab.verdicts.standings import standings
from peers.clients.records import CallEnded, FrameReceived, SocketOpening


class Check(Struct, frozen=True):
    name: str
    about: str
    verdict: str  # pass, fail or skipped
    reasons: Sequence[str] = ()
    run: str | None = None
    advice: str = ""  # what to do if it failed


def conform(arguments: Namespace) -> int:
    named = {each.name: each for each in conformance_scenarios(adapter())}
    scenarios, skipped = playable(named.values(), adapter())
    checks = []
    with running(options_of(arguments), len(scenarios)) as batch:
        batch.supplies.install(target_of(arguments))
        try:
            batch.learn(target_of(arguments))
        except Blocked as error:
            checks, skipped = [_check("first-turn", "The agent starts, and one plain turn works.", [str(error)])], []
        else:
            batch.play_all([Wanted(scenario=each, target=target_of(arguments)) for each in scenarios])
    checks += [_of_run(run, named[run.scenario].schedule.about) for run in batch.results]
    checks += [Check(each.scenario, named[each.scenario].schedule.about, "skipped", [each.reason]) for each in skipped]
    checks.sort(key=lambda check: check.name)
    if batch.results and not has_agent_file():  # whose readers are the lab's own
        checks.append(_of_the_reader(batch.results))
    verdict = verdict_of(failed=any(each.verdict == "fail" for each in checks), blocked=bool(batch.blocked))
    code = EXIT_CODES[verdict]
    if arguments.json:
        outcome = {"adapter": adapter().name, "verdict": verdict, "exit_code": code, "blocked": batch.blocked}
        print_json(outcome, checks=checks, guarantees=standings(batch.results, batch.blocked), runs=batch.results)
    else:
        _print(checks, batch.results, batch.blocked)
    return code


def _of_run(run: RunResult, about: str) -> Check:
    """Judge a run by its expectations alone. What other contracts find may well be the agent's own fault."""
    unmet = [each.message for contract in run.contracts if contract.id == "EXPECT-001" for each in contract.violations]
    return _check(run.scenario, about, [*unmet, *run.reasons], run.id)


def _check(name: str, about: str, reasons: Sequence[str], run: str | None = None) -> Check:
    advice = (FILE_ADVICE if has_agent_file() else ADVICE).get(Path(name).name, "") if reasons else ""
    return Check(name, about, "fail" if reasons else "pass", reasons, run, advice)


def _of_the_reader(runs: Sequence[RunResult]) -> Check:
    answers, frames, passed = [], [], []
    for run in runs:
        transports, decoding = {}, Decoding(Decoder())
        entries = read_journal(RunFolder(Path(run.dir)).journal).entries
        passed.append([raw for each in entries if (raw := decoding.raw(each.seq, each.record))])
        for entry in entries:
            match entry.record:
                case CallEnded(body=body):
                    answers.append(body)
                case SocketOpening(transport=transport):
                    transports[entry.seq] = transport or ""
                case FrameReceived(socket=socket, text=frame):
                    frames.append((transports[socket], frame))
    flaws = reader_flaws(adapter(), answers, frames) + decoder_flaws(adapter(), passed)
    return _check("reader", "Any text can be read, and always in the same way.", flaws)


def _print(checks: Sequence[Check], runs: Sequence[RunResult], blocked: Sequence[str]) -> None:
    out = console()
    for check in checks:
        out.print(text((f"{check.verdict:<8}", STYLES.get(check.verdict, "dim")), f"{check.name}: {check.about}"))
        for reason in check.reasons:
            out.print(text(f"  {reason}"))
        if check.advice:
            out.print(text(f"  Next: {check.advice}"))
        if check.verdict == "fail" and check.run:
            out.print(text((f"  faultlab show {check.run}", "dim")))
    others = {each.signature: run.id for run in runs for each in run.violations if not each.known}
    for signature, run_id in others.items():
        if not signature.startswith("EXPECT-001/"):
            out.print(text(("note", STYLES["known"]), f": {signature} in {run_id}, by the agent or its adapter"))
    print_reasons_blocked(blocked)
    if has_agent_file() and runs and not blocked and all(each.verdict != "fail" for each in checks):
        out.print(text("The file fits the agent. Next: faultlab run"))
