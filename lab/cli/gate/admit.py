"""`admit` and `verify`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import structs

from lab.cli.destinations import writing
from lab.cli.output import print_json, print_reasons_blocked
from lab.errors import InputError
from lab.history.store import Store, fresh_id
from lab.packs.admission import attestation, keys
from lab.packs.admission.attestation import CONFINED, WAIVED
from lab.packs.admission.bundle import Bundle
from lab.packs.admission.candidate import Candidate
from lab.packs.admission.gate import Gate
from lab.packs.admission.results import Judged
from lab.packs.admission.verifier import Order, ask
from lab.report.progress import say
from lab.report.summary import print_fixed, print_unjudged
from lab.report.terminal import STYLES, console, near, text
from lab.verdicts.results import EXIT_CODES, Verdict, fixed_in, unjudged_in
from lab.verdicts.standings import standings

_HEADLINES = {"pass": "Admitted", "fail": "Refused", "blocked": "Blocked, so not admitted"}
_MOST_REASONS = 10


def _active(arguments: Namespace) -> Bundle:
    return Gate(Path(arguments.gate)).active(keys.public_key(Path(arguments.owner)), arguments.bundle)


def admit(arguments: Namespace) -> int:
    if arguments.out and not arguments.key:
        raise InputError("--out goes with --key, which signs the attestation")
    bundle, store = _active(arguments), Store(Path(arguments.store))
    signer = keys.private_key(Path(arguments.key)) if arguments.key else None
    store.create()
    out = _empty_folder(Path(arguments.out or store.path / "admissions" / fresh_id())) if signer else None
    order = Order(
        op="admit",
        target=arguments.target,
        base=arguments.base,
        store=str(store.path),
        wheels=str(out / attestation.WHEELS) if out else None,
        hidden=tuple(filter(None, (arguments.key, arguments.gate, arguments.store))),
        confined=not arguments.unconfined,
        python=arguments.python,
        jobs=arguments.jobs,
    )
    judged, confinement = ask(bundle, order, Judged, say), WAIVED if arguments.unconfined else CONFINED
    if out and signer and judged.candidate and judged.candidate.digest:
        with writing(f"to {out}"):
            attestation.attest(out, judged, bundle, confinement, signer)
    else:
        out = None
    return _conclude(arguments, judged, judged.verdict, bundle, confinement, out)


def _empty_folder(folder: Path) -> Path:
    with writing(f"to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty, and evidence is never overwritten")
    return folder.absolute()


def verify(arguments: Namespace) -> int:
    bundle, signer = _active(arguments), keys.public_key(Path(arguments.signer or arguments.owner))
    given = Path(arguments.attestation).absolute()
    file = given / attestation.FILE if given.is_dir() else given
    try:
        statement = attestation.read_statement(file, signer)
    except keys.Untrusted as error:
        return _conclude(arguments, Judged(entries=()), "fail", bundle, None, file.parent, [str(error)])
    said, evidence = statement.predicate, Store(file.parent)
    candidate = Candidate(
        target=said.target, digest=statement.source_digest, revision=said.revision, merge_base=said.merge_base
    )
    problems = list(attestation.mismatches(file.parent, statement, bundle, head=arguments.head, base=arguments.base))
    judged = Judged(entries=())
    if not problems:
        runs = tuple(str(evidence.run(each.run).path) if each.run and each.journal else None for each in said.roster)
        judged = ask(bundle, Order(op="judge", runs=runs, target=arguments.target), Judged, say)
        if judged.candidate and judged.candidate.digest != candidate.digest:
            problems.append(f"{arguments.target} is not the source that was attested")
        if judged.verdict == "pass" and said.verdict != "pass" and not said.blocked:
            problems.append(f"the attested verdict is {said.verdict}")
    blocked = [*judged.blocked, *said.blocked]
    if said.confinement != CONFINED and not arguments.unconfined:
        blocked.append("the candidate ran unconfined; --unconfined accepts that")
    judged = structs.replace(judged, blocked=tuple(dict.fromkeys(blocked)), candidate=candidate)
    return _conclude(
        arguments, judged, "fail" if problems else judged.verdict, bundle, said.confinement, file.parent, problems
    )


def _conclude(
    arguments: Namespace,
    judged: Judged,
    verdict: Verdict,
    bundle: Bundle,
    confinement: str | None,
    evidence: Path | None,
    problems: Sequence[str] = (),
) -> int:
    code = EXIT_CODES[verdict]
    if arguments.json:
        about = {"bundle": bundle.digest, "confinement": confinement, "attestation": evidence and str(evidence)}
        head = {"verdict": verdict, "exit_code": code, "admitted": not code, "problems": problems}
        noted = {
            "fixed": fixed_in(judged.runs),
            "unjudged": unjudged_in(judged.runs),
            "guarantees": standings(judged.runs, judged.blocked),
        }
        print_json(head, about, judged, noted)
        return code
    out, folders = console(), {run.id: run.dir for run in judged.runs}
    for entry in sorted(judged.entries, key=lambda each: ("fail", "blocked", "pass").index(each.verdict)):
        known = f"  excepted: {', '.join(entry.exceptions)}" if entry.exceptions else ""
        out.print(text((f"{entry.verdict:<9}", STYLES[entry.verdict]), entry.name, (known, "dim")))
        for reason in entry.reasons[:_MOST_REASONS] if entry.run or not judged.blocked else ():
            out.print(text(f"  {reason}"))
        if entry.verdict != "pass" and entry.run:
            more = f"{len(entry.reasons) - _MOST_REASONS} more in: " if len(entry.reasons) > _MOST_REASONS else ""
            out.print(text((f"  {more}faultlab show {near(folders[entry.run])}", "cyan")))
    print_fixed(out, judged.runs)
    print_unjudged(out, judged.runs)
    for problem in problems:
        out.print(text(("fail", STYLES["fail"]), f": {problem}"))
    print_reasons_blocked(judged.blocked)
    if confinement == WAIVED:
        out.print(text(("Confinement was waived: the candidate could have changed this result.", STYLES["known"])))
    counts = "".join(f"{n} {name}, " for name, n in Counter(each.verdict for each in judged.entries).most_common())
    what = judged.candidate and (judged.candidate.revision or f"source {judged.candidate.digest[:12]}")
    facts = f"{counts}{f'{what}, ' if what else ''}bundle {bundle.digest[:12]} (exit code {code})"
    out.print(text((_HEADLINES[verdict], "bold"), f": {facts}"))
    if evidence:
        out.print(text("Attestation: ", (near(str(evidence)), "cyan")))
    return code
