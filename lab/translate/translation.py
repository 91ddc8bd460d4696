"""The history that is being built, and what the handlers of later records need to know of earlier ones."""

import hashlib
import json
import re
from functools import cached_property, singledispatch
from typing import Any, TypeVar

from lab.agents.optional.details import Actors, RawTraffic, details
from lab.agents.optional.storage import Storage
from lab.agents.protocol import Agent
from lab.agents.seen import SeenEvent
from lab.history import facts, records
from lab.history.capabilities import Declared
from lab.history.history import History
from lab.history.kinds import RESULT_KINDS
from lab.history.text import clean
from lab.translate.actors import Asker, Askers
from lab.translate.call_ids import CallIds
from lab.translate.decoding import Decoding
from peers.provider.chains import Chains
from peers.provider.memory import Memory
from witnesses.records import EffectIssued

F = TypeVar("F", bound=facts.Fact)

_TOKEN = re.compile(r"/effect/([0-9a-f]{16})")


class Translation:
    def __init__(self, adapter: Agent, target: Declared, *, one_target: bool) -> None:
        self.adapter, self.target, self.decoding = adapter, target, Decoding(adapter.decoder())
        self.traffic, self.actors = details(adapter, RawTraffic), details(adapter, Actors)
        self.history = History()
        self.one_target = one_target  # every server of the run has the same code
        self.seq, self.t = 0, 0.0  # of the record in hand
        self.open: dict[int, Any] = {}  # facts that later records complete, by the record that began them
        self.events: dict[tuple[str, str], facts.Event] = {}
        self.pages: dict[int, facts.Read] = {}  # by the call that fetches a page of it
        self.views: dict[int, facts.View] = {}  # likewise
        self.files: dict[tuple[str, str], tuple[SeenEvent, str] | None] = {}
        self.stamps: dict[int, str] = {}  # of each read's last event
        self.issued: dict[str, EffectIssued] = {}
        self.numbers: dict[str, str] = {}  # the names of the effects on the service, by their nine digits
        self.declared: dict[str, records.ConversationDeclared] = {}
        self.lives: dict[str, facts.ServerLife] = {}
        self.first_target = ""
        self.imported = facts.Read(seq=0, conversation="", via="disk")
        self.askers_of: dict[str, Askers] = {}  # by conversation
        self.askers: dict[int, Asker] = {}  # by request
        self.call_ids, self.memory, self.chains = CallIds(), Memory(), Chains()

    @cached_property
    def storage(self) -> Storage:
        if not isinstance(self.adapter, Storage):
            raise LookupError("files were read, and the adapter has no storage")
        return self.adapter

    def add(self, kind_of_fact: type[F], **fields: Any) -> F:
        fact = kind_of_fact(seq=self.seq, t=self.t, **fields)
        self.history.add(fact)
        return fact

    def begin(self, kind_of_fact: type[F], **fields: Any) -> F:
        fact = self.open[self.seq] = self.add(kind_of_fact, **fields)
        return fact

    def end(self, span: facts.Span) -> None:
        if span.end_seq is None:
            span.end_seq, span.end_t = self.seq, self.t

    def named(self, text: str) -> str:
        """Return a text with placeholders for effects' commands and for workspaces."""
        for token in _TOKEN.findall(text):
            if issued := self.issued.get(token):
                for command in (issued.command, json.dumps(issued.command)[1:-1]):
                    text = text.replace(command, f"${{effect.{issued.name}}}")
        for number, name in self.numbers.items():
            text = text.replace(number, f"${{effect.{name}}}")
        for declared in self.declared.values():
            if declared.workspace and not declared.forked_from:
                text = text.replace(declared.workspace, "${workspace}")
        return clean(text)

    def short(self, text: str) -> str:
        """Return a text `named`, and if it is long, cut so that two texts stay equal only if they were."""
        text = self.named(text)
        if len(text) <= facts.TEXT_CHARS:
            return text
        digest = hashlib.sha256(text.encode()).hexdigest()[:12]
        return f"{text[: facts.TEXT_CHARS]}... [{len(text)} characters, {digest}]"

    def is_stray(self, key: str, conversation: str) -> bool:
        others = {each.model_key for each in self.declared.values()} - {self.declared[conversation].model_key}
        encrypted = self.traffic.ciphertext and re.match(self.traffic.ciphertext, key)
        return key in others or key.startswith("***") or bool(encrypted)

    def event(self, conversation: str, event: SeenEvent) -> facts.Event:
        if (conversation, event.id) not in self.events:
            self.events[conversation, event.id] = self.add(
                facts.Event,
                conversation=conversation,
                id=event.id,
                kind=event.kind if event.storable else "other",
                native_kind=event.native_kind,
                parent=event.parent,
                text=self.short(event.text),
                tool=event.tool,
                call_id=self.call_ids.in_event(conversation, event),
                **copied(event, "note", "cause", "turn", "gist", "source", "timestamp", "exit_code", "size_bytes"),
                ok=_says_ok(event),
                unreachable=event.unreachable,
                aside=self.short(event.aside),
            )
            if report := event.report():
                self._add_report(report, conversation, event.id)
        return self.events[conversation, event.id]

    def _add_report(self, report: facts.Report, conversation: str, event_id: str) -> None:
        report.seq, report.t, report.conversation, report.event_id = self.seq, self.t, conversation, event_id
        if isinstance(report, facts.Hook):
            report.command = self.short(report.command)
        elif isinstance(report, facts.Condensation):
            report.summary = self.short(report.summary)
        self.history.add(report)

    def note(self, read: facts.Read, position: int, event: SeenEvent, digest: str) -> None:
        fact = self.event(read.conversation, event)
        fact.parent = fact.parent or event.parent  # a socket may have been sent it without one
        if read.via == "disk" or fact.position is None:
            fact.position = position
        read.ids.append(event.id)
        read.digests.append(digest)
        read.positions.append(position)

    def lift(self, subject: str, *kinds: str) -> None:
        for fault in self.history.faults:
            if fault.subject == subject and fault.kind in kinds:
                self.end(fault)


def _says_ok(event: SeenEvent) -> bool | None:
    """Return whether a result says that its tool succeeded. An exit code of -1 means that it has not ended."""
    if event.ok is not None or event.kind not in RESULT_KINDS:
        return event.ok
    if event.kind != "observation" or event.note:
        return False
    return None if event.exit_code in (None, -1) else event.exit_code == 0


@singledispatch
def translate_record(record: object, to: Translation) -> None:
    """Add a record's facts. By default there are none, as for a run's first and last, and those of structure."""


def copied(source: object, *names: str) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}
