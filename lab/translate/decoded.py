"""What an adapter's decoder gives: statuses, the turns of an agent on a pipe, and errors after a call's answer."""

from lab.agents.decoder import SeenEnding, SeenFailure, SeenLine, SeenStatus
from lab.agents.seen import SeenEvent
from lab.history import facts, records
from lab.history.text import clean
from lab.oracles.shared.context import provider_failed
from lab.translate.translation import Translation, copied, translate_record
from peers.clients import records as clients


@translate_record.register
def _(record: records.StatusTold, to: Translation) -> None:
    to.add(facts.Status, **copied(record, "conversation", "server", "status", "snapshot"))


def decode_record(record: object, to: Translation) -> None:
    for server, seen, is_first in to.decoding.read(to.seq, record):
        if isinstance(seen, SeenStatus):
            to.add(facts.Status, server=server, snapshot=is_first, **copied(seen, "conversation", "status"))
        elif isinstance(seen, SeenFailure):
            _fail_late(to.open[seen.call], seen.text, to)
        elif isinstance(seen, SeenEnding):
            _end(to.open[seen.call], seen, to)
        elif isinstance(record, clients.LineHeard):
            _heard(seen, to.open.get(record.answers or 0), to)
        elif seen.kind in ("prompt", "replay") and (name := _conversation_of(seen, to)):
            to.begin(facts.Turn, conversation=name, kind=seen.kind, text=to.short(seen.text))


def _end(call: facts.Call, seen: SeenEnding, to: Translation) -> None:
    """Give a call its outcome. A turn that failed or broke off may have done anything."""
    for message, channel, text in seen.pieces:
        to.add(facts.Piece, call=call.seq, message=message, channel=clean(channel), text=to.named(text))
    if call.is_turn:
        call.ending, call.status, call.busy = seen.ending, seen.status, seen.status == 429
        call.outcome = "ok" if seen.ending in ("finished", "waiting") else "unknown"
        call.outcome = "fail" if seen.ending == "refused" else call.outcome
        call.error = "late" if call.outcome == "unknown" and (seen.status or 0) < 500 else None
        call.answer = to.named(seen.error)[:300]
        to.end(call)


def _heard(line: SeenLine, turn: object, to: Translation) -> None:
    """Add what a line says. `turn` is the one that it answers, if any."""
    if isinstance(turn, facts.Turn):
        turn.ending, turn.error = line.ending, to.short(line.text)
        to.end(turn)
        sends = [each for each in to.history.calls_of(turn.conversation, "send") if each.open_at(turn.seq)]
        if (turn.kind, turn.ending) == ("prompt", "error"):
            for send in [each for each in sends if each.text == turn.text][-1:]:
                _fail_late(send, line.text or "an error with no message", to)
    elif line.kind in ("message", "answer", "tool", "noise"):
        name = _conversation_of(line, to)
        action = SeenEvent(id="", kind="action", call_id=line.call_id, text=line.text)
        call_id = to.call_ids.in_event(name, action) if name else None
        same = copied(line, "kind", "item", "status")
        to.add(facts.Update, conversation=name, text=to.short(line.text), call_id=call_id, **same)


def _fail_late(call: facts.Call, words: str, to: Translation) -> None:
    """Make an error the outcome of a call that had been accepted. As after a 5xx, it may have taken effect.

    It surely did if the model was shown its message, or if the run that it began got as far as a failing provider.
    """
    if call.error or (call.end_seq and call.outcome != "ok"):
        return
    call.error, call.answer = "late", clean(words[:300])
    requests = [each for each in to.history.requests_of(call.conversation or "") if each.seq > call.seq]
    texts = (each.text for each in to.history.prompt_messages if each.seq in {request.seq for request in requests})
    was_shown = call.op == "send" and any(call.text in text for text in texts)
    call.outcome = "ok" if was_shown or any(map(provider_failed, requests)) else "unknown"


def _conversation_of(line: SeenLine, to: Translation) -> str | None:
    return next((each.name for each in to.history.conversations if each.id == line.conversation_id), None)
