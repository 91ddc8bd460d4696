"""The facts of a target's structure and surface, from their records."""

from collections.abc import Iterator
from typing import Any

import msgspec

from lab.history import facts, records
from lab.history.json_fields import load_json
from lab.history.routes import operations
from peers.clients.records import Knocked
from witnesses.records import SourceRead


def structure_facts(entry: records.Entry) -> Iterator[facts.Fact]:
    at: dict[str, Any] = {"seq": entry.seq, "t": entry.t}
    match record := entry.record:
        case records.RulesStated():
            for kind, subject, allows in record.rules:
                yield facts.Rule(kind=kind, subject=subject, allows=list(allows), **at)
        case SourceRead():
            yield from _source_facts(record, at)
        case records.ApiDescribed(role, text):
            yield facts.ApiDocument(role=role, document=text, **at)
            if role == "live":
                for route, _ in operations(load_json(text)):
                    yield facts.Route(route=route, origin="openapi", **at)
        case Knocked():
            route = f"{record.method} {record.path}"
            yield msgspec.convert(msgspec.to_builtins(record) | at | {"route": route}, facts.Knock)
        case records.ProgramEnded():
            yield msgspec.convert(msgspec.to_builtins(record) | at, facts.Program)


def _source_facts(read: SourceRead, at: dict[str, Any]) -> Iterator[facts.Fact]:
    for name, package, file, flaw in read.modules:
        yield facts.Module(name=name, package=package, file=file, flaw=flaw, **at)
    for importer, imported, package, line, form in read.imports:
        yield facts.Import(importer=importer, imported=imported, package=package, line=line, form=form, **at)
    yield from (facts.Construction(name=name, **at) for name in read.classes)
    for name, module, line in read.constructions:
        yield facts.Construction(name=name, module=module, line=line, **at)
    for method, path, place in read.routes:
        yield facts.Route(route=f"{method} {path}", origin="source", place=place, **at)
    yield from (facts.Route(route=each, origin="computed", **at) for each in read.computed)
