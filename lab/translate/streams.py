"""Streams and their frames."""

from lab.agents.frames import read_frame
from lab.history import facts
from lab.history.text import clean
from lab.translate.translation import Translation, copied, translate_record
from peers.clients import records as clients
from peers.sse import fields_of


@translate_record.register
def _(record: clients.SocketOpening, to: Translation) -> None:
    transport, replay, after = record.transport, record.replay, record.after
    if transport is None:
        transport, replay, after = to.traffic.classify_socket(record.path)
    same = copied(record, "observer", "conversation", "server", "own", "client", "last_id")
    same |= copied(to.target.capabilities.stream(transport), "resumes_by", "syncs")
    to.begin(facts.Socket, transport=transport, replay=replay, after=after, **same)


@translate_record.register
def _(record: clients.SocketOpened, to: Translation) -> None:
    to.open[record.socket].opened_seq = to.seq


@translate_record.register
def _(record: clients.SocketClosed, to: Translation) -> None:
    socket: facts.Socket = to.open[record.socket]
    socket.ending, socket.code, socket.reason = record.how, record.code, record.reason
    to.end(socket)
    to.lift(socket.observer, "deafen")


@translate_record.register
def _(record: clients.FrameReceived, to: Translation) -> None:
    socket: facts.Socket = to.open[record.socket]
    frame = read_frame(to.adapter, record.text, socket.transport)
    event, same = frame.event, copied(frame, "kind", "position", "item", "attempt")
    fact = to.add(facts.Frame, socket=socket.seq, observer=socket.observer, text=clean(frame.text), **same)
    if socket.resumes_by == "last-id":
        fact.frame_id = fields_of(record.text).get("id")
    if event and frame.kind in ("durable", "transient"):
        fact.event_id = event.id
    if event and frame.kind == "durable":
        fact.digest = event.digest(whole=to.one_target)
        to.event(socket.conversation, event)
    if not (event and socket.own):
        return
    for name, value in event.settings().items():
        to.add(facts.Setting, conversation=socket.conversation, socket=socket.seq, name=name, value=value)
    if event.kind in ("status", "snapshot"):
        where = copied(socket, "conversation", "server")
        to.add(facts.Status, status=event.text, snapshot=event.kind == "snapshot", **where)


@translate_record.register
def _(record: clients.EventsHeld, to: Translation) -> None:
    observer = to.open[record.socket].observer
    for event_id in record.ids:
        to.add(facts.Frame, socket=record.socket, observer=observer, kind="held", event_id=event_id)
