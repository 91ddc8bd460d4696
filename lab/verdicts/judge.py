"""From a history to a verdict for each contract, and the reasons that the run as a whole proves too little."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy

from lab.errors import unknown
from lab.history.capabilities import FEATURES
from lab.history.facts import Call
from lab.history.history import History
from lab.history.kinds import INTERRUPTED, RUN_OPS
from lab.oracles.judgement import Judgement
from lab.oracles.shared.machine import with_machine_faults
from lab.oracles.shared.ownership import creation, deposed
from lab.oracles.shared.situations import situations_in
from lab.plugins import blame
from lab.verdicts.contracts import Contract, contracts, oracle_of
from lab.verdicts.exceptions import KnownDefect
from lab.verdicts.promises import Promises
from lab.verdicts.results import ContractResult, ViolationResult, verdict_of
from lab.verdicts.sentences import sentence
from lab.verdicts.signatures import signature
from lab.verdicts.unjudged import oddities

_MOST_PER_SIGNATURE = 3
_SEEN_LATER = ("result",)  # circumstances that have a value at once, which a later read of the log may correct
_AS_IN_THE_MANIFESTS = Promises()


def judge_contracts(
    history: History,
    *,
    exercises: Collection[str],
    known: Sequence[KnownDefect],
    promises: Promises = _AS_IN_THE_MANIFESTS,
    cut_short: bool = False,
) -> tuple[list[ContractResult], list[str]]:
    """Return the verdicts, and what is left unjudged.

    A contract that was not exercised is left out, unless it is named. In a run that was `cut_short`, a circumstance
    that was never observed is unknown, and not absent.
    """
    if any(each.voids for each in history.obstacles):
        return [], []
    imported = any(each.imported for each in history.conversations)
    skipped = [contract.id for contract in contracts().values() if not _applies(contract, history, imported=imported)]
    present = {*filter(history.can, FEATURES), *situations_in(history)}
    results, doubts, accounted = [], [], set()
    for contract in contracts().values():
        if contract.id in skipped:
            if contract.id in exercises and not imported:
                reason = f"the schedule says that it exercises this contract, which needs {', '.join(contract.needs)}"
                results.append(
                    ContractResult(id=contract.id, verdict="blocked", known=False, blocked=(reason,), violations=())
                )
            continue
        judgement = _judge(contract, history)
        doubts += judgement.unjudged
        accounted |= {seq for each in judgement.violations for seq in each.evidence}
        if contract.id in exercises and not (judgement.exercised or judgement.blocked):
            judgement.blocked.append("the schedule says that it exercises this contract, and the run did not")
        if judgement.exercised or judgement.blocked:
            violations = tuple(_violations(history, contract, judgement, known, promises))
            if cut_short:
                violations = tuple(_decided(history, violations, known, judgement.blocked))
            required = [each for each in violations if not each.advisory]
            result = ContractResult(
                id=contract.id,
                verdict=verdict_of(failed=bool(required), blocked=bool(judgement.blocked)),
                known=bool(required) and all(each.known for each in required),
                blocked=tuple(judgement.blocked),
                violations=violations,
                exercised=_exercised(contract, judgement, present),
                promised=promises.where(contract) is not None,
            )
            results.append(result)
    skipped = [name for name in skipped if not contracts()[name].of_protocol]
    return results, [*skipped, *oddities(history, accounted, doubts)]


def _applies(contract: Contract, history: History, *, imported: bool) -> bool:
    return contract.from_log if imported else all(map(history.can, contract.needs))


def _judge(contract: Contract, history: History) -> Judgement:
    """Run a contract's oracle. A user's gets a copy, so that it cannot change another contract's verdict."""
    try:
        judgement = oracle_of(contract)(deepcopy(history) if contract.is_users else history)
    except (Exception, SystemExit) as error:
        return Judgement(blocked=[blame(error) or f"its oracle failed: {error!r}"])
    if not isinstance(judgement, Judgement):
        return Judgement(blocked=[f"its oracle must return a Judgement, and returned {judgement!r:.60}"])
    strange = [violation.code for violation in judgement.violations if violation.code not in contract.codes]
    if strange and contract.is_users:
        judgement.blocked.append(f"its oracle flagged an {unknown('code', strange[0], contract.codes)}")
    return with_machine_faults(history, judgement)


def _exercised(contract: Contract, judgement: Judgement, present: Collection[str]) -> dict[str, tuple[str, ...]]:
    fired = {violation.code for violation in judgement.violations}
    tested = {code: contract.could_fire(code, present) for code in contract.codes if judgement.exercised}
    return {code: found or () for code, found in tested.items() if found is not None or code in fired}


def _violations(
    history: History, contract: Contract, judgement: Judgement, known: Sequence[KnownDefect], promises: Promises
) -> Iterator[ViolationResult]:
    seen: Counter[str] = Counter()
    for violation in judgement.violations:
        signed = signature(contract.id, violation.code, violation.circumstances)
        seen[signed] += 1
        if seen[signed] <= _MOST_PER_SIGNATURE:
            defect = next((each for each in known if each.excuses(signed)), None)
            advisory = contract.is_advisory(signed) and not promises.requires(contract, signed)
            promised = promises.covers(contract, signed)
            if defect and defect.promised is not None:
                promised = defect.promised
            yield ViolationResult(
                code=violation.code,
                signature=signed,
                known=defect is not None,
                advisory=advisory,
                unpromised=not (advisory or promised),
                message=violation.message,
                sentence=sentence(history, violation),
                evidence=violation.evidence,
                exception=defect.id if defect else None,
                certificate=dict(violation.certificate) if violation.certificate else None,
                reason=defect.reason if defect else None,
            )


def _decided(
    history: History, violations: Sequence[ViolationResult], known: Sequence[KnownDefect], blocked: list[str]
) -> Iterator[ViolationResult]:
    """Yield the violations that the rest of the run could not have explained. The others become reasons in `blocked`.

    The provider may be asked before the lab hears the event that says why. The lab has caught up with the agent once it
    has seen it at rest, or has given up on a step. An effect needs no such wait: no event can undo it.
    """
    rests = [wait.seq for wait in history.waits if wait.what == "settle"]
    caught_up = max([0, *rests, *(each.seq for each in history.obstacles if each.reason != INTERRUPTED)])
    effects = {effect.happened_seq for effect in history.effects}
    for violation in violations:
        last = max(violation.evidence, default=0)
        alike = (each for each in known if each.may_excuse(violation.signature, _SEEN_LATER))
        if violation.is_new and (defect := next(alike, None)):
            blocked.append(f"{violation.message} The run ended too soon to tell whether that is {defect.id}.")
        elif violation.is_new and last > caught_up and last not in effects:
            blocked.append(f"{violation.message} The run ended too soon to tell whether the agent had a reason.")
        else:
            yield violation


def hindrances(history: History, control: str | None, exercises: Collection[str]) -> list[str]:
    """Return what went wrong with the run itself, whatever the oracles found."""
    reasons = [each.reason for each in history.obstacles]
    reasons += [
        f"the {f.kind} of {f.subject!r} did not land: it touched no connection" for f in history.faults if not f.landed
    ]
    reasons += [f"it exercises an {unknown('contract', e, contracts())}" for e in exercises if e not in contracts()]
    if control and not any(fault.kind == "control" for fault in history.faults):
        reasons.append(f"the control {control!r} found nothing to tamper with")
    return reasons


def unproven(history: History, results: Collection[ContractResult]) -> list[str]:
    """Return why a run in which no oracle found fault still cannot pass."""
    if not history.can("create"):
        return [] if results else ["no contract was exercised"]
    reasons = []
    reported = {seq for contract in results for violation in contract.violations for seq in violation.evidence}
    created = {call.conversation for call in history.calls if call.op == "create" and call.outcome == "ok"}
    if history.conversations and not (created or history.events or history.programs):
        reasons.append("the server created no conversation" + "".join(map(_answer_to, history.calls[:1])))
    for name in (each.name for each in history.conversations):
        if reasons:
            break
        if any(call.outcome != "fail" for call in history.calls_of(name, "delete")) or _had_no_source(history, name):
            continue
        asked, settles = history.calls_of(name, *RUN_OPS, "queue"), history.waits_of(name, "settle")
        heard = any(e.conversation == name and e.kind in ("user_message", "error") for e in history.events)
        heard |= bool(history.requests_of(name)) or any(turn.end_seq for turn in history.turns_of(name))
        refusals = [call for call in history.calls_of(name, "create") if name not in created and call.answered]
        if asked and not heard and refusals:
            reasons.append(f"the server did not create {name!r}{_answer_to(refusals[0])}")
        elif asked and not heard:
            reasons.append(f"the server took up none of the {len(asked)} messages and runs asked of {name!r}")
        elif settles and not settles[-1].met:
            reasons.append(f"{name!r} never came to rest: {settles[-1].seen}")
        elif (
            name in created
            and history.can("history")
            and settles
            and not any(read.seq > settles[-1].seq for read in history.reads_of(name, "rest"))
            and not any(
                call.error == "declined" and call.seq > settles[-1].seq for call in history.calls_of(name, "history")
            )
            and not any(call.end_seq in reported for call in history.calls_of(name, "history"))
        ):
            reasons.append(f"the history of {name!r} could not be read at the end")
    return reasons or ([] if results else ["no contract was exercised"])


def _answer_to(call: Call) -> str:
    """Say in brackets what a call that was not accepted came to, with the agent's words."""
    return f" ({call.status or call.error or 'it was refused:'} {call.answer})"


def _had_no_source(history: History, name: str) -> bool:
    """Return whether a fork was rightly refused, because its source was gone or had passed to another server."""
    fork = history.conversation(name)
    if not fork.forked_from or creation(history, name):
        return False
    deleted = any(call.outcome == "ok" and call.seq < fork.seq for call in history.calls_of(fork.forked_from, "delete"))
    moved = any(deposed(history, fork.forked_from, life.server, fork.seq) for life in history.servers)
    return deleted or moved or _had_no_source(history, fork.forked_from)
