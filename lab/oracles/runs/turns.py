"""A turn ends for the reason that it states, and says all that it has to say before it ends."""

from itertools import pairwise

from lab.history.facts import Request, Turn, Update
from lab.history.history import History
from lab.oracles.judgement import Judgement, quoted
from lab.oracles.shared.context import END, answered, provider_failed
from lab.oracles.streams.streaming import joined_attempts


def requests_in(history: History, turn: Turn) -> list[Request]:
    return [each for each in history.requests_of(turn.conversation) if turn.open_at(each.seq)]


def answers_in(history: History, turn: Turn) -> list[Update]:
    during = (each for each in history.updates if each.conversation == turn.conversation and turn.open_at(each.seq))
    return [each for each in during if each.kind == "answer"]


def is_alone(history: History, turn: Turn) -> bool:
    """Return whether no other prompt overlaps a turn. What such a prompt comes to is the agent's own affair."""
    life = next(each for each in reversed(history.servers) if each.seq < turn.seq)
    others = (each for each in history.turns_of(turn.conversation) if each is not turn and life.open_at(each.seq))
    return not any(each.overlaps(turn.seq, turn.end_seq or END) for each in others)


def judge_endings(history: History) -> Judgement:
    judgement = Judgement()
    for turn in history.turns:
        if turn.kind == "prompt" and turn.end_seq:
            judgement.exercised = True
            _check_ending(history, turn, judgement)
    return judgement


def _check_ending(history: History, turn: Turn, judgement: Judgement) -> None:
    name, requests = turn.conversation, requests_in(history, turn)
    cancel = next((call for call in history.calls_of(name, "interrupt") if turn.open_at(call.seq)), None)
    rejected = any(turn.open_at(call.seq) and call.outcome == "ok" for call in history.calls_of(name, "reject"))
    last = requests[-1] if requests else None

    def flag(code: str, what: str, **circumstances: str | None) -> None:
        message = f"The turn of {quoted(turn.text)} ended as {turn.ending or quoted(turn.error)}, though {what}."
        judgement.flag(code, message, turn, cancel, last, turn.end_seq, **circumstances)

    if turn.ending is None:
        flag("no-reason", "the protocol has no such reason")
    elif cancel:
        # The call ends once the agent has read it. Until then the turn may have come to its own end.
        if turn.ending != "cancelled" and not (rejected or _came_to_an_end(history, requests, cancel.end_seq or END)):
            flag("cancel-misreported", "it was cancelled", says=turn.ending)
    elif not is_alone(history, turn):
        return
    elif turn.ending == "cancelled":
        flag("cancelled-unasked", "nobody had cancelled it", after="reject" if rejected else "nothing")
    elif turn.ending == "token-limit" and not (last and (last.quirk == "finish-length" or last.overflow)):
        flag("limit-invented", "the model had reached no limit")
    elif turn.ending == "finished" and last and not rejected and (unfinished := _unfinished(history, last)):
        flag("not-finished", unfinished[1], cause=unfinished[0])


def _came_to_an_end(history: History, requests: list[Request], seq: int) -> bool:
    if not requests:
        return False
    last = requests[-1]
    if provider_failed(last) or last.fault == "truncate":
        return last.ended_before(seq)
    return answered(history, last, seq) and not any(call.request == last.seq for call in history.tool_calls)


def _unfinished(history: History, last: Request) -> tuple[str, str] | None:
    """Return why the model's last answer was not the end of its work, as a cause and in words."""
    if provider_failed(last):
        return "error", "its last request to the model had failed"
    if last.quirk == "finish-length":
        return "token-limit", "the model's answer was cut off at its limit on tokens"
    if not last.finished:
        return "cut-short", "the model's answer never finished"
    if any(call.request == last.seq for call in history.tool_calls):
        return "calls", "the model had asked for a tool, and never got its result"
    return None


def judge_updates(history: History) -> Judgement:
    judgement = Judgement(exercised=any(turn.end_seq for turn in history.turns))
    for update in history.updates:
        if update.kind == "noise":
            judgement.flag(
                "noise", f"The agent wrote {quoted(update.text)}, which is no message, to its output.", update
            )
        elif turn := _late_for(history, update):
            what = "a tool call" if update.kind == "tool" else "text"
            message = f"An update with {what} came after the turn of {quoted(turn.text)} had ended as {turn.ending}."
            code = "after-cancel" if turn.ending == "cancelled" else "after-answer"
            judgement.flag(code, message, turn.end_seq, update, update=update.kind)
    for turn in history.turns:
        if turn.kind == "prompt" and is_alone(history, turn):
            _check_attempts(history, turn, judgement)
    return judgement


def _late_for(history: History, update: Update) -> Turn | None:
    """Return the ended turn that an update belongs to: its tool call's, or else the latest. A replay is never late."""
    begun = [each for each in history.turns if each.conversation == update.conversation and each.seq < update.seq]
    if not begun or begun[-1].kind == "replay" or update.kind == "message":
        return None
    call = next((e for e in reversed(history.tool_calls) if e.call_id == update.call_id and e.seq < update.seq), None)
    life = next(each for each in reversed(history.servers) if each.seq < update.seq)
    own = [each for each in begun if each.seq > life.seq and each.open_at(call.seq if call else update.seq)]
    turns = own or ([] if call else begun[-1:])
    return turns[-1] if turns and all(each.ended_before(update.seq) for each in turns) else None


def _check_attempts(history: History, turn: Turn, judgement: Judgement) -> None:
    """Flag an abandoned attempt that is joined to its retry, unless the model was asked to go on from there."""
    updates = answers_in(history, turn)
    for attempt, retry in pairwise(requests_in(history, turn)):
        kept = (each.text for each in history.prompt_of(retry) if each.role != "user")
        if attempt.finished or any(attempt.text in text for text in kept):
            continue
        shown = [each for each in updates if attempt.seq < each.seq < retry.seq and each.text in attempt.text]
        joined = next((each for each in updates if each.seq > retry.seq and each.text in retry.text), None)
        if shown and joined and shown[-1].item == joined.item:
            message = joined_attempts("The client", shown[-1].text + joined.text)
            judgement.flag("attempts-joined", message, attempt, shown[-1], joined)
