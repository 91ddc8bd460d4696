"""`conform`."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from lab.agents.conformance import reader_flaws
from lab.agents.driving import Driven
from lab.agents.features import playable
from lab.agents.registry import adapter
from lab.cli.options import target_of
from lab.cli.output import print_json
from lab.cli.play.playing import options_of, play
from lab.errors import InputError
from lab.history.journal import read_journal
from lab.history.store import RunFolder
from lab.report.terminal import STYLES, console, text
from lab.runner.batch import Wanted
from lab.schedule.catalog import SHIPPED, select
from lab.verdicts.contracts import contracts
from lab.verdicts.results import FORMAT, RunResult
from lab.verdicts.standings import standings
from peers.clients.records import CallEnded, FrameReceived, SocketOpening


class Check(Struct, frozen=True):
    name: str
    about: str
    verdict: str  # pass, fail or skipped
    reasons: Sequence[str] = ()
    run: str | None = None


def conform(arguments: Namespace) -> int:
    if isinstance(adapter(), Driven):
        raise InputError(
            f"conform checks an adapter that reads a stream; for {adapter().name!r}, run the family portable"
        )
    found = select([str(SHIPPED / "conformance")], contracts())
    named = {(name := f"conformance/{Path(each.name).stem}"): replace(each, name=name) for each in found}
    scenarios, skipped = playable(named.values(), adapter())
    batch = play([Wanted(scenario=each, target=target_of(arguments)) for each in scenarios], options_of(arguments))
    checks = [_of_run(run, named[run.scenario].schedule.about) for run in batch.results]
    checks += [Check(each.scenario, named[each.scenario].schedule.about, "skipped", [each.reason]) for each in skipped]
    checks.sort(key=lambda check: check.name)
    if batch.results:
        checks.append(_of_the_reader(batch.results))
    code = 1 if any(each.verdict == "fail" for each in checks) else 3 if batch.blocked else 0
    if arguments.json:
        verdict = {0: "pass", 1: "fail", 3: "blocked"}[code]
        outcome = {"verdict": verdict, "exit_code": code, "blocked": batch.blocked, "checks": checks}
        outcome["guarantees"] = standings(batch.results, batch.blocked)
        print_json({"format": FORMAT, "adapter": adapter().name, **outcome, "runs": batch.results})
    else:
        _print(checks, batch.results, batch.blocked)
    return code


def _of_run(run: RunResult, about: str) -> Check:
    """The schedule's expectations are the check. What other contracts find may well be the agent's own fault."""
    unmet = [each.message for contract in run.contracts if contract.id == "EXPECT-001" for each in contract.violations]
    reasons = [*unmet, *run.reasons]
    return Check(run.scenario, about, "fail" if reasons else "pass", reasons, run.id)


def _of_the_reader(runs: Sequence[RunResult]) -> Check:
    answers, frames = [], []
    for run in runs:
        transports = {}
        for entry in read_journal(RunFolder(Path(run.dir)).journal).entries:
            match entry.record:
                case CallEnded(body=body):
                    answers.append(body)
                case SocketOpening(transport=transport):
                    transports[entry.seq] = transport or ""
                case FrameReceived(socket=socket, text=frame):
                    frames.append((transports[socket], frame))
    flaws = reader_flaws(adapter(), answers, frames)
    return Check("reader", "Any text can be read, and always in the same way.", "fail" if flaws else "pass", flaws)


def _print(checks: Sequence[Check], runs: Sequence[RunResult], blocked: Sequence[str]) -> None:
    out = console()
    for check in checks:
        out.print(text((f"{check.verdict:<8}", STYLES.get(check.verdict, "dim")), f"{check.name}: {check.about}"))
        for reason in check.reasons:
            out.print(text(f"  {reason}"))
        if check.verdict == "fail" and check.run:
            out.print(text((f"  faultlab show {check.run}", "dim")))
    others = {each.signature: run.id for run in runs for each in run.violations if not each.known}
    for signature, run_id in others.items():
        if not signature.startswith("EXPECT-001/"):
            out.print(text(("note", STYLES["known"]), f": {signature} in {run_id}, by the agent or its adapter"))
    for reason in blocked:
        out.print(text(("blocked", STYLES["blocked"]), f": {reason}"))
