"""What each finding's state is, against all earlier campaigns of the store, and what to do about it."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct, convert

from lab.agents.registry import adapter
from lab.campaign.corpus import Reproducer
from lab.campaign.roster import Item, digest_of
from lab.explore.findings import name_of
from lab.history.database import in_memory, lay_out
from lab.verdicts.contracts import harm_of
from lab.verdicts.exceptions import known_defects
from lab.verdicts.following import Followed
from lab.verdicts.proofs import past_bugs
from lab.verdicts.results import RunResult
from lab.verdicts.signatures import covers

STATES = ("regressed", "new", "flaky", "open", "known", "unchecked", "fixed")
_OF_THE_LAB = ("EXPECT-001", "MODEL-001")
_MOST_RUNS_KEPT = 3


class Triaged(Struct, kw_only=True):
    """One finding in one campaign. Its fields are public, and are the table `findings`."""

    campaign: str
    signature: str
    name: str = ""
    state: str = ""
    message: str = ""
    exception: str | None = None
    advisory: bool = False
    shown: int = 0  # in so many
    attempts: int = 0  # of the runs of the schedules that showed it
    first_target: str = ""
    last_target: str = ""
    fixed_in: str | None = None
    runs: list[str] = []
    harm: int = 0
    next_step: str = ""
    why: str = ""
    similar: list[str] = []
    brief: str | None = None


class _Sighting(Struct):
    """A run, with each signature that it showed, or with none."""

    place: int
    run: str
    schedule: str
    target: str
    size: int
    blocked: bool
    signature: str | None = None
    message: str = ""
    exception: str | None = None
    advisory: bool = False


_NOW = f"""
WITH tried AS (SELECT schedule, target, count(DISTINCT run) FILTER (NOT blocked OR signature IS NOT NULL) AS runs
               FROM seen GROUP BY ALL),
     showing AS (SELECT DISTINCT signature, schedule, target FROM seen WHERE signature IS NOT NULL),
     chances AS (SELECT signature, sum(runs)::BIGINT AS attempts
                 FROM showing JOIN tried USING (schedule, target) GROUP BY ALL)
SELECT signature, count(DISTINCT run) AS shown, any_value(attempts) AS attempts, arg_min(message, place) AS message,
       CASE WHEN count(exception) = count(*) THEN min(exception) END AS exception, bool_and(advisory) AS advisory,
       arg_min(target, place) AS first_target, arg_max(target, place) AS last_target,
       list(run ORDER BY blocked, exception IS NOT NULL, size, place)[:{_MOST_RUNS_KEPT}] AS runs
FROM seen JOIN chances USING (signature) GROUP BY signature
"""
_BEFORE = "SELECT * FROM earlier QUALIFY row_number() OVER (PARTITION BY signature ORDER BY campaign DESC) = 1"


def triage(
    campaign: str,
    played: Sequence[tuple[Item, RunResult | None]],
    earlier: Sequence[Triaged],
    corpus: Mapping[str, Reproducer],
) -> list[Triaged]:
    """Return the findings, the most pressing first. A run under a control shows nothing about the target."""
    played = [(item, run) for item, run in played if not item.control]
    with in_memory() as database:
        lay_out(database, "seen", _Sighting, list(_sightings(played)))
        lay_out(database, "earlier", Triaged, earlier)

        def rows(query: str) -> dict[str, Triaged]:
            result = database.execute(query)
            names = [column[0] for column in result.description]
            found = (
                convert({"campaign": campaign, **dict(zip(names, row, strict=True))}, Triaged)
                for row in result.fetchall()
            )
            return {each.signature: each for each in found}

        now, before = rows(_NOW), rows(_BEFORE)
    for each in now.values():
        _place(each, before.get(each.signature) or _before_sharpening(each.signature, before))
    by_schedule: dict[str, list[RunResult | None]] = {}
    for item, run in played:
        by_schedule.setdefault(item.digest, []).append(run)
    shown = list(now)
    for signature, last in before.items():
        if not any(covers(signature, each) for each in shown) and last.state != "fixed" and not last.advisory:
            runs = by_schedule.get(digest_of(corpus[signature].text), []) if signature in corpus else []
            now[signature] = _absent(last, campaign, runs)
    fixed = [each for each in (*before.values(), *now.values()) if each.state == "fixed"]
    for each in now.values():
        _advise(each, corpus.get(each.signature), fixed)
    return sorted(now.values(), key=_rank)


def _sightings(played: Iterable[tuple[Item, RunResult | None]]) -> Iterable[_Sighting]:
    for place, (item, run) in enumerate(played):
        if run:
            where = (place, run.id, item.digest, run.target, len(item.text), run.is_blocked)
            yield _Sighting(*where)
            for each in {v.signature: v for contract in run.contracts for v in reversed(contract.violations)}.values():
                yield _Sighting(*where, each.signature, each.message, each.exception, each.advisory)


def _before_sharpening(signature: str, before: Mapping[str, Triaged]) -> Triaged | None:
    """Return the same finding from a faultlab whose oracle told fewer circumstances."""
    return next((last for old, last in before.items() if covers(old, signature)), None)


def _place(finding: Triaged, last: Triaged | None) -> None:
    finding.first_target = last.first_target if last else finding.first_target
    if last and last.state == "fixed":
        finding.state, finding.fixed_in = "regressed", last.fixed_in
    elif not (finding.exception or (last and not last.exception)):  # one that is no longer excused is new too
        finding.state = "new"
    else:
        finding.state = "flaky" if finding.shown < finding.attempts else "known" if finding.exception else "open"


def _absent(last: Triaged, campaign: str, runs: Sequence[RunResult | None]) -> Triaged:
    """Mark a finding that did not show. It is fixed only if every run of its reproducer could have shown it."""
    followed = Followed(*last.signature.split("/")[:2])
    seen = [followed.find(run) for run in runs]
    doubt = next((each.detail for each in seen if each.state != "clear"), "" if seen else "it has no reproducer here")
    last.campaign, last.shown, last.attempts = campaign, 0, len(seen)
    last.state, last.why = (
        ("unchecked", f"It did not show, and its reproducer proves nothing: {doubt}") if doubt else ("fixed", "")
    )
    last.fixed_in = None if doubt else ", ".join(dict.fromkeys(run.target for run in runs if run))
    return last


def _advise(finding: Triaged, reproducer: Reproducer | None, fixed: Sequence[Triaged]) -> None:
    contract, code = kind = finding.signature.split("/")[:2]
    tried = reproducer.reproduction if reproducer else None
    finding.name, finding.brief = name_of(finding.signature), reproducer.brief if reproducer else None
    finding.harm = 0 if finding.advisory else harm_of(*kind)
    alike = [
        e.id
        for e in known_defects(adapter().data)
        if any(each.split("/")[:2] == kind for each in (*e.signatures, *e.also))
    ]
    finding.similar = [
        *(
            f"{bug.id}, fixed in {bug.good}"
            for bug in past_bugs(adapter().data).values()
            if [bug.contract, bug.code] == kind
        ),
        *dict.fromkeys(
            f"{e.name}, fixed in {e.fixed_in}" for e in fixed if e.signature.split("/")[:2] == kind and e is not finding
        ),
        *(f"{each}, not fixed" for each in alike if each != finding.exception),
    ]
    if finding.state == "fixed":
        advice = "none", f"Its reproducer ran clear on {finding.fixed_in}."
    elif finding.state == "unchecked":
        advice = "harness", finding.why
    elif finding.exception:
        advice = "known", f"It is the known defect {finding.exception}."
    elif finding.advisory:
        advice = "decide", f"The target does not promise otherwise, so {code} is an advisory."
    elif tried is None:
        advice = (
            "reproduce",
            f"It has not been tried on a stock server: faultlab shrink {finding.runs[0]} --code {code}",
        )
    elif tried.cause != "target":
        advice = "harness", tried.why
    elif contract in _OF_THE_LAB:
        advice = (
            "decide",
            "It contradicts a schedule's own claim or the lab's model, either of which may be the one that is wrong.",
        )
    else:
        advice = "repair", f"It breaks a promise, and showed on {tried.shown} of {tried.attempts} stock servers."
    finding.next_step, finding.why = advice


def _rank(finding: Triaged) -> tuple[object, ...]:
    sureness = finding.shown / finding.attempts if finding.attempts else 0
    return not finding.shown, -finding.harm, -sureness, STATES.index(finding.state), finding.signature
