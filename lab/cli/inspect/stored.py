"""`show`, `report`, `diff` and `sql`."""

import math
from argparse import Namespace
from decimal import Decimal
from pathlib import Path
from typing import Any

from rich.table import Table

from lab.cli.destinations import check_replaceable, writing
from lab.cli.output import print_bare_json, print_json, tell
from lab.errors import InputError
from lab.history.store import Store
from lab.report.diff import divergences
from lab.report.index import write_report
from lab.report.page import run_page
from lab.report.progress import say
from lab.report.terminal import console, near, print_lines, print_run, text
from lab.report.timeline import timeline
from lab.runner.judging import judge, judge_run, kept_result, load, rules_digest, table_rows


def show(arguments: Namespace) -> int:
    folder = Store(Path(arguments.store)).find(arguments.run)
    recording, history = load(folder)
    result = judge(folder, recording, history)
    evidence = {seq for contract in result.contracts for each in contract.violations for seq in each.evidence}
    lines = [line for line in timeline(history) if arguments.all or not line.minor or line.seq in evidence]
    if arguments.json:
        shown = [{"seq": line.seq, "t": line.t, "lane": line.lane, "text": line.text.rstrip()} for line in lines]
        print_json(run=result, timeline=shown)
    else:
        out = console()
        print_lines(out, lines, marked=evidence)
        out.print()
        print_run(out, [result], with_passed=arguments.verbose)
    return 0


def report(arguments: Namespace) -> int:
    store = Store(Path(arguments.store))
    if arguments.html and arguments.out:
        raise InputError("give --html or --out, not both")
    if not (arguments.run or store.exists()):
        raise InputError(f"there is no store at {store.path}; make a run first, or give --store")
    chosen = Path(arguments.out, "index.html") if arguments.out else Path(arguments.html) if arguments.html else None
    folder = store.find(arguments.run) if arguments.run else None
    file = chosen or (folder.page if folder else store.path / "index.html")
    check_replaceable(file, "page")
    with writing(file):
        if folder:
            file.parent.mkdir(parents=True, exist_ok=True)
            recording, history = load(folder)
            file.write_text(
                run_page(judge(folder, recording, history), history, recording.entries, ""), encoding="utf-8"
            )
        else:
            runs = [kept_result(each) or judge_run(each) for each in store.runs()]
            pages = chosen and chosen.with_name(f"{chosen.stem}_files")
            write_report(f"faultlab: {store.path.name}", runs, file, pages, say)
    return tell(arguments, near(str(file)), html=str(file.absolute()))


def diff(arguments: Namespace) -> int:
    folders = list(map(Store(Path(arguments.store)).find, arguments.runs))
    (first, ours), (second, theirs) = map(load, folders)
    found, out = divergences(ours, theirs), console()
    flaws = [f"{folder.id}: {each.flaw}" for folder, each in zip(folders, (first, second), strict=True) if each.flaw]
    if arguments.json:
        runs = [each.id for each in folders]
        print_json(runs=runs, same=not (found or flaws), blocked=flaws, divergences=found)
        return 3 if flaws else 0
    for mark, folder, each in zip("-+", folders, (first, second), strict=True):
        out.print(text((f"{mark} {folder.id}  {each.began.scenario} on {each.began.target}", "dim")))
    for number, divergence in enumerate(found):
        where = f"{'Then' if number else 'First'} in the {divergence.strand}, at entry {divergence.index}:"
        out.print(text((where, "" if number else "bold")))
        for mark, style, side in (("-", "red", divergence.first), ("+", "green", divergence.second)):
            out.print(text((f"  {mark} {f'record {side.seq}: {side.text}' if side else 'nothing more'}", style)))
    for line in flaws or ([] if found else ["The two histories are the same, apart from ids and timing."]):
        out.print(text(line))
    return 3 if flaws else 0


def sql(arguments: Namespace) -> int:
    from lab.campaign.summary import Tally, past_campaigns
    from lab.campaign.triage import Triaged
    from lab.history.database import fetch, lay_out, open_store

    store = Store(Path(arguments.store))
    if not store.exists():
        raise InputError(f"there is no store at {store.path}; make a run first, or give --store")
    with open_store(store, table_rows, rules_digest()) as connection:
        past = past_campaigns(store)
        lay_out(connection, "campaigns", Tally, [each.tally for each in past])
        lay_out(connection, "findings", Triaged, [finding for each in past for finding in each.findings])
        names, rows = fetch(connection, arguments.query)
    if arguments.json:
        keys = [name if name not in names[:n] else f"{name}_{n + 1}" for n, name in enumerate(names)]
        print_bare_json([dict(zip(keys, map(_plain, row), strict=True)) for row in rows])
        return 0
    table, out = Table(box=None, pad_edge=False), console()
    for name in names:
        table.add_column(text(name), overflow="fold")
    for row in rows:
        table.add_row(*(text("NULL" if value is None else str(value)) for value in row))
    out.width = out.width if out.is_terminal else 10_000
    out.print(table, soft_wrap=False)
    return 0


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else str(value)
    return value if value is None or isinstance(value, int | str) else str(value)
