"""The evidence of an admission: a signed in-toto statement, and the journals and wheels that it names."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct, field
from securesystemslib.signer import CryptoSigner, Key

from lab.errors import InputError
from lab.history.store import Store
from lab.history.text import encode_json, write_json
from lab.packs.admission.bundle import Bundle
from lab.packs.admission.definition import FORMAT
from lab.packs.admission.keys import Untrusted, opened, signed
from lab.packs.admission.results import Entry, Judged
from lab.verdicts.results import Verdict

FILE, WHEELS = "attestation.json", "wheels"
CONFINED, WAIVED = "bubblewrap", "waived"

_KIND = "application/vnd.in-toto+json"
_STATEMENT = "https://in-toto.io/Statement/v1"
_PREDICATE = f"urn:faultlab:admission:v{FORMAT}"
_SOURCE = "source"


class Attested(Entry, frozen=True, kw_only=True):
    journal: str | None = None  # its SHA-256


class Predicate(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    blocked: tuple[str, ...]
    target: str
    revision: str | None
    merge_base: str | None
    bundle: str
    baseline: str
    consumers: dict[str, tuple[str, ...]]
    confinement: str
    at: datetime
    roster: tuple[Attested, ...]


class Subject(Struct, frozen=True):
    name: str
    digest: dict[str, str]


class Statement(Struct, frozen=True, kw_only=True):
    type: str = field(name="_type", default=_STATEMENT)
    subject: tuple[Subject, ...]
    predicate_type: str = field(name="predicateType", default=_PREDICATE)
    predicate: Predicate

    @property
    def source_digest(self) -> str:
        return next((each.digest.get("sha256", "") for each in self.subject if each.name == _SOURCE), "")


def attest(folder: Path, judged: Judged, bundle: Bundle, confinement: str, signer: CryptoSigner) -> None:
    """Write the journals and a signed statement. The folder is laid out as a store, for `show` and `report`."""
    assert judged.candidate
    candidate, evidence, hashes = judged.candidate, Store(folder), {}
    for run in judged.runs:
        copy, journal = evidence.run(run.id), Store(Path(run.dir).parents[1]).run(run.id).journal
        copy.path.mkdir(parents=True)
        if journal.exists():
            hashes[run.id] = _hash(shutil.copyfile(journal, copy.journal))
    commit = {"gitCommit": candidate.revision} if candidate.revision else {}
    wheels = [Subject(name, {"sha256": digest}) for name, digest in candidate.wheels.items()]
    predicate = Predicate(
        verdict=judged.verdict,
        blocked=judged.blocked,
        target=candidate.target,
        revision=candidate.revision,
        merge_base=candidate.merge_base,
        bundle=bundle.digest,
        baseline=bundle.definition.baseline,
        consumers=bundle.definition.consumers,
        confinement=confinement,
        at=datetime.now(UTC),
        roster=tuple(Attested(**msgspec.structs.asdict(e), journal=hashes.get(e.run or "")) for e in judged.entries),
    )
    statement = Statement(
        subject=(Subject(_SOURCE, {"sha256": candidate.digest, **commit}), *wheels), predicate=predicate
    )
    write_json(folder / FILE, signed(encode_json(statement), _KIND, signer))


def read_statement(file: Path, signer: Key) -> Statement:
    payload = opened(file, _KIND, signer)
    try:
        statement = msgspec.json.decode(payload, type=Statement)
    except msgspec.DecodeError as error:
        raise Untrusted(f"{file} is no attestation of an admission that this faultlab reads: {error}") from None
    if (statement.type, statement.predicate_type) != (_STATEMENT, _PREDICATE):
        raise Untrusted(f"{file} attests {statement.predicate_type!r}, and not {_PREDICATE!r}")
    return statement


def mismatches(
    folder: Path, statement: Statement, bundle: Bundle, *, head: str | None, base: str | None
) -> Iterator[str]:
    """Yield each way in which the statement is not about this bundle, these commits or the files beside it."""
    said = statement.predicate
    if said.bundle != bundle.digest:
        yield f"it was admitted under the bundle {said.bundle[:12]}, and {bundle.digest[:12]} is active; admit it again"
    elif [each.name for each in said.roster] != [each.name for each in bundle.definition.roster]:
        yield "its roster is not the bundle's"
    for what, given, attested in (("head", head, said.revision), ("base", base, said.merge_base)):
        if given is not None and not re.fullmatch("[0-9a-fA-F]{40}|[0-9a-fA-F]{64}", given):
            raise InputError(f"--{what} takes a commit's whole id, as `git rev-parse` prints it, not {given[:80]!r}")
        if given is not None and given.lower() != attested:
            yield f"the {what} is {given}, and {f'{attested} was' if attested else 'no commit is'} attested"
    runs = [each.run for each in said.roster if each.run]
    if len(set(runs)) < len(runs):
        yield "one run stands for two entries"
    for entry in (each for each in said.roster if each.run and each.journal):
        if (found := _hash(Store(folder).run(entry.run or "").journal)) != entry.journal:
            yield f"the journal of {entry.name} {'was changed after it was attested' if found else 'is missing'}"
    for wheel in (each for each in statement.subject if each.name != _SOURCE):
        if (found := _hash(folder / WHEELS / wheel.name)) != wheel.digest.get("sha256"):
            yield f"{wheel.name} {'was changed after it was attested' if found else 'is missing'}"


def _hash(file: Path) -> str:
    try:
        with file.open("rb") as opened_file:
            return hashlib.file_digest(opened_file, "sha256").hexdigest()
    except OSError:
        return ""
