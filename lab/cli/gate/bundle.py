"""`bundle keygen`, `init`, `build`, `diff` and `activate`."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from lab.agents.registry import default_release
from lab.cli.options import baseline
from lab.cli.output import print_json, tell
from lab.errors import Blocked, InputError
from lab.hosts.scratch import scratch_folder
from lab.packs.admission import keys
from lab.packs.admission.bundle import LOCK, Bundle, copy_data, pack, stage
from lab.packs.admission.definition import Definition
from lab.packs.admission.diff import Weakening, changed_files, weakenings
from lab.packs.admission.gate import Gate
from lab.packs.admission.verifier import Order, ask, ask_folder, own_lock
from lab.plugins import DEFAULT_ADAPTER, in_force
from lab.report.progress import say
from lab.report.proofs import print_proofs
from lab.report.terminal import STYLES, console, near, text
from lab.schedule.catalog import SHIPPED
from lab.verdicts.proofs import Proofs


def keygen(arguments: Namespace) -> int:
    private, public = (str(each.absolute()) for each in keys.generate(arguments.name))
    return tell(arguments, f"Wrote {near(private)}, to keep secret, and {near(public)}", key=private, public=public)


def init(arguments: Namespace) -> int:
    folder = Path(arguments.folder)
    if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is no empty folder; nothing is overwritten")
    copy_data(SHIPPED, folder)
    return tell(arguments, f"Edit {folder}, then: faultlab bundle build {folder}", dir=str(folder.absolute()))


def build(arguments: Namespace) -> int:
    if in_force().adapter != DEFAULT_ADAPTER:
        raise InputError(f"the gate works only with the adapter {DEFAULT_ADAPTER!r}")
    gate, data = Gate(Path(arguments.gate)), Path(arguments.folder or SHIPPED)
    if gate.path.is_relative_to(data.resolve()):
        raise InputError(f"the gate {gate.path} is inside {data}, so each bundle would hold the earlier ones")
    order = Order(
        op="define", roster=arguments.roster, baseline=baseline(arguments) or default_release(), python=arguments.python
    )
    with scratch_folder() as scratch:
        stage(data, list(map(Path, in_force().contracts)), scratch / "verifier")
        try:
            definition = ask_folder(Path(sys.executable), scratch / "verifier", order, Definition)
        except InputError as error:
            if str(error).startswith("scenarios/"):
                raise InputError(str(error).replace("scenarios/", f"{data}/", 1)) from None
            raise
        (scratch / "verifier" / LOCK).write_bytes(own_lock(say))
        bundle = pack(scratch / "verifier")
    file = gate.add(bundle)
    say(
        f"{len(definition.roster)} entries, {len(definition.controls)} controls and {len(definition.exceptions)} "
        f"exceptions, in {near(str(file))}. It counts once it is activated."
    )
    roster = [each.name for each in definition.roster]
    return tell(
        arguments, bundle.digest, bundle=bundle.digest, file=str(file), roster=roster, controls=definition.controls
    )


def diff(arguments: Namespace) -> int:
    gate = Gate(Path(arguments.gate))

    def find(word: str) -> Bundle:
        if word == "active" and not arguments.owner:
            raise InputError("`active` needs --owner, to check who activated it")
        return gate.active(keys.public_key(Path(arguments.owner))) if word == "active" else gate.find(word)

    old, new = find(arguments.old), find(arguments.new)
    found, files = weakenings(old, new), changed_files(old, new)
    code = 1 if found else 0
    if arguments.json:
        digests = {"old": old.digest, "new": new.digest}
        print_json(digests, exit_code=code, weakenings=found, changed_files=files)
    else:
        _print_weakenings(found, stderr=False)
        console().print(text((f"Weakenings: {len(found)}. Files that differ: {', '.join(files) or 'none'}.", "bold")))
    return code


def _print_weakenings(found: list[Weakening], *, stderr: bool) -> None:
    for each in found:
        detail = f": {each.detail}" if each.detail else ""
        console(stderr=stderr).print(text((f"{each.kind:<22}", STYLES["known"]), each.subject, detail))


def activate(arguments: Namespace) -> int:
    gate, owner = Gate(Path(arguments.gate)), keys.private_key(Path(arguments.key))
    bundle, current = gate.find(arguments.bundle), gate.activation(owner.public_key)
    if not bundle.definition.controls:
        raise Blocked("the bundle has no control, so nothing shows that its roster can fail")
    found = []
    try:
        found = weakenings(gate.find(current.bundle), bundle) if current else []
    except InputError as error:
        say(f"It cannot be compared with the active bundle: {error}")
    _print_weakenings(found, stderr=True)
    order = Order(
        op="controls", store=str(Path(arguments.store).absolute()), python=arguments.python, jobs=arguments.jobs
    )
    proofs = ask(bundle, order, Proofs, say)
    caught = [each.name for each in proofs.proofs if each.verdict == "pass"]
    if activated := proofs.verdict == "pass" and set(caught) == set(bundle.definition.controls):
        gate.activate(bundle, owner, caught)
    if arguments.json:
        print_json(proofs, bundle=bundle.digest, activated=activated, weakenings=found)
    else:
        print_proofs(console(), proofs, "Control")
        console().print(text((f"{'Activated' if activated else 'Not activated:'} {bundle.digest}", "bold")))
    return 0 if activated else proofs.exit_code or 3
