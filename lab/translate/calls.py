"""Calls to the server, and the reads of its history that they make up."""

from typing import cast

from lab.agents.optional.details import Classified
from lab.agents.optional.surface import Views
from lab.agents.seen import SeenAnswer
from lab.history import facts
from lab.history.kinds import Op, Outcome
from lab.history.text import clean
from lab.translate.translation import Translation, copied, translate_record
from peers.clients import records as clients


@translate_record.register
def _(record: clients.CallInvoked, to: Translation) -> None:
    operation = to.traffic.classify(record.method, record.path, record.body)
    operation = operation or Classified(cast(Op, record.op or "write"), record.text)
    route, text = f"{record.method} {record.path}".strip(), to.short(operation.text)
    same = copied(record, "conversation", "server", "client") | copied(operation, "setting", "risks", "purpose")
    if (operation.op, operation.text) == ("approve", "stale"):
        same["purpose"] = "stale"
    to.begin(facts.Call, op=operation.op, text=text, route=route, **same)
    if operation.purpose == "other-agent":  # that agent chooses its own model
        for conversation in to.history.conversations:
            conversation.model = None if conversation.name == record.conversation else conversation.model
    if record.follows in to.pages:
        to.pages[to.seq] = to.pages.pop(record.follows)
    elif operation.op == "history" and record.conversation and not operation.later_page:
        where = copied(record, "conversation", "server")
        to.pages[to.seq] = to.add(facts.Read, via="rest", complete=False, **where)
    elif record.follows in to.views:
        to.views[to.seq] = to.views.pop(record.follows)
    elif (
        operation.op == "read"
        and isinstance(to.adapter, Views)
        and (view := to.adapter.read_view(record.path, record.conversation, record.server))
    ):
        view.seq, view.t = to.seq, to.t
        to.history.add(view)
        to.views[to.seq] = view


@translate_record.register
def _(record: clients.RequestOpened, to: Translation) -> None:
    to.open[record.call].is_turn = record.is_turn


@translate_record.register
def _(record: clients.CallEnded, to: Translation) -> None:
    call: facts.Call = to.open[record.call]
    if call.is_turn:  # it has only been sent. The decoder says how it ends.
        return
    call.status, call.busy = record.status, record.busy or record.status == 429
    if not (call.error == "late" and record.outcome == "ok"):  # its error may be heard before its end is recorded
        call.outcome, call.error = cast(Outcome, record.outcome), record.error
    to.end(call)
    answer = to.adapter.read_answer(call.op, record.body) if record.outcome == "ok" else SeenAnswer()
    if record.outcome != "ok":
        words, call.cause = to.traffic.read_error(record.body)
        call.answer = clean(words[:300])
    elif call.op == "status":
        call.answer = answer.status or ""
    if answer.conversation_id and call.op in ("create", "fork"):
        _named(to, call, answer.conversation_id)
    if (view := to.views.get(record.call)) and record.outcome == "ok" and isinstance(to.adapter, Views):
        view.end_seq, view.end_t = to.seq, to.t
        to.adapter.add_to_view(view, record.body, whole=to.one_target)
    elif call.op == "read" and call.outcome == "ok" and (listing := to.traffic.read_listing(call.route, record.body)):
        listing.seq, listing.t, listing.call = to.seq, to.t, call.seq
        to.history.add(listing)
    if read := to.pages.get(record.call):
        _add_page(to, read, call, answer)


def _named(to: Translation, call: facts.Call, conversation_id: str) -> None:
    """Give a conversation the id that the server chose. A fork is asked of its source, and proposes the new id."""
    for conversation in to.history.conversations:
        if conversation.id == call.text if call.op == "fork" else conversation.name == call.conversation:
            conversation.id = conversation_id


def _add_page(to: Translation, read: facts.Read, call: facts.Call, page: SeenAnswer) -> None:
    read.end_seq, read.end_t = to.seq, to.t
    read.complete = page.events is not None and not page.more
    if page.events is None:
        return
    for event in page.events:
        read.by_time = not read.ids or (read.by_time and event.timestamp >= to.stamps[read.seq])
        to.stamps[read.seq] = event.timestamp
        to.note(read, len(read.ids), event, event.digest(whole=to.one_target))
    read.pages.append(call.seq)
    read.page_ends.append(len(read.ids))
