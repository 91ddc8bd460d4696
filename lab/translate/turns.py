"""What an adapter told of statuses, and the turns of an agent on a pipe."""

from lab.history import facts, records
from lab.targets.driving import Piped, SeenLine
from lab.targets.seen import SeenEvent
from lab.translate.translation import Translation, copied, translate_record
from peers.clients import records as clients


@translate_record.register
def _(record: records.StatusTold, to: Translation) -> None:
    to.add(facts.Status, **copied(record, "conversation", "server", "status", "snapshot"))


@translate_record.register
def _(record: clients.LineSent, to: Translation) -> None:
    if isinstance(to.adapter, Piped):
        line = to.adapter.read_line(record.text, sent=True)
        if line.kind in ("prompt", "replay") and (name := _conversation_of(line, to)):
            to.begin(facts.Turn, conversation=name, kind=line.kind, text=to.short(line.text))


@translate_record.register
def _(record: clients.LineHeard, to: Translation) -> None:
    if not isinstance(to.adapter, Piped):
        return
    line = to.adapter.read_line(record.text, sent=False)
    if turn := to.open.get(record.answers or 0):
        turn.ending, turn.error = line.ending, to.short(line.text)
        to.end(turn)
    elif line.kind in ("message", "answer", "tool", "noise"):
        name = _conversation_of(line, to)
        action = SeenEvent(id="", kind="action", call_id=line.call_id, text=line.text)
        call_id = to.call_ids.in_event(name, action) if name else None
        same = copied(line, "kind", "item", "status")
        to.add(facts.Update, conversation=name, text=to.short(line.text), call_id=call_id, **same)


def _conversation_of(line: SeenLine, to: Translation) -> str | None:
    return next((each.name for each in to.history.conversations if each.id == line.conversation_id), None)
