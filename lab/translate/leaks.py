"""Looks for the run's secrets in the raw records of every surface."""

import base64
import contextlib
import io
import json
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import quote, quote_plus

from lab.agents.frames import read_frame
from lab.agents.optional.details import RawTraffic, details
from lab.agents.protocol import Agent
from lab.agents.seen import SeenEvent
from lab.history import facts, records
from lab.history.history import History
from lab.history.json_fields import load_json
from peers.clients.records import CallEnded, CallInvoked, FrameReceived, LineHeard, Polled
from peers.provider.records import ProviderAsked, ProviderSent
from witnesses.records import LogRead, StorageRead, WebhookPosted

_MOST_ARCHIVE_BYTES = 512 * 2**20
_EVENT_SURFACES = ("rest", "socket", "disk", "webhook", "export")


def find_secrets(entries: Sequence[records.Entry], history: History, adapter: Agent) -> None:
    scanner = _Scanner(history, adapter)
    for entry in entries:
        scanner.feed(entry)


def spellings(value: str) -> dict[str, str]:
    """Return each way that a value may be written, and the name of its encoding."""
    found = {}
    for offset in range(3):  # base64 differs with the value's place in the data; its ragged ends are left off
        data = b"\0" * offset + value.encode()
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            found[encode(data).decode()[(0, 2, 3)[offset] : len(data) * 4 // 3]] = "base64"
    found |= dict.fromkeys((quote(value), quote(value, safe=""), quote_plus(value)), "url")
    for escaped in (json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]):
        found |= dict.fromkeys((escaped, json.dumps(escaped)[1:-1]), "plain")
    return found | {value: "plain"}


def _is_distinctive(value: str) -> bool:
    """Return whether a value is unlikely to turn up by chance, as `password` or `1234` would."""
    return len(value) >= 12 or (len(value) >= 6 and any(map(str.isdigit, value)) and any(map(str.isalpha, value)))


class _Scanner:
    def __init__(self, history: History, adapter: Agent) -> None:
        self._history, self._adapter, self._traffic = history, adapter, details(adapter, RawTraffic)
        self._sockets = {socket.seq: socket for socket in history.sockets}
        self._calls = {call.seq: call for call in history.calls}
        self._secrets: dict[str, tuple[facts.Secret, dict[str, str]]] = {}  # by value
        self._deltas: dict[tuple[int, str], str] = defaultdict(str)  # by socket and stream
        self._pieces: dict[tuple[str, ...], str] = defaultdict(str)  # of the agent's output, by field
        self._said: dict[int, str] = defaultdict(str)
        self._sent: dict[int, str] = defaultdict(str)
        self._found: set[tuple[object, ...]] = set()

    def feed(self, entry: records.Entry) -> None:
        self._seq, self._t = entry.seq, entry.t
        match record := entry.record:
            case records.ConversationDeclared():
                self._watch(record.conversation, "model key", record.model_key, "model-key")
                for name, value in record.secrets.items():
                    self._watch(record.conversation, name, value, "secret")
            case CallInvoked(conversation=str(conversation)) if self._calls[entry.seq].op == "secrets":
                operation = self._traffic.classify(record.method, record.path, record.body)
                for name, value in ((operation and operation.secrets) or {}).items():
                    self._watch(conversation, name, value, "secret")
            case CallInvoked() if self._calls[entry.seq].op in ("send", "queue", "bash"):
                for secret in self._named_in(record.body or ""):
                    secret.planted = "message"
            case ProviderSent():
                self._model_said(record)
            case CallEnded() if self._calls[record.call].op == "export":
                self._archive(record)
            case CallEnded() | Polled():
                self._scan(record.body, "rest")
            case FrameReceived():
                self._frame(record)
            case LineHeard():
                self._line(record.text)
            case ProviderAsked():
                self._scan(record.body, "provider")
            case StorageRead():
                for text in record.changed.values():
                    self._scan(text, "disk")
            case WebhookPosted():
                self._scan(record.body, "webhook")
            case LogRead():
                self._scan(record.text, "log")
                self._scan("".join(map(str.strip, record.text.split("\n"))), "log")  # its logger folds long lines

    def _watch(self, conversation: str, name: str, value: str, kind: str) -> None:
        if value not in self._secrets:
            distinctive = _is_distinctive(value)
            secret = facts.Secret(
                seq=self._seq, t=self._t, conversation=conversation, name=name, kind=kind, distinctive=distinctive
            )
            self._history.add(secret)
            self._secrets[value] = secret, spellings(value) if distinctive else {}

    def _named_in(self, text: str, *, encoded: bool = False) -> Iterator[facts.Secret]:
        for secret, forms in self._secrets.values():
            if any(form in text for form, encoding in forms.items() if (encoding != "plain") == encoded):
                yield secret

    def _model_said(self, record: ProviderSent) -> None:
        said = self._said[record.request] = self._said[record.request] + record.text
        self._sent[record.request] += record.data  # which also has the reasoning
        for secret in (*self._named_in(said), *self._named_in(record.data)):
            secret.used_seq = secret.used_seq or self._seq
        if any(self._named_in(said)):
            for request in (each for each in self._history.requests if each.seq == record.request):
                request.says_secret = True
        if record.calls:
            arguments = "".join(call.arguments for call in record.calls)
            for secret in self._named_in(said + self._sent[record.request] + arguments):
                secret.planted = secret.planted or "action"

    def _frame(self, record: FrameReceived) -> None:
        socket = self._sockets[record.socket]
        frame = read_frame(self._adapter, record.text, socket.transport)
        if frame.kind != "delta":
            self._note_result(frame.event)
            self._scan(record.text, "socket")
        elif not socket.own:  # the lab's own socket throws deltas away
            self._scan(record.text, f"{socket.transport}-deltas")
            for stream, part in (self._traffic.delta_texts(record.text) or {"": frame.text}).items():
                joined = self._deltas[socket.seq, stream] = self._deltas[socket.seq, stream][-4096:] + part
                self._scan(joined, f"{socket.transport}-deltas")

    def _line(self, text: str) -> None:
        """Scan a line of a pipe or of a streamed answer. A client may join any one field across lines."""
        self._scan(text, "output")
        for path, piece in _texts_in(load_json(text.removeprefix("data:"))):
            joined = self._pieces[path] = self._pieces[path][-4096:] + piece
            self._scan(joined, "output")

    def _note_result(self, event: SeenEvent | None) -> None:
        """Note which secrets a tool had. A mask in its output proves that; so does the secret, however spelt."""
        if event and event.kind == "observation":
            for secret in self._named_in(event.text, encoded=True):
                secret.encoded_by_tool = True
            for secret, forms in self._secrets.values():
                shown = any(form and form in event.text for form in (self._traffic.mask, *forms))
                if secret.kind == "secret" and shown:
                    secret.used_seq = secret.used_seq or self._seq

    def _archive(self, record: CallEnded) -> None:
        for text in _members(base64.b64decode(record.body) if record.binary else record.body.encode()):
            self._scan(text, "export")
            if self._traffic.ciphertext and re.search(self._traffic.ciphertext, text):
                self._sight("?", "model-key", "export", "encrypted")

    def _scan(self, text: str, surface: str) -> None:
        for secret, forms in self._secrets.values():
            for form, encoding in forms.items():
                if form in text:
                    fields = _fields_with(self._traffic, form, load_json(text)) if surface in _EVENT_SURFACES else ()
                    for event_kind, field in list(fields) or [(None, None)]:
                        self._sight(secret.name, secret.kind, surface, encoding, event_kind, field)

    def _sight(
        self, name: str, kind: str, surface: str, encoding: str, event_kind: str | None = None, field: str | None = None
    ) -> None:
        if (key := (name, surface, encoding, event_kind, field)) not in self._found:
            self._found.add(key)
            seen = facts.Sighting(seq=self._seq, t=self._t, name=name, kind=kind, surface=surface, encoding=encoding)
            seen.event_kind, seen.field = event_kind, field
            self._history.add(seen)


def _fields_with(
    traffic: RawTraffic, text: str, value: object, event_kind: str | None = None, path: tuple[str, ...] = ()
) -> Iterator[tuple[str | None, str | None]]:
    """Yield each field of an event that holds the text, with that event's kind. Outside any event, both are None."""
    if isinstance(value, dict):
        if event_kind is None and (event := traffic.event_in(value)):
            event_kind, path = event.kind, ()
        for key, inner in value.items():
            yield from _fields_with(traffic, text, inner, event_kind, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _fields_with(traffic, text, inner, event_kind, path)
    elif isinstance(value, str) and text in value:
        yield event_kind, ".".join(path) if event_kind else None


def _texts_in(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _texts_in(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _texts_in(inner, path)
    elif isinstance(value, str):
        yield path, value


def _members(archive: bytes) -> Iterator[str]:
    with contextlib.suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(io.BytesIO(archive)) as opened:
        left = _MOST_ARCHIVE_BYTES
        for member in opened.infolist():
            with opened.open(member) as file:
                data = file.read(left)
            left -= len(data)
            yield data.decode(errors="replace")
