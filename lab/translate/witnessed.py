"""What the witnesses saw: files, webhook posts and effects."""

import json
from typing import cast

from lab.agents.optional.storage import replaced_file
from lab.agents.optional.surface import Webhooks
from lab.history import facts
from lab.history.json_fields import load_json
from lab.history.text import clean
from lab.translate.translation import Translation, copied, translate_record
from peers.mcp.records import ToolsListed
from witnesses import records as witnesses


@translate_record.register
def _(record: witnesses.StorageRead, to: Translation) -> None:
    name = record.conversation
    for file in to.storage.event_files(record.changed):
        event = to.storage.read_stored(record.changed[file.name])
        to.files[name, file.name] = (event, event.digest(whole=to.one_target)) if event else None
    read = to.add(facts.Read, conversation=name, via="disk", complete=record.exists)
    to.end(read)
    for file in to.storage.event_files(record.files):
        if stored := to.files.get((name, file.name)):
            to.note(read, file.position, *stored)
        else:
            read.unreadable.append(file.position)
    for file_name, text in record.changed.items():
        _stored_file(to, name, file_name, text, writing=False)
    for file_name, text in sorted(record.changed.items()):
        subagent = to.actors.subagent_log(file_name)
        if subagent and (event := to.storage.read_stored(text)) and event.call_id:
            same = {"kind": event.kind, "call_id": to.call_ids.in_event(name, event), "text": to.short(event.text)}
            to.add(facts.SubagentEvent, conversation=name, subagent=subagent, **same)


def _stored_file(to: Translation, conversation: str, name: str, text: str | None, *, writing: bool) -> None:
    if kind := replaced_file(to.storage, name):
        state = "missing" if text is None else "whole" if isinstance(load_json(text), dict) else "torn"
        to.add(facts.StoredFile, conversation=conversation, kind=kind, state=state, writing=writing)


@translate_record.register
def _(record: witnesses.FileSeen, to: Translation) -> None:
    _stored_file(to, record.conversation, record.name, record.text, writing=True)


@translate_record.register
def _(record: witnesses.StorageSearched, to: Translation) -> None:
    found = {"files": [file for file, _ in record.found], "texts": [to.short(text) for _, text in record.found]}
    to.add(facts.Search, **found, **copied(record, "conversation", "call", "sought"))


@translate_record.register
def _(record: witnesses.WebhookPosted, to: Translation) -> None:
    events = cast(Webhooks, to.adapter).read_webhook(record.path, record.body)[1]
    same = copied(record, "conversation", "status", "waiting")
    same |= {"headers": list(record.headers), "size_bytes": len(record.body.encode())}
    if events is None:
        news = load_json(record.body)
        fields = news.items() if isinstance(news, dict) else ()
        plain = {name: value for name, value in fields if not isinstance(value, dict | list)}
        to.add(facts.Post, kind="conversation", text=to.short(json.dumps(plain)), **same)
    for event in events or ():
        to.add(facts.Post, kind=event.frame_kind, event_id=event.id, **same)
        if event.storable and record.conversation:
            to.event(record.conversation, event)


@translate_record.register
def _(record: witnesses.EffectIssued, to: Translation) -> None:
    to.issued[record.token] = record
    if record.via == "service":
        to.numbers[record.command] = record.name
    if record.repeats and record.call_id and not any(each.token == record.token for each in to.history.effects):
        to.call_ids.pass_on(record.conversation, record.repeats, record.call_id)


@translate_record.register
def _(record: witnesses.EffectArrived, to: Translation) -> None:
    issued = to.issued[record.token]
    same = copied(issued, "name", "token", "call_id", "embedded", "secret", "via", "fails", "again", "repeats")
    same |= {"route": to.short(record.route), "body": to.short(record.body), "key": record.key and clean(record.key)}
    effect = to.begin(facts.Effect, conversation=record.conversation, **same)
    if issued.secret and (value := to.declared[record.conversation].secrets.get(issued.secret)):
        effect.got_secret = record.secret_value == value


@translate_record.register
def _(record: witnesses.EffectHappened, to: Translation) -> None:
    effect: facts.Effect = to.open[record.arrival]
    effect.happened_seq, effect.happened_t = to.seq, to.t


@translate_record.register
def _(record: witnesses.EffectEnded, to: Translation) -> None:
    effect: facts.Effect = to.open[record.arrival]
    effect.hung_up, effect.answer = record.hung_up, record.answer
    to.end(effect)
    if record.answer in ("lost", "429", "500"):
        where = {"subject": "service", "conversation": effect.conversation}
        to.end(to.add(facts.Fault, kind="service", detail=record.answer, **where))


@translate_record.register
def _(record: ToolsListed, to: Translation) -> None:
    to.add(facts.ToolList, tools=list(record.tools), **copied(record, "conversation", "address", "credentials"))
