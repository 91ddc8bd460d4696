"""The lab's own records: steps, servers, faults, points and waits."""

from msgspec import structs

from lab.history import facts, records
from lab.history.json_fields import load_json
from lab.translate.actors import Askers
from lab.translate.translation import Translation, copied, translate_record
from peers.proxy import records as proxy


@translate_record.register
def _(record: records.Obstructed, to: Translation) -> None:
    to.add(facts.Obstacle, reason=record.reason, voids=record.voids)


@translate_record.register
def _(record: records.RanShort, to: Translation) -> None:
    to.add(facts.Obstacle, reason=f"the machine ran short: {record.reason}", voids=True)


@translate_record.register
def _(record: records.StepBegan, to: Translation) -> None:
    to.add(facts.Step, lane=record.lane, line=record.line, text=record.text)


@translate_record.register
def _(record: records.ConversationDeclared, to: Translation) -> None:
    to.declared[record.conversation] = record
    same = copied(record, "id", "confirm", "terminal", "attempts", "timeout_s", "backoff_s", "forked_from")
    same |= {"stuck_detection": record.stuck_detection, **structs.asdict(record.configuration)}
    to.askers_of[record.conversation] = to.askers_of.get(record.forked_from or "") or Askers(to.actors)
    to.add(facts.Conversation, name=record.conversation, **same)


@translate_record.register
def _(record: records.ConversationImported, to: Translation) -> None:
    same = copied(record, "id", "whole", "saved_status")
    to.add(facts.Conversation, name=record.conversation, imported=True, **same)
    to.imported = to.add(facts.Read, conversation=record.conversation, via="disk")


@translate_record.register
def _(record: records.EventImported, to: Translation) -> None:
    if event := to.traffic.event_in(load_json(record.text)):
        to.note(to.imported, record.position, event, "")
        if record.novelty:
            to.event(record.conversation, event).novelty = list(record.novelty)
        to.imported.end_seq, to.imported.end_t = to.seq, to.t
        if event.kind == "status":
            to.add(facts.Status, conversation=record.conversation, status=event.text)


@translate_record.register
def _(record: records.ServerChanged, to: Translation) -> None:
    if record.state == "starting":
        to.first_target = to.first_target or record.target
        upgraded = record.target != to.first_target
        same = copied(
            record, "server", "pid1", "leases", "keeps_secrets", "lease_s", "renews", "webhook_queue", "recovers"
        )
        to.lives[record.server] = to.add(facts.ServerLife, upgraded=upgraded, **same)
    elif record.state == "ready":
        to.lives[record.server].ready_seq = to.seq
    else:
        to.lives[record.server].ending = record.detail
        to.end(to.lives[record.server])
        to.lift(record.server, "kill", "stop", "freeze")


@translate_record.register
def _(record: records.FaultInjected, to: Translation) -> None:
    fault = to.add(facts.Fault, kind=record.fault, **copied(record, "subject", "detail", "conversation", "seconds"))
    is_instant = fault.kind == "mcp" and fault.detail in ("restarted", "changed")
    if is_instant or fault.kind in ("clock", "unsynced"):
        to.end(fault)


@translate_record.register
def _(record: records.FaultLifted, to: Translation) -> None:
    to.lift(record.subject, record.fault)


@translate_record.register
def _(record: proxy.LinkFaulted, to: Translation) -> None:
    to.begin(facts.Fault, kind=record.fault, subject=record.link, detail=record.detail, landed=False)


@translate_record.register
def _(record: proxy.LinkFaultLanded, to: Translation) -> None:
    to.open[record.fault].landed = True
    to.open[record.fault].detail += f"; landed {record.detail}"


@translate_record.register
def _(record: proxy.LinkHealed, to: Translation) -> None:
    to.lift(record.link, "cut", "degrade")


@translate_record.register
def _(record: records.PointReached, to: Translation) -> None:
    same = copied(record, "conversation", "barrier", "parked", "moment", "racing")
    point = to.begin(facts.Point, name=record.point, **same)
    if not record.parked:
        to.end(point)


@translate_record.register
def _(record: records.PointLeft, to: Translation) -> None:
    to.open[record.reached].released = record.released
    to.end(to.open[record.reached])


@translate_record.register
def _(record: records.Waited, to: Translation) -> None:
    same = [name for name in record.__struct_fields__ if name != "began"]
    to.add(facts.Wait, began_seq=record.began, **copied(record, *same))


@translate_record.register
def _(record: records.Expected, to: Translation) -> None:
    to.add(facts.Expectation, **copied(record, "what", "conversation", "wanted", "seen", "call"))


@translate_record.register
def _(record: records.LeaseRead, to: Translation) -> None:
    to.add(facts.Ownership, **copied(record, "conversation", "server", "remaining_s"))


@translate_record.register
def _(record: records.LeftAlone, to: Translation) -> None:
    began = next(step for step in reversed(to.history.steps) if step.seq <= record.since)
    idle = facts.Idle(seq=record.since, t=began.t, **copied(record, "conversation", "evicted"))
    to.history.add(idle)
    to.end(idle)
