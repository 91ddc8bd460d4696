"""Raw records to facts. The one pass in which OpenHands' words become the lab's."""

import hashlib
from collections.abc import Sequence
from functools import singledispatchmethod
from typing import Any, TypeVar

from lab.history import facts, records
from lab.history.history import History
from lab.history.incarnations import split_incarnations
from lab.history.text import clean
from lab.targets.openhands import api, storage, views
from lab.targets.openhands.call_ids import CallIds
from lab.targets.openhands.causes import attribute_effects
from lab.targets.openhands.censuses import attribute_processes
from lab.targets.openhands.leaks import find_secrets
from lab.targets.openhands.settings import published_settings
from lab.targets.openhands.structure import structure_facts
from lab.targets.openhands.wire import WireEvent, field, load, read_event, read_frame
from peers.clients import records as clients
from peers.provider import records as provider
from peers.provider.dialects import read_prompt
from peers.provider.flaws import Memory, find_flaws
from peers.proxy import records as proxy
from witnesses import records as witnesses

F = TypeVar("F", bound=facts.Fact)


def translate(entries: Sequence[records.Entry]) -> History:
    targets = {e.record.target for e in entries if isinstance(e.record, records.ServerChanged) and e.record.target}
    translator = _Translator(one_target=len(targets) <= 1)
    for entry in entries:
        translator.feed(entry)
    attribute_processes(entries, translator.history)
    attribute_effects(entries, translator.history)
    find_secrets(entries, translator.history)
    split_incarnations(translator.history)
    return translator.history


class _Translator:
    def __init__(self, *, one_target: bool) -> None:
        self.history = History()
        self._one_target = one_target
        self._seq, self._t = 0, 0.0
        self._open: dict[int, Any] = {}  # facts that later records complete, by the record that began them
        self._events: dict[tuple[str, str], facts.Event] = {}
        self._pages: dict[int, facts.Read] = {}  # by the call that fetches a page of it
        self._views: dict[int, facts.View] = {}  # likewise
        self._files: dict[tuple[str, str], tuple[WireEvent, str] | None] = {}
        self._stamps: dict[int, str] = {}  # of each read's last event
        self._issued: dict[str, witnesses.EffectIssued] = {}
        self._declared: dict[str, records.ConversationDeclared] = {}
        self._lives: dict[str, facts.ServerLife] = {}
        self._first_target = ""
        self._call_ids, self._memory = CallIds(), Memory()

    def feed(self, entry: records.Entry) -> None:
        self._seq, self._t = entry.seq, entry.t
        self._on(entry.record)
        self.history.add(*structure_facts(entry))

    def _add(self, kind_of_fact: type[F], **fields: Any) -> F:
        fact = kind_of_fact(seq=self._seq, t=self._t, **fields)
        self.history.add(fact)
        return fact

    def _begin(self, kind_of_fact: type[F], **fields: Any) -> F:
        fact = self._open[self._seq] = self._add(kind_of_fact, **fields)
        return fact

    def _end(self, span: facts.Span) -> None:
        if span.end_seq is None:
            span.end_seq, span.end_t = self._seq, self._t

    def _short(self, text: str) -> str:
        """Effects' commands by name, and long text cut so that two texts stay equal only if they were."""
        if "/effect/" in text:
            for issued in self._issued.values():
                text = text.replace(issued.command, f"${{effect.{issued.name}}}")
        for declared in self._declared.values():
            if declared.workspace and not declared.forked_from:
                text = text.replace(declared.workspace, "${workspace}")
        text = clean(text)
        if len(text) <= facts.TEXT_CHARS:
            return text
        digest = hashlib.sha256(text.encode()).hexdigest()[:12]
        return f"{text[: facts.TEXT_CHARS]}... [{len(text)} characters, {digest}]"

    def _is_stray(self, key: str, conversation: str) -> bool:
        others = {each.model_key for each in self._declared.values()} - {self._declared[conversation].model_key}
        return key in others or key.startswith(("***", "gAAAAA"))

    def _event(self, conversation: str, event: WireEvent) -> facts.Event:
        if (conversation, event.id) not in self._events:
            self._events[conversation, event.id] = self._add(
                facts.Event,
                conversation=conversation,
                id=event.id,
                kind=event.kind if event.storable else "other",
                native_kind=event.native_kind,
                parent=event.parent,
                text=self._short(event.text),
                tool=event.tool,
                call_id=self._call_ids.in_event(conversation, event),
                **_copied(event, "note", "cause", "turn", "gist", "source", "timestamp", "exit_code", "size_bytes"),
            )
        return self._events[conversation, event.id]

    @singledispatchmethod
    def _on(self, record: object) -> None:
        """A run's first and last records are no facts, and those of structure need nothing from earlier ones."""

    @_on.register
    def _(self, record: records.Obstructed) -> None:
        self._add(facts.Obstacle, reason=record.reason)

    @_on.register
    def _(self, record: records.RanShort) -> None:
        self._add(facts.Obstacle, reason=f"the machine ran short: {record.reason}", voids=True)

    @_on.register
    def _(self, record: records.StepBegan) -> None:
        self._add(facts.Step, lane=record.lane, line=record.line, text=record.text)

    @_on.register
    def _(self, record: records.ConversationDeclared) -> None:
        self._declared[record.conversation] = record
        same = _copied(record, "id", "confirm", "terminal", "attempts", "timeout_s", "backoff_s", "forked_from")
        same |= {"stuck_detection": record.stuck_detection}
        self._add(facts.Conversation, name=record.conversation, **same)

    @_on.register
    def _(self, record: records.ConversationImported) -> None:
        same = _copied(record, "id", "whole", "saved_status")
        self._add(facts.Conversation, name=record.conversation, imported=True, **same)
        self._imported = self._add(facts.Read, conversation=record.conversation, via="disk")

    @_on.register
    def _(self, record: records.EventImported) -> None:
        if event := read_event(load(record.text)):
            self._note(self._imported, record.position, event, "")
            self._imported.end_seq, self._imported.end_t = self._seq, self._t
            if event.kind == "status":
                self._add(facts.Status, conversation=record.conversation, status=event.text)

    @_on.register
    def _(self, record: records.ServerChanged) -> None:
        if record.state == "starting":
            self._first_target = self._first_target or record.target
            upgraded = record.target != self._first_target
            same = _copied(record, "server", "pid1", "leases", "keeps_secrets", "lease_s", "renews", "webhook_queue")
            self._lives[record.server] = self._add(facts.ServerLife, upgraded=upgraded, **same)
        elif record.state == "ready":
            self._lives[record.server].ready_seq = self._seq
        else:
            self._lives[record.server].ending = record.detail
            self._end(self._lives[record.server])
            self._lift(record.server, "kill", "stop", "freeze")

    @_on.register
    def _(self, record: records.FaultInjected) -> None:
        self._add(facts.Fault, kind=record.fault, **_copied(record, "subject", "detail", "conversation"))

    @_on.register
    def _(self, record: records.FaultLifted) -> None:
        self._lift(record.subject, record.fault)

    def _lift(self, subject: str, *kinds: str) -> None:
        for fault in self.history.faults:
            if fault.subject == subject and fault.kind in kinds:
                self._end(fault)

    @_on.register
    def _(self, record: proxy.LinkFaulted) -> None:
        self._begin(facts.Fault, kind=record.fault, subject=record.link, detail=record.detail, landed=False)

    @_on.register
    def _(self, record: proxy.LinkFaultLanded) -> None:
        self._open[record.fault].landed = True
        self._open[record.fault].detail += f"; landed {record.detail}"

    @_on.register
    def _(self, record: proxy.LinkHealed) -> None:
        self._lift(record.link, "cut", "degrade")

    @_on.register
    def _(self, record: records.PointReached) -> None:
        same = _copied(record, "conversation", "barrier", "parked", "moment", "racing")
        point = self._begin(facts.Point, name=record.point, **same)
        if not record.parked:
            self._end(point)

    @_on.register
    def _(self, record: records.PointLeft) -> None:
        self._open[record.reached].released = record.released
        self._end(self._open[record.reached])

    @_on.register
    def _(self, record: records.Waited) -> None:
        same = [name for name in record.__struct_fields__ if name != "began"]
        self._add(facts.Wait, began_seq=record.began, **_copied(record, *same))

    @_on.register
    def _(self, record: records.Expected) -> None:
        self._add(facts.Expectation, **_copied(record, "what", "conversation", "wanted", "seen", "call"))

    @_on.register
    def _(self, record: clients.CallInvoked) -> None:
        operation = api.classify(api.ApiRequest(record.method, record.path, record.body))
        route, text = f"{record.method} {record.path}", self._short(operation.text)
        same = _copied(record, "conversation", "server", "client") | _copied(operation, "setting", "risks")
        self._begin(facts.Call, op=operation.op, text=text, route=route, **same)
        if record.follows in self._pages:
            self._pages[self._seq] = self._pages.pop(record.follows)
        elif operation.op == "history" and record.conversation and api.is_first_page(record.path):
            where = _copied(record, "conversation", "server")
            self._pages[self._seq] = self._add(facts.Read, via="rest", complete=False, **where)
        elif record.follows in self._views:
            self._views[self._seq] = self._views.pop(record.follows)
        elif operation.op == "read" and (view := views.read_view(record.path, record.conversation, record.server)):
            view.seq, view.t = self._seq, self._t
            self.history.add(view)
            self._views[self._seq] = view

    @_on.register
    def _(self, record: clients.CallEnded) -> None:
        call: facts.Call = self._open[record.call]
        call.outcome, call.status, call.error = record.outcome, record.status, record.error
        self._end(call)
        if record.outcome != "ok":
            call.answer, call.cause = clean(api.error_in(record.body)[:300]), api.error_cause(record.body)
        elif call.op == "status":
            call.answer = field(load(record.body), "execution_status", str) or ""
        if (view := self._views.get(record.call)) and record.outcome == "ok":
            view.end_seq, view.end_t = self._seq, self._t
            views.add_answer(view, record.body, whole=self._one_target)
        if read := self._pages.get(record.call):
            read.end_seq, read.end_t = self._seq, self._t
            page = load(record.body) if record.outcome == "ok" else None
            items = field(page, "items", list)
            read.complete = items is not None and not field(page, "next_page_id", str)
            for event in filter(None, map(read_event, items or ())):
                read.by_time = not read.ids or (read.by_time and event.timestamp >= self._stamps[read.seq])
                self._stamps[read.seq] = event.timestamp
                self._note(read, len(read.ids), event, event.digest(whole=self._one_target))
            if items is not None:
                read.pages.append(call.seq)
                read.page_ends.append(len(read.ids))

    def _note(self, read: facts.Read, position: int, event: WireEvent, digest: str) -> None:
        fact = self._event(read.conversation, event)
        if read.via == "disk" or fact.position is None:
            fact.position = position
        read.ids.append(event.id)
        read.digests.append(digest)
        read.positions.append(position)

    @_on.register
    def _(self, record: witnesses.StorageRead) -> None:
        name = record.conversation
        for file in storage.event_files(record.changed):
            event = read_event(load(record.changed[file.name]))
            self._files[name, file.name] = (event, event.digest(whole=self._one_target)) if event else None
        read = self._add(facts.Read, conversation=name, via="disk", complete=record.exists)
        self._end(read)
        for file in storage.event_files(record.files):
            if stored := self._files.get((name, file.name)):
                self._note(read, file.position, *stored)
            else:
                read.unreadable.append(file.position)
        for file_name, text in record.changed.items():
            self._stored_file(name, file_name, text, writing=False)

    def _stored_file(self, conversation: str, name: str, text: str | None, *, writing: bool) -> None:
        if kind := storage.replaced_file(name):
            state = "missing" if text is None else "whole" if isinstance(load(text), dict) else "torn"
            self._add(facts.StoredFile, conversation=conversation, kind=kind, state=state, writing=writing)

    @_on.register
    def _(self, record: witnesses.FileSeen) -> None:
        self._stored_file(record.conversation, record.name, record.text, writing=True)

    @_on.register
    def _(self, record: witnesses.StorageSearched) -> None:
        found = {"files": [file for file, _ in record.found], "texts": [self._short(text) for _, text in record.found]}
        self._add(facts.Search, **found, **_copied(record, "conversation", "call", "sought"))

    @_on.register
    def _(self, record: clients.SocketOpening) -> None:
        transport, replay, after = api.read_socket_path(record.path)
        same = _copied(record, "observer", "conversation", "server", "own", "client")
        self._begin(facts.Socket, transport=transport, replay=replay, after=after, **same)

    @_on.register
    def _(self, record: clients.SocketOpened) -> None:
        self._open[record.socket].opened_seq = self._seq

    @_on.register
    def _(self, record: clients.SocketClosed) -> None:
        socket: facts.Socket = self._open[record.socket]
        socket.ending, socket.code, socket.reason = record.how, record.code, record.reason
        self._end(socket)
        self._lift(socket.observer, "deafen")

    @_on.register
    def _(self, record: clients.FrameReceived) -> None:
        socket: facts.Socket = self._open[record.socket]
        frame = read_frame(record.text, socket.transport)
        event, same = frame.event, _copied(frame, "kind", "position", "item", "attempt")
        fact = self._add(facts.Frame, socket=socket.seq, observer=socket.observer, text=clean(frame.text), **same)
        if event and frame.kind in ("durable", "transient"):
            fact.event_id = event.id
        if event and frame.kind == "durable":
            fact.digest = event.digest(whole=self._one_target)
            self._event(socket.conversation, event)
        for name, value in published_settings(event).items() if event and socket.own else ():
            self._add(facts.Setting, conversation=socket.conversation, socket=socket.seq, name=name, value=value)
        if event and socket.own and event.kind in ("status", "snapshot"):
            where = _copied(socket, "conversation", "server")
            self._add(facts.Status, status=event.text, snapshot=event.kind == "snapshot", **where)

    @_on.register
    def _(self, record: provider.ProviderAsked) -> None:
        prompt, conversation = read_prompt(record.dialect, record.body, record.path), record.conversation
        self._begin(
            facts.Request,
            streamed=prompt.streamed,
            right_key=record.key == self._declared[conversation].model_key,
            stray_key=self._is_stray(record.key or "", conversation),
            status=None,
            finished=False,
            **_copied(record, "conversation", "number", "scripted", "dialect"),
        )
        ours = self._call_ids.in_prompt
        for number, message in enumerate(prompt.messages):
            texts = message.texts if message.role == "user" else ["".join(message.texts)]
            for text in texts if message.role != "system" else ():
                same = {
                    "role": message.role,
                    "calls": list(map(ours, message.calls)),
                    "result_of": message.result_of and ours(message.result_of),
                }
                self._add(facts.PromptMessage, number=number, text=self._short(text), **same)
        for flaw in find_flaws(prompt, self._memory):
            call_id = flaw.call_id and ours(flaw.call_id)
            self._add(facts.PromptFlaw, conversation=conversation, call_id=call_id, **_copied(flaw, "code", "sentence"))

    @_on.register
    def _(self, record: provider.ProviderSent) -> None:
        request: facts.Request = self._open[record.request]
        self._add(facts.Chunk, request=request.seq, text=self._short(record.text), finishes=record.finishes)
        self._memory.sent(record.request, record.data, record.calls)
        request.text += record.text
        request.finished |= record.finishes
        for call in record.calls:
            self._call_ids.issue(request.conversation, call)
            origin = {"conversation": request.conversation, "request": request.seq, "risk": api.risk_in(call.arguments)}
            self._add(facts.ToolCall, call_id=call.id, tool=call.tool, arguments=self._short(call.arguments), **origin)

    @_on.register
    def _(self, record: provider.ProviderFaulted) -> None:
        self._open[record.request].fault = record.fault

    @_on.register
    def _(self, record: provider.ProviderQuirked) -> None:
        request: facts.Request = self._open[record.request]
        if record.landed:
            request.quirk, request.expects = record.quirk, record.expects
        else:
            reason = f"the quirk {record.quirk!r} does not fit request {request.number} of {request.conversation!r}"
            self._add(facts.Obstacle, reason=f"{reason} ({request.dialect}{', not streamed' * (not request.streamed)})")

    @_on.register
    def _(self, record: clients.EventsHeld) -> None:
        observer = self._open[record.socket].observer
        for event_id in record.ids:
            self._add(facts.Frame, socket=record.socket, observer=observer, kind="held", event_id=event_id)

    @_on.register
    def _(self, record: provider.ProviderEnded) -> None:
        request: facts.Request = self._open[record.request]
        request.status, request.hung_up, request.text = record.status, record.hung_up, self._short(request.text)
        self._end(request)

    @_on.register
    def _(self, record: records.LeaseRead) -> None:
        self._add(facts.Ownership, **_copied(record, "conversation", "server", "remaining_s"))

    @_on.register
    def _(self, record: witnesses.WebhookPosted) -> None:
        events = api.read_webhook(record.path, record.body)[1]
        same = _copied(record, "conversation", "status", "waiting")
        if events is None:
            self._add(facts.Post, kind="conversation", **same)
        for event in events or ():
            kind = "durable" if event.storable else event.point_kinds()[0]
            self._add(facts.Post, kind=kind, event_id=event.id, **same)
            if event.storable and record.conversation:
                self._event(record.conversation, event)

    @_on.register
    def _(self, record: witnesses.EffectIssued) -> None:
        self._issued[record.token] = record

    @_on.register
    def _(self, record: witnesses.EffectArrived) -> None:
        issued = self._issued[record.token]
        same = _copied(issued, "name", "token", "call_id", "embedded", "secret")
        effect = self._begin(facts.Effect, conversation=record.conversation, **same)
        if issued.secret and (value := self._declared[record.conversation].secrets.get(issued.secret)):
            effect.got_secret = record.secret_value == value

    @_on.register
    def _(self, record: witnesses.EffectHappened) -> None:
        effect: facts.Effect = self._open[record.arrival]
        effect.happened_seq, effect.happened_t = self._seq, self._t

    @_on.register
    def _(self, record: witnesses.EffectEnded) -> None:
        self._open[record.arrival].hung_up = record.hung_up
        self._end(self._open[record.arrival])


def _copied(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
