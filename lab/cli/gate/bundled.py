"""Where a bundle's own copy of faultlab starts. `lab/packs/admission/verifier.py` says how it is called."""

import compileall
import contextlib
import os
import shutil
import signal
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

from lab.agents.optional.packaging import Releases
from lab.agents.optional.surface import Surface
from lab.agents.registry import adapter, require
from lab.agents.target import Installing
from lab.campaign.plan import find_file
from lab.cli.play.playing import running
from lab.cli.play.proving import prove_controls
from lab.errors import Blocked, InputError
from lab.history.store import RunFolder, Store
from lab.history.text import encode_json, write_json
from lab.hosts.layout import ROOT
from lab.hosts.scratch import scratch_folder
from lab.packs.admission.admitting import Admission
from lab.packs.admission.bundle import DEFINITION
from lab.packs.admission.candidate import take
from lab.packs.admission.definition import Definition, check_in_force, define
from lab.packs.admission.results import Judged, judge_roster
from lab.packs.admission.verifier import Failure, Order
from lab.report.page import write_pages
from lab.report.progress import say
from lab.runner.batch import Options
from lab.runner.pool import default_jobs
from lab.runner.supplies import Supplies
from lab.schedule.catalog import kept_baseline
from lab.schedule.steps import CompareApi


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    order = msgspec.json.decode(Path(sys.argv[1]).read_bytes(), type=Order)
    answer: object
    try:
        answer = _define(order) if order.op == "define" else _obey(order)
    except (InputError, Blocked) as error:
        answer = Failure(str(error), 2 if isinstance(error, InputError) else 3)
    except KeyboardInterrupt:
        answer = Failure("interrupted", 3)
    Path(sys.argv[2]).write_bytes(encode_json(answer))


def _define(order: Order) -> Definition:
    definition = define(find_file(order.roster), order.baseline or "")
    if any(each.scenario().schedule.has(CompareApi) for each in definition.roster):
        supplies = Supplies(adapter(), Installing(say=say, python=order.python))
        found = require(Surface, "a bundle").api_baseline(definition.baseline, supplies.install)
        if found.missing:
            raise Blocked(f"there is no OpenAPI baseline: {found.missing}")
        kept_baseline(definition.baseline).parent.mkdir(exist_ok=True)
        kept_baseline(definition.baseline).write_text(found.text, encoding="utf-8")
    write_json(ROOT / DEFINITION, definition)
    return definition


def _obey(order: Order) -> object:
    definition = msgspec.json.decode((ROOT / DEFINITION).read_bytes(), type=Definition)
    check_in_force(definition)
    order = _leave_the_folder(order)
    if order.op == "judge":
        return _judge(order, definition)
    options = Options(
        store=Store(Path(order.store)),
        python=order.python,
        jobs=order.jobs or default_jobs(),
        baseline=definition.baseline,
    )
    if order.op == "controls":
        return prove_controls(definition.controls, definition.baseline, options)
    compileall.compile_dir(ROOT, quiet=2)  # a confined worker could not keep its bytecode
    admission = Admission(definition, order)
    with running(replace(options, stock=True, confined=order.confined), len(definition.roster), loads=False) as runner:
        admission.play(runner)
    judged = admission.judged(runner)
    with contextlib.suppress(OSError):
        write_pages(run for run in judged.runs if run.fails(strict=False))
    return judged


def _leave_the_folder(order: Order) -> Order:
    """Move to an empty folder. The user may stand in the candidate, whose files could steer a version manager."""
    target, python = order.target, order.python and shutil.which(os.path.expanduser(order.python))
    order = msgspec.structs.replace(
        order,
        target=os.path.abspath(target)
        if target and os.path.isdir(target) and not require(Releases, "admit").release_named(target)
        else target,
        python=os.path.abspath(python) if python else order.python,
        hidden=tuple(map(os.path.abspath, order.hidden)),
    )
    os.chdir(tempfile.mkdtemp(dir=ROOT.parent))  # empty, so that no other word is taken for a folder in it
    return order


def _judge(order: Order, definition: Definition) -> Judged:
    judged = judge_roster(definition, [RunFolder(Path(each)) if each else "it was not run" for each in order.runs])
    if order.target is None:
        return judged
    with scratch_folder() as scratch:
        candidate, projects = take(order.target, None, scratch)
    if not projects:
        raise InputError("--target takes a source to compare with the attested one, and not a release")
    return msgspec.structs.replace(judged, candidate=candidate)
