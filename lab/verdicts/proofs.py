"""Proofs that the oracles can fail: a violation that must show in one run, and must not in its twin."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from lab.verdicts.contracts import read_data
from lab.verdicts.following import Finding, Followed
from lab.verdicts.results import EXIT_CODES, FORMAT, RunResult, Standing, Verdict, verdict_of
from lab.verdicts.standings import standings


class PastBug(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    upstream: tuple[int, ...]  # issues and pull requests of the target
    what: str
    scenario: str
    contract: str
    code: str
    bad: str
    good: str


class Proof(Struct, frozen=True, kw_only=True):
    name: str  # of a control, or of a past bug
    contract: str
    code: str | None
    scenario: str
    verdict: Verdict
    detail: str  # the detecting observation, or what went wrong
    bad: Finding
    good: Finding
    bad_target: str
    good_target: str


class Proofs(Struct, frozen=True, kw_only=True):
    """What `controls` and `track-record` come to. Their runs are meant to fail, so the proofs give the verdict."""

    format: int = FORMAT
    verdict: Verdict
    exit_code: int
    blocked: tuple[str, ...]
    proofs: tuple[Proof, ...]
    guarantees: tuple[Standing, ...] = ()  # over all the runs, with their planted faults and past bugs
    runs: tuple[RunResult, ...]


@cache
def past_bugs(data: Path) -> dict[str, PastBug]:
    """Those in an adapter's folder."""
    file = data / "track-record.yaml"
    return {bug.id: bug for bug in read_data(file, tuple[PastBug, ...])} if file.exists() else {}


def prove_control(
    name: str, followed: Followed, scenario: str, target: str, planted: RunResult | None, plain: RunResult | None
) -> Proof:
    bad, good = followed.find(planted), followed.find(plain)
    verdict: Verdict
    if bad.state == "blocked" or good.state == "blocked":
        verdict, detail = "blocked", bad.detail if bad.state == "blocked" else f"without the control: {good.detail}"
    elif good.state == "shown":
        verdict, detail = "blocked", "the scenario fails that way without the control, so it proves nothing"
    elif bad.state == "clear":
        verdict, detail = "fail", f"the planted fault was not caught as {followed.code}"
    else:
        verdict, detail = "pass", bad.detail
    return _proof(name, followed, scenario, verdict, detail, (bad, target), (good, target))


def prove_past_bug(bug: PastBug, followed: Followed, on_bad: RunResult | None, on_good: RunResult | None) -> Proof:
    bad, good = followed.find(on_bad), followed.find(on_good)
    verdict: Verdict
    if bad.state == "clear":
        verdict, detail = "fail", f"it was not caught on {bug.bad}"
    elif good.state == "shown":
        verdict, detail = "fail", f"it also shows on {bug.good}: {good.detail}"
    elif bad.state == "blocked" or good.state == "blocked":
        verdict, detail = (
            "blocked",
            f"{bug.bad}: {bad.detail}" if bad.state == "blocked" else f"{bug.good}: {good.detail}",
        )
    else:
        verdict, detail = "pass", bad.detail
    return _proof(bug.id, followed, bug.scenario, verdict, detail, (bad, bug.bad), (good, bug.good))


def _proof(
    name: str,
    followed: Followed,
    scenario: str,
    verdict: Verdict,
    detail: str,
    bad: tuple[Finding, str],
    good: tuple[Finding, str],
) -> Proof:
    return Proof(
        name=name,
        contract=followed.contract,
        code=followed.code,
        scenario=scenario,
        verdict=verdict,
        detail=detail,
        bad=bad[0],
        good=good[0],
        bad_target=bad[1],
        good_target=good[1],
    )


def conclude(proofs: Sequence[Proof], runs: Sequence[RunResult], blocked: Sequence[str]) -> Proofs:
    reasons = tuple(blocked) or (() if proofs else ("nothing was selected",))
    verdicts = {proof.verdict for proof in proofs}
    verdict = verdict_of(failed="fail" in verdicts, blocked=bool(reasons) or "blocked" in verdicts)
    exit_code = EXIT_CODES[verdict]
    return Proofs(
        verdict=verdict,
        exit_code=exit_code,
        blocked=reasons,
        proofs=tuple(proofs),
        guarantees=standings(runs, reasons),
        runs=tuple(runs),
    )
