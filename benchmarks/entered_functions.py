"""Which of the server's functions the shipped scenarios enter, and the `pull-request` roster that follows from it.

The roster is chosen greedily, by what a scenario adds for its cost on stock starts. First come the things that it
must have: each operation of the model, each kind of effect and of request, and each contract's own scenario.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

from lab.agents.openhands.target import DEFAULT_RELEASE
from lab.agents.planting import controls
from lab.explore import coverage
from lab.explore.code_coverage import entered_by, notes_of
from lab.history.store import RunFolder, Store
from lab.report.progress import ProgressDisplay
from lab.runner.batch import Options, Runner, Wanted
from lab.runner.judging import load
from lab.runner.pool import default_jobs
from lab.schedule.catalog import SHIPPED, select
from lab.verdicts.contracts import contracts
from lab.verdicts.proofs import past_bugs

GOALS = {
    "sdk/context/condenser/": 0.6,
    "sdk/hooks/": 0.6,
    "tools/task/": 0.6,
    "sdk/mcp/": 0.6,
    "agent_server/event_service.py": 0.8,
}
WORTH = {"must": 10_000, "bug": 100, "control": 30, "pair": 3, "function": 1}
STOCK_START_S, BUDGET_S = 15, 2 * 12 * 60  # two workers, with a fifth of the 15 minutes to spare


def play(folder):
    options = Options(store=Store(folder), jobs=default_jobs(), coverage="functions")
    with contextlib.closing(Runner(options, ProgressDisplay(0))) as runner:
        runner.play([Wanted(scenario=each) for each in select([], contracts())])
    return runner


def offer(result, functions):
    """What a run has for a roster, and what it costs."""
    name, history = result.scenario, load(RunFolder(Path(result.dir)))[1]
    pairs = set(coverage.pairs(history))
    musts = {op for _, op in pairs} | {request.actor for request in history.requests}
    musts |= {f"via {effect.via}" for effect in history.effects} | {"fails" for e in history.effects if e.fails}
    musts |= {contract.id for contract in contracts().values() if contract.scenario == name}
    has = {
        "must": musts,
        "bug": {bug.id for bug in past_bugs(SHIPPED).values() if bug.scenario == name},
        "control": {control.name for _, control in controls().values() if control.scenario == name},
        "pair": pairs,
        "function": functions,
    }
    cost_s = result.seconds + STOCK_START_S * len(history.servers)
    return {(kind, each) for kind, things in has.items() for each in things}, cost_s


def choose(offers):
    chosen, have, spent_s = [], set(), 0
    while fitting := [name for name in offers if name not in chosen and spent_s + offers[name][1] <= BUDGET_S]:
        name = max(fitting, key=lambda each: sum(WORTH[kind] for kind, _ in offers[each][0] - have) / offers[each][1])
        chosen.append(name)
        have |= offers[name][0]
        spent_s += offers[name][1]
    return sorted(chosen, key=lambda name: -offers[name][1]), have


def main():
    with tempfile.TemporaryDirectory() as scratch:
        runner = play(Path(sys.argv[1] if sys.argv[1:] else scratch))  # an argument keeps the runs
        functions = {each.place.removeprefix("openhands/") for each in runner.supplies.code(DEFAULT_RELEASE).functions}
        offers = {each.scenario: offer(each, notes_of(each).entered) for each in runner.results}
        seen = {place.removeprefix("openhands/") for place in entered_by(runner)}
    met = True
    for part, goal in {"": 0, **GOALS}.items():
        own = {each for each in functions if each.startswith(part)}
        met &= len(own & seen) >= goal * len(own)
        print(f"{part or 'all':32} {len(own & seen):5} of {len(own):4}  {len(own & seen) / len(own):4.0%}")
    roster, have = choose(offers)
    everything = set().union(*(has for has, _ in offers.values()))
    print("\n".join(f"  - {name}" for name in roster))
    for kind in WORTH:
        print(f"{kind}: {sum(each[0] == kind for each in have)} of {sum(each[0] == kind for each in everything)}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
