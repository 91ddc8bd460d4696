"""After a fault: a run that failed is not called finished, and the conversation takes a new message."""

from bisect import bisect_right
from collections.abc import Iterator

from lab.history.facts import Call, Fact, Wait
from lab.history.history import History
from lab.history.kinds import WAITING
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import CANCELS, all_requests, disturbance, last_status, provider_failed, was_refused
from lab.oracles.shared.ownership import creation
from lab.oracles.shared.rests import last_requests, next_settle
from lab.oracles.shared.upsets import first_upset

_ENDING = ("kill", "stop", "service")  # faults after which a conversation must go on


def check_failures_told(history: History, name: str, judgement: Judgement) -> None:
    """Flag a failed run that is called finished. Where turns have answers, those are judged instead."""
    for request, said, _ in last_requests(history, name):
        if not provider_failed(request) or history.turns:
            continue
        judgement.exercised = True
        if said and said[-1].status == "finished" and not any(each.status == "error" for each in said):
            message = f"The last request of {name!r} to the model failed, and its run is said to have finished."
            judgement.flag("failure-called-finished", message, request, said[-1], fault=request.fault or "status")


def check_going_on(history: History, name: str, judgement: Judgement) -> None:
    """Flag a message that is refused or fails before the model is asked, once every fault is over."""
    # A damaged file, or a route that the lab does not know, may leave it unable to go on for good.
    horizon = first_upset(history, name)
    asked = [request.seq for request in all_requests(history, name)]
    for send, cause, kind, rest in _sends_after_faults(history, name):
        if rest.seq > horizon:
            return
        judgement.exercised = True
        if bisect_right(asked, send.seq) < bisect_right(asked, rest.seq):
            continue
        said = (each for each in history.statuses_of(name) if send.seq < each.seq < rest.seq)
        failed = [each for each in said if each.status == "error" and not each.snapshot]
        if was_refused(send) and not send.busy:  # a full server says nothing of the conversation
            how, what = "refused", f"was refused{f' with {send.status}' if send.status else ':'} {quoted(send.answer)}"
        elif failed:
            how, what = "failed", "ended in an error before the model was asked"
        else:
            continue
        what += f" ({send.answer})" if how == "failed" and send.is_turn else ""
        after = "failure of the service" if kind == "service" else kind.replace("-", " ")
        message = f"After a {after}, the message {quoted(send.text)} {what}."
        judgement.flag("cannot-go-on", message, cause, send, *failed[:1], rest, after=kind, how=how)
        return


def _sends_after_faults(history: History, name: str) -> Iterator[tuple[Call, Fact, str, Wait]]:
    """Yield each send to a conversation at rest after a fault, with that fault, its kind and the next rest."""
    faults: list[tuple[Fact, str]] = [(each, each.kind) for each in history.faults if each.kind in _ENDING]
    faults += [(call, "cancel") for call in history.calls_of(name, *CANCELS) if call.outcome == "ok"]
    faults += [(each, "provider-failure") for each in history.requests_of(name) if provider_failed(each)]
    made = None if history.conversation(name).forked_from else creation(history, name)  # a fork has its own troubles
    for send in history.calls_of(name, "send") if faults and made else ():
        earlier = [(fault, kind) for fault, kind in faults if made and made.seq < fault.seq < send.seq]
        rest = next_settle(history, name, send.seq)
        if earlier and rest and send.end_seq and _was_free(history, name, send, rest):
            yield send, *max(earlier, key=lambda each: each[0].seq), rest


def _was_free(history: History, name: str, send: Call, rest: Wait) -> bool:
    """Return whether the conversation was there and idle, and nothing else was done until it next came to rest."""
    life = history.life(send.server, send.seq)
    if not (life and life.ready_seq and life.ready_seq < send.seq and life.keeps_secrets):
        return False
    rested = [wait.seq for wait in history.waits_of(name, "settle") if wait.met and wait.seq < send.seq]
    since = max([life.ready_seq, *rested])
    lasting = (fault for fault in history.faults if fault.kind not in ("control", "disk"))
    others = (call for call in history.starters(name) if call is not send)
    return not (
        any(call.overlaps(since, rest.seq) for call in others)
        or any(each.server != life.server and each.overlaps(send.seq, rest.seq) for each in history.servers)
        or any(each.server != life.server and each.seq < send.seq and each.pid1 for each in history.servers)
        or any(call.seq < rest.seq for call in history.calls_of(name, "delete"))
        or any(fault.overlaps(send.seq, rest.seq) for fault in lasting)
        or disturbance(history, name, send.seq, rest.seq).fact
        or last_status(history, name, send.seq) == WAITING
        or (last_status(history, name, send.seq) == "running" and since not in rested and life.recovers)
    )
