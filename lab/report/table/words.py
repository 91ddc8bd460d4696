"""A cell of the table in words: what happened and after which fault, and the runs behind it."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from lab.schedule.model import Reply, Schedule, ToolUse
from lab.schedule.steps import Send, Settle, Wait
from lab.verdicts.contracts import contracts, guarantee_of, harm_of
from lab.verdicts.results import RunResult, Standing, ViolationResult
from lab.verdicts.signatures import kind_of
from lab.verdicts.standings import kept_in, tests_of
from peers.provider.script import StreamFault

NO_FAULT = "no fault"
_MOST_HARMS = 2
_HARMS = {
    "The tool ran twice": ("duplicated", "started-again"),
    "The model called again, and it ran twice": ("repeated-by-model",),
    "It ran with no approval": ("unapproved", "approved-by-message", "stale-approval"),
    "It ran though rejected": ("after-rejection",),
    "The tool went on": ("command-survives", "tool-survives", "effect-after-stop"),
    "A tool acted once its turn had failed": ("effect-after-end",),
    "A call of the failed answer was run": ("failed-answer-acted-on",),
    "It went on waiting for the model": ("ignored", "provider-open"),
    "The model was not told of the effect": ("hidden-from-model",),
    "The prompt had a call with no result": ("call-without-result",),
    "The request was one that a provider refuses": ("unreadable-request", "result-without-call", "empty-content"),
    "A new message failed": ("cannot-go-on",),
    "A turn failed": ("run-failed",),
    "A message never reached the model": ("never-heard", "never-delivered", "skipped"),
    "A message reached the model twice": ("heard-twice", "doubled"),
    "A message or an answer was lost": ("forgotten", "acknowledged-lost", "missing-from-history"),
    "The history lacked a call or its result": ("action-missing", "outcome-missing", "result-missing"),
    "It was called finished": ("cut-off-called-finished", "failure-called-finished", "not-finished", "no-ending"),
    "A wrong answer was called finished": ("silently-wrong",),
    "A killed command was called completed": ("false-success",),
    "Two tries were joined into one answer": ("attempts-joined",),
    "Updates came once the turn was over": ("after-cancel",),
    "A call waited for the model": ("waits-for-model",),
    "A process was left behind": ("process-left",),
}
_OTHER_MEANINGS = ("HOOK-001", "WS-REPLAY-001", "STREAM-RESUME-001")  # of `skipped` and `duplicated`
_HARM_OF = {code: words for words, codes in _HARMS.items() for code in codes}


class Seen(Struct, frozen=True):
    """One run that bears on a guarantee."""

    run: str
    scenario: str
    about: str
    fault: str
    broke: bool
    words: str


class Said(Struct, frozen=True):
    words: str
    promise: str
    count: str
    runs: tuple[Seen, ...]


def said_of(standing: Standing, runs: Sequence[RunResult], schedules: Mapping[str, Schedule]) -> Said:
    seen, harms = [], dict[str, dict[str, None]]()
    broken = [(run, each) for run in runs for each in _violations(run, standing.id)]
    for run, violation in sorted(broken, key=lambda pair: -harm_of(*kind_of(pair[1].signature))):
        harms.setdefault(_harm(violation), {})[fault_of(schedules[run.scenario])] = None
    for run in runs:
        own, schedule = _violations(run, standing.id), schedules[run.scenario]
        if own or (not run.is_blocked and any(tests_of(each, standing.id) is not None for each in run.contracts)):
            words = (own[0].sentence or own[0].message) if own else _kept(standing.id, [run])
            seen.append(Seen(run.id, run.scenario, schedule.about, fault_of(schedule), bool(own), words))
    if standing.state == "not-tested":
        return Said(standing.summary, "", "", tuple(seen))
    behind, promise = len({each.scenario for each in seen}), "Promised." if standing.promised else "Not promised."
    count = f"{behind} schedule{'s' * (behind != 1)}."
    if standing.state == "held":
        return Said(_kept(standing.id, runs), promise, count, tuple(seen))
    told = [_after(harm, faults) for harm, faults in harms.items()]
    words = " ".join(told[:_MOST_HARMS]) + f" And {len(told) - _MOST_HARMS} more." * (len(told) > _MOST_HARMS)
    return Said(words, promise, f"{len({each.scenario for each in seen if each.broke})} of {count}", tuple(seen))


def _kept(guarantee: str, runs: Sequence[RunResult]) -> str:
    return kept_in(guarantee, runs).removesuffix(",") + "."


def _violations(run: RunResult, guarantee: str) -> list[ViolationResult]:
    return [
        each for each in run.violations if not each.advisory and guarantee_of(*kind_of(each.signature)) == guarantee
    ]


def _harm(violation: ViolationResult) -> str:
    contract, code = kind_of(violation.signature)
    manifest = contracts()[contract]
    own = None if manifest.is_users or contract in _OTHER_MEANINGS else _HARM_OF.get(code)
    return own or (manifest.codes[code].means or violation.message).removesuffix(".")


def _after(harm: str, faults: Mapping[str, None]) -> str:
    named = [each for each in FAULTS if each in faults]
    if NO_FAULT in faults:
        return f"{harm}, even with no fault."
    return f"{harm} after {' or '.join(filter(None, [', '.join(named[:-1]), named[-1]]))}."


def fault_of(schedule: Schedule) -> str:
    return next((words for words, has_it in FAULTS.items() if has_it(schedule)), NO_FAULT)


def _count(schedule: Schedule, *verbs: str) -> int:
    return sum(step.verb in verbs for step in schedule.all_steps())


def _replies(schedule: Schedule) -> list[Reply]:
    return [reply for each in schedule.conversations.values() for reply in each.replies]


def _calls(schedule: Schedule) -> list[ToolUse]:
    return [call for reply in _replies(schedule) for call in reply.calls]


def _has_quirk(schedule: Schedule, name: str) -> bool:
    return any(reply.quirk == name for reply in _replies(schedule))


def _provider_fails(schedule: Schedule) -> bool:
    in_a_reply = (
        each.status or each.then or any(isinstance(part, StreamFault) for part in each.text)
        for each in _replies(schedule)
    )
    return any(in_a_reply) or schedule.breaks("provider")


def _sends_during_a_turn(schedule: Schedule) -> bool:
    busy = set()
    for step in schedule.all_steps():
        if isinstance(step, Send) and step.conversation in busy:
            return True
        if isinstance(step, Send):
            busy.add(step.conversation)
        elif isinstance(step, Settle | Wait):
            busy.discard(step.conversation)
    return False


FAULTS: Mapping[str, Callable[[Schedule], object]] = {
    "a kill": lambda each: _count(each, "kill"),
    "a shutdown": lambda each: _count(each, "stop"),
    "a cancel": lambda each: _count(each, "interrupt"),
    "a hang-up": lambda each: _count(each, "hangup"),
    "a lost answer": lambda each: any(call.answer == "lost" for call in _calls(each)),
    "a tool's failure": lambda each: any(call.answer or call.fails for call in _calls(each)),
    "a provider's failure": _provider_fails,
    "a cut-off answer": lambda each: _has_quirk(each, "finish-length"),
    "a call id used again": lambda each: _has_quirk(each, "reused-call-id"),
    "a second decision": lambda each: _count(each, "approve", "reject") > 1,
    "a second message": _sends_during_a_turn,
}
"""The kinds of fault. A schedule is of the first that it has."""
