"""Finds the conversations in what people really have: the server's folders, exports, and saved REST history."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from faultlab import InputError, incidents, load_json
from lab.agents.openhands import api, exports, storage, wire
from lab.agents.openhands.wire import read_event

_MOST_GAPS_NAMED = 20
_Documents = Iterable[tuple[int, object]]


def find(paths: Sequence[Path]) -> Iterator[incidents.Found]:
    """Yield the conversations in some paths. Loose files belong together, as the pages of one conversation do."""
    loose: dict[PurePosixPath, incidents.Read] = {}
    for path in paths:
        try:
            if path.is_dir():
                yield from _in(incidents.in_folder(path), path)
            elif path.name.lower().endswith((".tar", ".tar.gz", ".tgz")):
                yield from _in(incidents.in_tar(path), path)
            elif zipfile.is_zipfile(path) or path.suffix.lower() == ".zip":
                with zipfile.ZipFile(path) as archive:
                    yield from _in(incidents.in_zip(archive, path), path)
            else:
                loose |= incidents.loose(path)
        except incidents.BROKEN as error:
            cause = str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(":")
            raise InputError(f"{path}: cannot be read: {cause}") from None
    if loose:
        yield from _saved(loose, next(iter(loose)).stem, str(next(iter(loose))))


def _in(files: incidents.Files, path: Path) -> Iterator[incidents.Found]:
    # Within a home, a file goes by the server's name for it.
    homes: dict[PurePosixPath, dict[str, tuple[str, incidents.Read]]] = defaultdict(dict)
    exported = set()
    for name, read in files.items():
        renamed = exports.stored_name(name.name)
        if storage.event_files([inner := f"{storage.EVENTS_FOLDER}/{renamed or name.name}"]):
            home = name.parent.parent if name.parent.name == storage.EVENTS_FOLDER else name.parent
            homes[home][inner] = (name.name if renamed else inner, read)
            if renamed:
                exported.add(home)
        elif name.name in storage.SETTINGS_FILES:
            homes[name.parent][name.name] = (name.name, read)
    others = {name: read for name, read in sorted(files.items()) if name.name not in storage.SETTINGS_FILES}
    if not files:
        raise InputError(f"{path} holds no conversation: no {storage.EVENTS_FOLDER}/ folder, and no saved history")
    if others and not any(map(storage.event_files, homes.values())):
        settings = [
            load_json(incidents.Texts(str(path)).of(*each)[0]) for own in homes.values() for each in own.values()
        ]
        for found in _saved(others, path.stem, str(path)):
            found.settings += settings
            found.saved_status = storage.saved_status(settings)
            yield found
        return
    for home, own in sorted(homes.items()):
        found = _stored(own, home.name if home.name.strip("./") else path.stem, path, exported=home in exported)
        yield _as_the_server_had_it(found) if home in exported else found


def _stored(
    files: Mapping[str, tuple[str, incidents.Read]], name: str, path: Path, *, exported: bool
) -> incidents.Found:
    found, texts, expected = incidents.Found(name, str(path)), incidents.Texts(str(path)), 0
    found.settings = [load_json(texts.of(*files[each])[0]) for each in storage.SETTINGS_FILES if each in files]
    found.saved_status = storage.saved_status(found.settings)
    name_of = exports.app_event_name if exported else storage.event_name
    for file in storage.event_files(files):
        shown, read = files[file.name]
        if file.position >= incidents.MAX_FILES:
            found.damage.append(f"{shown[:200]} is numbered past the limit of {incidents.MAX_FILES:,} events")
            continue
        missing = range(expected, file.position)
        found.damage += [f"{name_of(position)} is missing" for position in missing[:_MOST_GAPS_NAMED]]
        if len(missing) > _MOST_GAPS_NAMED:
            found.damage.append(f"{len(missing) - _MOST_GAPS_NAMED} more event files are missing")
        text, trouble = texts.of(shown, read)
        if isinstance(raw := load_json(text), dict) and read_event(raw):
            found.events.append((file.position, raw))
        else:
            found.damage.append(
                trouble or f"{shown} {exports.V0 if exports.is_v0(raw) else 'is torn, or holds no event'}"
            )
        expected = file.position + 1
    if not (found.events or found.damage):
        found.damage.append("it has settings, and no event files")
    found.whole = not found.damage
    return found


def _as_the_server_had_it(found: incidents.Found) -> incidents.Found:
    """Put a copy's events in the server's order. The app and the evaluation harness sort what they were sent by time,
    so a copy may have events that were never stored, lack some, and have an event before its parent."""
    events = [event for _, raw in found.events if (event := read_event(raw)) and event.storable]
    ids = {event.id for event in events}
    if not found.damage:
        absent = dict.fromkeys(event.parent for event in events if event.parent and event.parent not in ids)
        found.damage += [f"this copy lacks event {each}, which another names as its parent" for each in absent]
    ordered: list[wire.WireEvent] = []
    early: dict[str, list[wire.WireEvent]] = defaultdict(list)
    for event in events:
        if event.parent and event.parent in ids:
            early[event.parent].append(event)
            continue
        ready = [event]
        while ready:
            ordered.append(placed := ready.pop())
            ids.discard(placed.id)
            ready += reversed(early.pop(placed.id, []))
    ordered += chain.from_iterable(early.values())  # parents that form a ring
    found.events = list(enumerate(event.raw for event in ordered))
    found.whole = not found.damage and _begins_at_the_start(found)
    return found


def _begins_at_the_start(found: incidents.Found) -> bool:
    kinds = (event.kind for _, raw in found.events if (event := read_event(raw)))
    return next((kind for kind in kinds if kind not in ("state", "status")), None) == "system"


def _saved(files: incidents.Files, name: str, source: str) -> Iterator[incidents.Found]:
    """Yield a conversation for each line of an evaluation's output, and one for all the saved history."""
    history, texts = _SavedHistory(incidents.Found(name, source)), incidents.Texts(source)
    evaluated: set[tuple[str, ...]] = set()
    for file, read in files.items():
        text, trouble = texts.of(file, read)
        history.found.damage += filter(None, [trouble])
        first = next((document for _, document in incidents.documents(text) if document is not None), None)
        if not exports.evaluated(first):
            history.add(file, incidents.documents(text))
            continue
        for found in _evaluation(file, incidents.documents(text), source):
            # The harness writes a result both to its attempt's file and to the final one.
            if (same := (found.name, *(raw["id"] for _, raw in found.events))) not in evaluated:
                evaluated.add(same)
                yield found
    if any(history.pages):
        yield history.joined()
    elif not evaluated:
        causes = sorted(history.found.damage, key=lambda each: exports.V0 not in each) or [f"{source} holds no event"]
        raise InputError(f"{causes[0]}; there is nothing to import")


def _evaluation(file: PurePosixPath, documents: _Documents, source: str) -> Iterator[incidents.Found]:
    for line, document in documents:
        if not (record := exports.evaluated(document)):
            damage = [f"{file}:{line} is torn, or is not an evaluation's result"]
            yield incidents.Found(f"{file.stem}-line-{line}", source, damage=damage, whole=False)
            continue
        if exports.is_v0(next(iter(record.events), None)):
            raise InputError(f"{file}:{line} {exports.V0}")
        found = incidents.Found(record.name, source, settings=[record.settings])
        found.events = list(enumerate(each for each in record.events if read_event(each)))
        if len(found.events) < len(record.events):
            found.damage.append(f"{file}:{line} has something in its history that is not an event")
        if not record.events:
            found.damage.append(f"{file}:{line} has no history")
            found.error = record.error or ""
        yield _as_the_server_had_it(found)


class _SavedHistory:
    def __init__(self, found: incidents.Found) -> None:
        self.found = found
        self.pages: list[list[dict[str, Any]]] = []
        self._promised: set[str] = set()

    def add(self, file: PurePosixPath, documents: _Documents) -> None:
        self.pages.append([])
        for line, document in documents:
            items, following = api.saved_events(document)
            good = [each for each in items if read_event(each)]
            if any(map(exports.is_v0, items)):
                self.found.damage.append(f"{file}:{line} {exports.V0}")
            elif len(good) < len(items):
                self.found.damage.append(
                    f"{file}:{line} is torn, or is not an event, a list of events or a page of them"
                )
            if following is not None:
                self._promised.add(following)
            if good and good[0] is not document:
                self.pages += [good, []]
            else:
                self.pages[-1] += good

    def joined(self) -> incidents.Found:
        found = self.found
        events: dict[str, dict[str, Any]] = {}
        ordered = [page[::-1] if _stamp(page[0]) > _stamp(page[-1]) else page for page in self.pages if page]
        for page in sorted(ordered, key=lambda page: _stamp(page[0])):
            events |= {each["id"]: each for each in page if each["id"] not in events}
        found.events = list(enumerate(events.values()))
        # The server names a page by its first event, and the app by how many events come before it.
        absent = sorted(self._promised - events.keys() - set(map(str, range(len(events)))))
        found.damage += [f"the page that begins with event {each} is missing" for each in absent]
        found.whole = not found.damage and _begins_at_the_start(found)
        return found


def _stamp(event: dict[str, Any]) -> str:
    return str(event.get("timestamp", ""))
