"""All that the outside saw of a run, as JSON. Things that race with each other are kept in separate strands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from lab.agents.optional.storage import Storage
from lab.agents.protocol import Agent
from lab.history.history import History
from lab.history.json_fields import load_json
from lab.history.kinds import CONTENT_KINDS
from lab.history.records import Entry
from peers.clients import records as clients
from peers.provider.records import ProviderAsked
from witnesses import records as witnesses

Strands = dict[tuple[str, str], Any]
"""By what was seen, such as `prompts`, and whose it is, such as a conversation's name."""

_STATE_KINDS = ("status", "state")
_SAVED_FILES = ("base_state", "meta")


def strands_of(entries: Sequence[Entry], history: History, adapter: Agent) -> Strands:
    records = {entry.seq: entry.record for entry in entries}
    stored = dict(_stored(entries, adapter)) if isinstance(adapter, Storage) else {}
    strands: Strands = stored | dict(_statuses(history))
    for what, whose, item in (
        *_prompts(records, history),
        *_effects(history),
        *_answers(records, history, has_log=bool(stored)),
        *_streams(history),
    ):
        strands.setdefault((what, whose), []).append(item)
    return strands | dict(_leftovers(history))


def _json_or_text(text: str) -> object:
    value = load_json(text)
    return text if value is None else value


def _stored(entries: Sequence[Entry], storage: Storage) -> Iterator[tuple[tuple[str, str], object]]:
    """Yield each conversation's files as they were last read. The server writes its state beside its events."""
    texts: dict[str, dict[str, str]] = defaultdict(dict)
    for read in (entry.record for entry in entries if isinstance(entry.record, witnesses.StorageRead)):
        known = texts[read.conversation] | read.changed
        texts[read.conversation] = {name: known[name] for name in read.files if name in known}
    for conversation, files in texts.items():
        log: list[object] = []
        states: dict[str, list[object]] = defaultdict(list)
        for file in storage.event_files(files):
            event, raw = storage.read_stored(files[file.name]), _json_or_text(files[file.name])
            if event and event.in_background:  # how many there are, and what each holds, is a matter of timing
                states[event.text or event.native_kind] = []
            elif event and event.kind in _STATE_KINDS and isinstance(raw, dict):
                place = (event.id, event.parent, event.timestamp)
                said = {key: value for key, value in raw.items() if value is None or value not in place}
                states["status" if event.kind == "status" else event.text].append(said)
            else:
                log.append(raw)
        yield ("events", conversation), log
        yield ("state", conversation), {key: _without_repeats(each) for key, each in sorted(states.items())}
        saved = (name for name in sorted(files) if storage.file_kind(name) in _SAVED_FILES)
        yield ("files", conversation), {name: _json_or_text(files[name]) for name in saved}


def _without_repeats(items: Sequence[object]) -> list[object]:
    return [item for item, _ in groupby(items)]


def _statuses(history: History) -> Iterator[tuple[tuple[str, str], object]]:
    for each in history.conversations:
        told = _without_repeats([status.status for status in history.statuses_of(each.name)])
        yield ("statuses", each.name), {"told": told, "last": told[-1] if told else None}


def _prompts(records: dict[int, Any], history: History) -> Iterator[tuple[str, str, object]]:
    for request in history.requests:
        asked: ProviderAsked = records[request.seq]
        whose = request.conversation + ("" if request.actor == "agent" else f"'s {request.actor}")
        body = _json_or_text(asked.body)
        body = body if isinstance(body, dict) else {"body": body}
        yield "tools", whose, {"tools": body.pop("tools", None)}
        yield "prompts", whose, body | {"(path)": asked.path, "(right key)": request.right_key}


def _effects(history: History) -> Iterator[tuple[str, str, object]]:
    for effect in history.effects:
        said = {"name": effect.name, "happened": bool(effect.happened_seq), "call": effect.call_id}
        said |= {"route": effect.route, "key": effect.key, "got secret": effect.got_secret}
        yield "effects", effect.conversation, said | {"body": _json_or_text(effect.body)}


def _answers(records: dict[int, Any], history: History, *, has_log: bool) -> Iterator[tuple[str, str, object]]:
    """Yield the answer to each call. With `has_log`, the events in a history's pages are compared as stored."""
    ends = {each.call: each for each in records.values() if isinstance(each, clients.CallEnded)}
    lines: dict[int | None, list[object]] = defaultdict(list)
    for line in (each for each in records.values() if isinstance(each, clients.LineHeard)):
        lines[line.answers].append(_json_or_text(line.text))
    later_pages = {seq for read in history.reads for seq in read.pages[1:]}
    views = {view.seq for view in history.views}
    for call in history.calls:
        invoked: clients.CallInvoked = records[call.seq]
        if has_log and (call.seq in later_pages or (invoked.follows and call.op == "read")):
            continue
        name = call.route.partition("?")[0] if call.op in ("read", "write") else call.op
        said: dict[str, object] = {"name": name, "status": call.status, "outcome": call.outcome}
        is_log = has_log and call.outcome == "ok" and (call.op == "history" or call.seq in views)
        if (end := ends.get(call.seq)) and not (is_log or end.binary):
            said["body"] = _json_or_text(end.body)
        said["stream"] = lines.pop(call.seq, [])
        yield "answers", " of ".join(filter(None, [call.client, call.conversation])), said
    for heard in lines.values():  # of an agent on a pipe
        yield from (("answers", "the pipe", line) for line in heard)


def _streams(history: History) -> Iterator[tuple[str, str, object]]:
    """Yield what each observer and webhook got. A stored event is only named, since its content is compared once."""
    for socket in (each for each in history.sockets if not each.own):
        events, progress = [], []
        for frame in history.frames_of(socket):
            if (event := history.event(socket.conversation, frame.event_id)) and event.kind in CONTENT_KINDS:
                events.append({"kind": event.kind, "event": event.id})
            elif not frame.event_id:
                progress.append({"kind": frame.kind, "text": frame.text, "attempt": frame.attempt})
        ending = {"ending": socket.ending, "code": socket.code, "reason": socket.reason}
        yield "streams", socket.observer, {"events": events, "progress": progress} | ending
    for post in history.posts:
        event = history.event(post.conversation or "", post.event_id)
        if event and event.kind in CONTENT_KINDS:
            yield "webhooks", event.conversation, {"kind": event.kind, "event": event.id, "headers": post.headers}
        elif post.kind == "conversation":
            yield "webhooks", f"news of {post.conversation}", _json_or_text(post.text)


def _leftovers(history: History) -> Iterator[tuple[tuple[str, str], object]]:
    for life in history.servers:
        yield ("servers", life.server), [each.ending for each in history.servers if each.server == life.server]
    for census in (each for each in history.censuses if each.occasion == "end"):
        yield ("processes", census.server), sorted(each.role for each in history.processes if each.seq == census.seq)
