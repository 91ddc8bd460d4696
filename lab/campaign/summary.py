"""What a campaign came to. `Summary` is its report.json, and later campaigns read it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from lab.agents.planting import controls
from lab.agents.registry import adapter
from lab.campaign import corpus
from lab.campaign.ledger import FORMAT, Ledger, read_json
from lab.campaign.roster import Item
from lab.campaign.triage import Triaged, triage
from lab.explore import exploration
from lab.history.store import Store
from lab.runner.judging import kept_result
from lab.verdicts.exceptions import known_defects, stale
from lab.verdicts.following import Followed
from lab.verdicts.proofs import Proof, prove_control
from lab.verdicts.results import RunResult, Standing, Unjudged, Verdict, fixed_in, unjudged_in, verdict_of
from lab.verdicts.standings import standings

Played = list[tuple[Item, RunResult | None]]

_TREND_CAMPAIGNS = 30


class Entry(Struct, frozen=True):
    """One item of the roster."""

    id: str
    kind: str
    name: str
    target: str
    control: str | None
    verdict: Verdict
    run: str | None
    cause: str  # why it is blocked


class Tally(Struct, frozen=True):
    """One campaign in brief, and a row of the table `campaigns`."""

    campaign: str
    name: str
    targets: list[str]
    verdict: str
    runs: int
    blocked: int
    new: int
    regressed: int
    fixed: int
    unfixed: int


class Past(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    tally: Tally
    findings: list[Triaged]
    exceptions: list[str]  # all that this faultlab had


class Summary(Past, frozen=True, kw_only=True):
    verdict: Verdict
    exit_code: int
    blocked: list[str]
    roster: list[Entry]
    coverage: dict[str, dict[str, dict[str, int]]]  # contract, target, verdict: how many runs
    controls: list[Proof]
    reached: exploration.Reached | None
    added_exceptions: list[str]
    stale_exceptions: list[str]
    fixed: list[str] = []  # known defects; the findings have a state of their own
    unjudged: list[Unjudged] = []
    guarantees: tuple[Standing, ...] = ()
    trend: list[Tally]


def past_campaigns(store: Store, before: str = "~") -> list[Past]:
    return [read_json(each.report, Past) for each in Ledger.all(store) if each.id < before and each.report.exists()]


def played(ledger: Ledger) -> Played:
    done = ledger.done()
    return [
        (item, kept_result(ledger.store.run(done[item.id])) if item.id in done else None) for item in ledger.items()
    ]


def findings_of(ledger: Ledger, results: Played, past: Sequence[Past]) -> list[Triaged]:
    return triage(ledger.id, results, [each for one in past for each in one.findings], corpus.reproducers(ledger.store))


def summarise(
    ledger: Ledger, results: Played, troubles: Mapping[str, str], stopped: Sequence[str], *, strict: bool
) -> Summary:
    """Sum up a campaign. `stopped` says why the work ended early, if it did."""
    past, header = past_campaigns(ledger.store, ledger.id), ledger.header
    findings, proofs = findings_of(ledger, results, past), list(_proofs(results))
    otherwise = stopped[0] if stopped else "its worker was lost each time"
    roster = [_entry(ledger, item, run, troubles, otherwise) for item, run in results]
    plain = [run for item, run in results if run and not item.control]
    explored = [run for item, run in results if run and item.kind == "explore"]
    reached = exploration.reached(explored) if explored else None
    coverage: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for run in plain:
        for contract in run.contracts:
            coverage[contract.id][run.target]["known" if contract.known else contract.verdict] += 1
    causes = Counter(each.cause for each in roster if each.cause and not (each.control and each.run))
    blocked = [f"{count} of {len(roster)} runs: {cause}" for cause, count in causes.most_common()]
    blocked += [
        f"the control {each.name}: {each.detail}" for each in proofs if each.verdict == "blocked" and each.bad.run
    ]  # one that was not run is counted above
    blocked += [*(each for each in stopped if each not in causes), *(reached.shortfall if reached else ())]
    missed = any(each.verdict == "fail" for each in proofs)
    verdict = verdict_of(failed=missed or any(run.verdict == "fail" for run in plain), blocked=bool(blocked))
    states = Counter(each.state for each in findings if not each.advisory)
    counts = states["new"], states["regressed"], states["fixed"], states.total() - states["fixed"]
    tally = Tally(ledger.id, header.name, list(header.targets), verdict, len(roster), causes.total(), *counts)
    exceptions = [each.id for each in known_defects(adapter().data, None, header.known.text if header.known else None)]
    return Summary(
        verdict=verdict,
        exit_code=1 if missed or any(run.fails(strict=strict) for run in plain) else 3 if blocked else 0,
        blocked=blocked,
        guarantees=standings(plain, stopped),
        tally=tally,
        findings=findings,
        roster=roster,
        coverage={
            contract: {target: dict(n) for target, n in row.items()} for contract, row in sorted(coverage.items())
        },
        controls=proofs,
        reached=reached,
        exceptions=exceptions,
        added_exceptions=[each for each in exceptions if past and each not in past[-1].exceptions],
        stale_exceptions=stale(plain, adapter().data),
        fixed=list(fixed_in(plain)),
        unjudged=list(unjudged_in(plain)),
        trend=[*(each.tally for each in past), tally][-_TREND_CAMPAIGNS:],
    )


def _entry(ledger: Ledger, item: Item, run: RunResult | None, troubles: Mapping[str, str], otherwise: str) -> Entry:
    cause = troubles.get(item.id) or troubles.get(item.target) or otherwise
    if run and (item.kind != "sweep" or ledger.has_children(item)):
        cause = next(iter(run.reasons), "")
    verdict = verdict_of(failed=bool(run and run.verdict == "fail"), blocked=bool(cause))
    return Entry(item.id, item.kind, item.name, item.target, item.control, verdict, run.id if run else None, cause)


def _proofs(results: Played) -> Iterator[Proof]:
    twins = {(item.name, item.target): run for item, run in results if run and not item.control}
    for item, run in results:
        if item.control in controls() and item.control:
            contract, control = controls()[item.control]
            twin = twins.get((item.name, item.target))
            yield prove_control(control.name, Followed(contract.id, control.code), item.name, item.target, run, twin)
