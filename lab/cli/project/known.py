"""`known`."""

import os
from argparse import Namespace
from pathlib import Path

from lab.agents.registry import adapter
from lab.cli.destinations import writing
from lab.cli.options import known_list
from lab.cli.output import print_json
from lab.cli.settings import read_settings
from lab.errors import InputError
from lab.history.store import Store
from lab.report.terminal import STYLES, console, text
from lab.runner.listing import update
from lab.verdicts.exceptions import KnownList, list_in, parse_list

_DEFAULT_FILE = "faultlab-known.yaml"


def known(arguments: Namespace) -> int:
    if arguments.file and arguments.known not in (None, read_settings().get("known")):
        raise InputError("name the list once: as FILE, or with --known")
    file = arguments.file or arguments.known or _DEFAULT_FILE
    exists = os.path.exists(file)
    before = known_list(file) if exists else KnownList(file, list_in(adapter().data).text)
    after = update(before, Store(Path(arguments.store)))
    if not arguments.dry_run and (after.text != before.text or not exists):
        _write(Path(file).resolve(), after.text)
    listed = len(parse_list(after.text, file))
    if arguments.json:
        changes = {"added": after.added, "fixed": after.fixed, "known": listed, "runs": after.runs}
        print_json(changes, file=str(Path(file).absolute()), written=not arguments.dry_run)
        return 0
    out = console()
    for defect in after.added:
        out.print(text(("new", STYLES["fail"]), f": {defect.id} is {(*defect.signatures, *defect.also)[0]}"))
    for name in after.fixed:
        out.print(text(("fixed", STYLES["pass"]), f": {name} comes off the list"))
    out.print(
        text(f"{file} {'would list' if arguments.dry_run else 'lists'} {listed} known defects, after {after.runs} runs")
    )
    return 0


def _write(file: Path, content: str) -> None:
    partial = file.with_name(f"{file.name}.{os.getpid()}.partial")
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(content, encoding="utf-8")
        partial.replace(file)
