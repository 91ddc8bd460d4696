"""How each guarantee stands after some runs."""

from collections.abc import Sequence

from lab.history.capabilities import FEATURES
from lab.oracles.shared.situations import SITUATIONS
from lab.verdicts.contracts import contracts, guarantee_of, harm_of
from lab.verdicts.guarantees import GUARANTEES
from lab.verdicts.results import ContractResult, RunResult, Standing, ViolationResult
from lab.verdicts.signatures import kind_of

_MOST_FAULTS = 4


def standings(runs: Sequence[RunResult], unplayed: Sequence[str] = ()) -> tuple[Standing, ...]:
    """Return all twelve. `unplayed` are the reasons why some runs were never made; then nothing is said to hold."""
    broken: dict[str | None, list[tuple[RunResult, ViolationResult]]] = {}
    for run in runs:
        for violation in run.violations:
            if not violation.advisory:
                broken.setdefault(guarantee_of(*kind_of(violation.signature)), []).append((run, violation))
    return tuple(
        _broken(name, broken[name]) if name in broken else _unbroken(name, runs, unplayed) for name in GUARANTEES
    )


def tests_of(contract: ContractResult, guarantee: str | None) -> list[str] | None:
    """Return the faults under which a contract's run tested a guarantee, or None if it did not test it."""
    manifest = contracts().get(contract.id)
    tested = [
        situations
        for code, situations in contract.exercised.items()
        if manifest
        and guarantee_of(contract.id, code) == guarantee
        and not manifest.is_advisory(f"{contract.id}/{code}")
    ]
    faults = [name for situations in tested for name in situations if name in SITUATIONS and SITUATIONS[name].is_fault]
    if guarantee and GUARANTEES[guarantee].needs_fault:
        return faults or None
    return faults if tested else None


def _broken(name: str, found: Sequence[tuple[RunResult, ViolationResult]]) -> Standing:
    def gravest_first(pair: tuple[RunResult, ViolationResult]) -> tuple[object, ...]:
        run, violation = pair
        # Of two stories, that of a crash is what most people came for, and then the shorter is the plainer.
        story = (bool(violation.sentence) and "after=kill" not in violation.signature, len(violation.sentence))
        return violation.known, -harm_of(*kind_of(violation.signature)), violation.unpromised, story, run.scenario

    first, violation = min(found, key=gravest_first)
    others = len({run.scenario for run, _ in found}) - 1
    where = first.scenario + (f" and {others} more" if others else "")
    return Standing(
        id=name,
        state="broken",
        summary=f"{violation.sentence or violation.message} Seen in {where}.",
        remedy=GUARANTEES[name].remedy,
        known=all(each.known for _, each in found),
        promised=any(not each.unpromised for _, each in found),
        runs=tuple(dict.fromkeys([first.id, *(run.id for run, _ in found)])),
    )


def _unbroken(name: str, runs: Sequence[RunResult], unplayed: Sequence[str]) -> Standing:
    guarantee = GUARANTEES[name]
    tested: dict[str, RunResult] = {}
    faults: set[str] = set()
    promised, testers = False, set()
    for run in runs:
        for contract in run.contracts:
            if (under := tests_of(contract, name)) is not None:
                tested[run.id] = run
                faults.update(under)
                promised |= contract.promised
                testers.add(contract.id)

    def not_tested(summary: str) -> Standing:
        return Standing(id=name, state="not-tested", summary=summary, promised=promised, runs=tuple(tested))

    blocked = [run for run in runs if run.is_blocked]
    if unplayed:
        return not_tested(f"Not all was played: {unplayed[0]}.")
    if guarantee.main_contracts and runs and not any(_may_test(each, name, runs) for each in guarantee.main_contracts):
        return not_tested(f"It takes {guarantee.takes}.")
    if unfinished := [run for run in blocked if run.id in tested]:
        return not_tested(f"A run that tests it was blocked: {unfinished[0].scenario}.")
    doubt = f" {_runs(len(blocked))} that might have tested it could not be finished." if blocked else ""
    if not tested:
        return not_tested(f"No run had {guarantee.test}.{doubt}")
    if guarantee.main_contracts and testers.isdisjoint(guarantee.main_contracts):
        return not_tested(f"It takes {guarantee.takes}.")
    words = [situation.words for each, situation in SITUATIONS.items() if each in faults]
    if len(words) > _MOST_FAULTS:
        words = [*words[: _MOST_FAULTS - 1], f"{len(words) - _MOST_FAULTS + 1} more kinds of fault"]
    listed = " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
    kept = kept_in(name, runs)
    summary = f"{kept} in {_runs(len(tested))}" + (f", with {listed}." if listed else ".")
    return Standing(id=name, state="held", summary=summary + doubt, promised=promised, runs=tuple(tested))


def kept_in(name: str, runs: Sequence[RunResult]) -> str:
    """Return what was seen of a guarantee that held. An agent with only a shell cannot keep a model from repeating."""
    if name == "acts-once" and any(each.code == "repeated-by-model" for run in runs for each in run.violations):
        return "The agent repeated nothing, though a model in doubt called again,"
    return GUARANTEES[name].kept


def _may_test(name: str, guarantee: str, runs: Sequence[RunResult]) -> bool:
    """Return whether a contract can test a guarantee on this agent. Its codes for that may all need some feature."""
    codes = {code: each for code, each in contracts()[name].codes.items() if guarantee_of(name, code) == guarantee}
    if all(set(each.needs) & set(FEATURES) for each in codes.values()):
        return any(codes.keys() & each.exercised for run in runs for each in run.contracts if each.id == name)
    return any(name not in run.unjudged for run in runs)


def _runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count} runs"
